package porthole.probe.swing;

import java.awt.Dialog;
import java.awt.Window;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import javax.swing.JComponent;
import porthole.probe.Host;

/** The two facts that Swing keeps private. Their packages are opened to the probe, and to nothing else. */
final class Internals {
  private final Host host;
  private volatile Members members;

  private record Members(Method modalBlocker, Field clientProperties, Method keys) {}

  Internals(Host host) {
    this.host = host;
  }

  /** The modal dialog that keeps input from a window. Null if there is none. */
  Dialog blockerOf(Window window) {
    return Guarded.orNull(() -> (Dialog) require().modalBlocker().invoke(window));
  }

  Object[] clientKeysOf(JComponent component) throws ReflectiveOperationException {
    Object table = require().clientProperties().get(component);
    Object[] keys = table == null ? null : (Object[]) require().keys().invoke(table, (Object) null);
    return keys == null ? new Object[0] : keys;
  }

  Members require() throws ReflectiveOperationException {
    if (members == null) {
      Set<Module> probe = Set.of(Internals.class.getModule());
      Map<String, Set<Module>> opened = Map.of("java.awt", probe, "javax.swing", probe);
      host.instrumentation()
          .redefineModule(Window.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
      Method blocker = Window.class.getDeclaredMethod("getModalBlocker");
      Field table = JComponent.class.getDeclaredField("clientProperties");
      Method keys = table.getType().getDeclaredMethod("getKeys", Object[].class);
      AccessibleObject.setAccessible(new AccessibleObject[] {blocker, table, keys}, true);
      members = new Members(blocker, table, keys);
    }
    return members;
  }
}
