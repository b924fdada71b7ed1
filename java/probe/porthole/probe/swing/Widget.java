package porthole.probe.swing;

import java.awt.Rectangle;
import java.util.List;
import java.util.stream.IntStream;

/** A component that has items. Its methods are for the UI thread. */
interface Widget {
  String type();

  int count();

  /** As its renderer shows it. */
  String text(int index);

  boolean isSelected(int index);

  /** The selected indexes, in order. */
  IntStream selection();

  /** Also scrolls to it. */
  void select(int index);

  /** Where a double click activates it. Null if choosing it is all that can be done. */
  Rectangle bounds(int index);

  default boolean isEnabled(int index) {
    return true;
  }

  /** The texts from a tree's top row down to this one. Empty in any other widget. */
  default List<String> path(int index) {
    return List.of();
  }

  /** A tree's root, as JSON. Null in any other widget. */
  default Object root() {
    return null;
  }

  default boolean isLeaf(int index) {
    return true;
  }

  default boolean isExpanded(int index) {
    return false;
  }

  default void expand(int index) {}
}
