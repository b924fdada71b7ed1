package porthole.probe.health;

import java.awt.EventQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import porthole.probe.Host;

/** Sends the UI thread an empty event at each beat. One that waits for long is a freeze. */
final class Freezes {
  private static final long THRESHOLD_MS = 500;
  private static final int KEPT = 100;

  private final Host host;
  private final Stacks stacks;
  private final Recent<Object> past = new Recent<>(KEPT);
  private volatile Wait current;
  private long beatAt = System.nanoTime();
  private long gcMsAtBeat = Usage.gcMs();

  Freezes(Host host, Stacks stacks) {
    this.host = host;
    this.stacks = stacks;
  }

  void beat(boolean hasUi) {
    Wait wait = current;
    if (wait != null && !wait.isOver()) {
      host.ui().thread().ifPresent(wait::sample);
      return;
    }
    long now = System.nanoTime();
    long gcMs = Usage.gcMs();
    synchronized (this) {
      if (wait != null && wait.durationMs() >= THRESHOLD_MS) {
        past.add(wait.describe(stacks));
      } else if (wait != null && gcMs - gcMsAtBeat >= THRESHOLD_MS) {
        // A collection stops this thread too, so no event of ours need have been waiting.
        past.add(Wait.pause(TimeUnit.NANOSECONDS.toMillis(now - beatAt), gcMs - gcMsAtBeat));
      }
      current = hasUi ? new Wait() : null;
    }
    beatAt = now;
    gcMsAtBeat = gcMs;
    if (hasUi) {
      EventQueue.invokeLater(current::end);
    }
  }

  synchronized List<Object> report() {
    List<Object> freezes = new ArrayList<>(past.list());
    if (current != null && current.durationMs() >= THRESHOLD_MS) {
      freezes.add(current.describe(stacks));
    }
    return freezes;
  }
}
