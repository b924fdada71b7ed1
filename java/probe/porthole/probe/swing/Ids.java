package porthole.probe.swing;

import java.awt.Component;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import porthole.probe.Refusal;

/** Gives each component an id, without touching it, calling its own hashCode or keeping it alive. */
final class Ids {
  /** So that an id from another program, or from before a detach, is stale and not another component. */
  private final String prefix = "c_%04x".formatted(ThreadLocalRandom.current().nextInt(0x10000));
  private final ReferenceQueue<Component> collected = new ReferenceQueue<>();
  private final Map<Entry, String> ids = new HashMap<>();
  private final Map<String, Entry> entries = new HashMap<>();
  private int count;

  synchronized String of(Component component) {
    for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
      entries.remove(ids.remove(gone));
    }
    String id = ids.get(new Entry(component, null));
    if (id == null) {
      String number = Integer.toHexString(++count);
      id = prefix + "0".repeat(Math.max(0, 4 - number.length())) + number;
      Entry entry = new Entry(component, collected);
      ids.put(entry, id);
      entries.put(id, entry);
    }
    return id;
  }

  Component get(String id) {
    Component component = find(id);
    if (component != null && component.isDisplayable()) {
      return component;
    }
    String cause =
        id.startsWith(prefix)
            ? "it has been removed, or its window has closed"
            : "it is from before a detach, or needs another page_id";
    throw new Refusal(
        Refusal.Code.NOT_FOUND, "The component %s is stale: %s. Find it again.".formatted(id, cause));
  }

  private synchronized Component find(String id) {
    Entry entry = entries.get(id);
    return entry == null ? null : entry.get();
  }

  private static final class Entry extends WeakReference<Component> {
    private final int hash;

    Entry(Component component, ReferenceQueue<Component> queue) {
      super(component, queue);
      hash = System.identityHashCode(component);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this || other instanceof Entry entry && get() != null && entry.get() == get();
    }
  }
}
