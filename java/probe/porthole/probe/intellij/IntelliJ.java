package porthole.probe.intellij;

import java.util.Optional;
import porthole.probe.Host;

/** IntelliJ's platform, in a program that has loaded it. */
public final class IntelliJ {
  private IntelliJ() {}

  public static Optional<IntelliJ> find(Host host) {
    return host.loadedClass("com.intellij.openapi.application.ApplicationManager").map(found -> new IntelliJ());
  }

  /** Null unless it is a plugin's class loader. */
  public String pluginIdOf(ClassLoader loader) {
    try {
      return String.valueOf(loader.getClass().getMethod("getPluginId").invoke(loader));
    } catch (ReflectiveOperationException notAPlugin) {
      return null;
    }
  }

  /** False if the caller must use Swing's own queue. */
  public boolean invokeLater(Runnable work) {
    return false;
  }
}
