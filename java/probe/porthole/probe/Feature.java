package porthole.probe;

import java.util.List;
import java.util.Map;

/** A group of methods that the server can call. */
public interface Feature {
  Map<String, Handler> methods();

  /** Tries what the feature relies on, for real and harmlessly. `porthole doctor --ide` prints it. */
  default List<Check> checks() {
    return List.of();
  }

  /** If so, a failed check is no fault in a program that embeds only a part of IntelliJ. */
  default boolean needsWholeIde() {
    return false;
  }

  /** Takes back whatever the feature has put into the program. */
  default void close() {}
}
