package porthole.probe.kotlin;

import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import porthole.probe.Json;
import porthole.probe.Params;

/**
 * Loads one script. Kotlin's library comes from the compiler only if the target has none, since the two must
 * agree on what a lambda is. The script's helpers call {@link #apply}, as they can see no class of the probe.
 */
final class ScriptLoader extends URLClassLoader implements BiFunction<String, Object, Object> {
  private static final int MAX_FRAMES = 20;

  private final Params classes;
  private final List<ClassLoader> targets;
  private final Helpers helpers;

  /** The request's {@code classes} has each class's bytes in base 64, by its name. */
  ScriptLoader(Params request, List<ClassLoader> targets, Helpers helpers) throws MalformedURLException {
    super("porthole-script-" + request.string("id"), new URL[0], ClassLoader.getPlatformClassLoader());
    classes = request.object("classes");
    this.targets = targets;
    this.helpers = helpers;
    for (String library : request.strings("libraries")) {
      addURL(Path.of(library).toUri().toURL());
    }
  }

  @Override
  public Object apply(String helper, Object argument) {
    return helpers.call(helper, argument);
  }

  boolean isFromScript(Class<?> type) {
    return type.getClassLoader() == this && classes.has(type.getName());
  }

  /** The innermost frames of the script's own lines. */
  List<Map<String, Object>> framesIn(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(frame -> getName().equals(frame.getClassLoaderName()))
        .filter(frame -> String.valueOf(frame.getFileName()).endsWith(".kts") && frame.getLineNumber() > 0)
        .limit(MAX_FRAMES)
        .map(frame -> Json.object("class_name", frame.getClassName(), "line", frame.getLineNumber()))
        .toList();
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (classes.has(name)) {
      byte[] bytes = Base64.getDecoder().decode(classes.string(name));
      return defineClass(name, bytes, 0, bytes.length);
    }
    for (ClassLoader target : targets) {
      try {
        return target.loadClass(name);
      } catch (ClassNotFoundException elsewhere) {
        // The next one may have it.
      }
    }
    return super.findClass(name);
  }
}
