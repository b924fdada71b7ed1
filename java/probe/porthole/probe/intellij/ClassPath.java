package porthole.probe.intellij;

import java.io.File;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the files that class loaders read. */
final class ClassPath {
  private ClassPath() {}

  /** The first loader is the platform's. */
  static List<Path> of(List<ClassLoader> loaders, Reflection names) {
    Stream<Path> listed = loaders.stream().flatMap(loader -> filesOf(loader, names));
    // A launcher may define the platform's classes itself, as kotlinc's does, and list no files.
    Stream<Path> platform = Stream.of(platformJar(loaders.get(0)));
    return Stream.concat(listed, platform).filter(Objects::nonNull).distinct().toList();
  }

  /** Null if the loader does not tell. */
  static Path platformJar(ClassLoader loader) {
    URL resource = loader.getResource(Name.APPLICATION.className().replace('.', '/') + ".class");
    boolean isInJar = resource != null && resource.getProtocol().equals("jar");
    return isInJar ? fileAt(resource.getPath().split("!/")[0]) : null;
  }

  private static Stream<Path> filesOf(ClassLoader loader, Reflection names) {
    if (names.fits(Name.LOADER_FILES, loader)) {
      return names.list(Name.LOADER_FILES, loader).stream().map(Path.class::cast);
    }
    if (loader instanceof URLClassLoader urls) {
      return Stream.of(urls.getURLs()).map(url -> fileAt(url.toString()));
    }
    if (loader == ClassLoader.getSystemClassLoader()) {
      String[] entries = System.getProperty("java.class.path").split(File.pathSeparator);
      return Stream.of(entries).map(entry -> Path.of(entry).toAbsolutePath());
    }
    return Stream.empty();
  }

  /** Some loaders leave the spaces of a path unescaped. */
  private static Path fileAt(String url) {
    return IntelliJ.orElse(null, () -> Path.of(URI.create(url.replace(" ", "%20"))));
  }
}
