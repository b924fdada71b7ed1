package porthole.probe.kotlin;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import porthole.probe.Host;
import porthole.probe.intellij.IntelliJ;

/** The classes that a script may use: as files for the compiler, and as loaders for the run. */
final class TargetClasses {
  private TargetClasses() {}

  static List<ClassLoader> loaders(Host host) {
    List<ClassLoader> ofIde = host.intelliJ().map(IntelliJ::classLoaders).orElse(List.of());
    return Stream.concat(ofIde.stream(), Stream.of(ClassLoader.getSystemClassLoader())).distinct().toList();
  }

  static List<String> files(Host host) {
    Set<Path> files = new LinkedHashSet<>(host.intelliJ().map(IntelliJ::classPath).orElse(List.of()));
    entriesOf("java.class.path").forEach(entry -> addWithReferences(entry, files));
    entriesOf("jdk.module.path").forEach(entry -> files.addAll(modulesAt(entry)));
    return files.stream().filter(Files::exists).map(Path::toString).toList();
  }

  private static Stream<Path> entriesOf(String property) {
    return Arrays.stream(System.getProperty(property, "").split(File.pathSeparator))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> Path.of(entry).toAbsolutePath());
  }

  /** A program that was started with -jar names its libraries in that jar's manifest. */
  private static void addWithReferences(Path entry, Set<Path> files) {
    if (!files.add(entry) || !Files.isRegularFile(entry)) {
      return;
    }
    try (JarFile jar = new JarFile(entry.toFile(), false)) {
      Manifest manifest = jar.getManifest();
      String listed = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
      URI base = entry.toRealPath().toUri();
      for (String reference : listed == null ? new String[0] : listed.trim().split("\\s+")) {
        addWithReferences(Path.of(base.resolve(reference)), files);
      }
    } catch (IOException | RuntimeException unreadable) {
      // The JVM could load nothing from there either.
    }
  }

  /** An entry of the module path is a module, or a folder of them. */
  private static List<Path> modulesAt(Path entry) {
    if (!Files.isDirectory(entry) || Files.exists(entry.resolve("module-info.class"))) {
      return List.of(entry);
    }
    try (Stream<Path> modules = Files.list(entry)) {
      return modules.filter(one -> Files.isDirectory(one) || one.toString().endsWith(".jar")).toList();
    } catch (IOException unreadable) {
      return List.of();
    }
  }
}
