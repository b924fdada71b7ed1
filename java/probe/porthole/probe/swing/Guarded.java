package porthole.probe.swing;

import java.util.concurrent.Callable;

/** Calls the program's own getters, models and renderers, any of which may throw. */
final class Guarded {
  private Guarded() {}

  static <T> T orNull(Callable<T> getter) {
    return or(null, getter);
  }

  static <T> T or(T fallback, Callable<T> getter) {
    try {
      T value = getter.call();
      return value == null ? fallback : value;
    } catch (Throwable failure) {
      return fallback;
    }
  }

  /** The failure, and where it was thrown. */
  static String describe(Throwable failure) {
    StackTraceElement[] stack = failure.getStackTrace();
    return Texts.cut(failure.toString()) + (stack.length > 0 ? " at " + stack[0] : "");
  }
}
