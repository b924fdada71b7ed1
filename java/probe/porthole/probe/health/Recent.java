package porthole.probe.health;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest of a series, oldest first. */
final class Recent<T> {
  private final Deque<T> items = new ArrayDeque<>();
  private final int capacity;

  Recent(int capacity) {
    this.capacity = capacity;
  }

  synchronized void add(T item) {
    if (items.size() == capacity) {
      items.removeFirst();
    }
    items.addLast(item);
  }

  synchronized List<T> list() {
    return List.copyOf(items);
  }
}
