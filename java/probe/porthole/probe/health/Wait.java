package porthole.probe.health;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import porthole.probe.Json;
import porthole.probe.intellij.WriteLock;

/** One event's wait for the UI thread, and what that thread was seen doing meanwhile. */
final class Wait {
  /** Each look pauses the program for a moment, and a long freeze has shown its cause by then. */
  private static final int MAX_SAMPLES = 100;
  /** A look at every thread pauses it for longer. */
  private static final int SAMPLES_TO_A_FULL_LOOK = 4;

  private final long startTime = System.currentTimeMillis();
  private final long startedAt = System.nanoTime();
  private final long gcMsAtStart = Usage.gcMs();
  private final Map<List<String>, Sighting> sightings = new HashMap<>();
  private int samples;
  private volatile Long endedAt;

  /** The threads are the UI thread, then any that holds the lock which it waits for. */
  private record Sighting(List<ThreadInfo> threads, int count) {
    Sighting andThen(Sighting latest) {
      return new Sighting(latest.threads.size() < threads.size() ? threads : latest.threads, count + 1);
    }
  }

  static Object pause(long agoMs, long gcMs) {
    long startTime = System.currentTimeMillis() - agoMs;
    return Json.object("start_time", startTime, "duration_ms", gcMs, "gc_ms", gcMs, "threads", List.of());
  }

  /** Runs on the UI thread, so it takes no lock. */
  void end() {
    endedAt = System.nanoTime();
  }

  boolean isOver() {
    return endedAt != null;
  }

  long durationMs() {
    return TimeUnit.NANOSECONDS.toMillis((isOver() ? endedAt : System.nanoTime()) - startedAt);
  }

  synchronized void sample(Thread uiThread) {
    if (samples++ >= MAX_SAMPLES) {
      return;
    }
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    ThreadInfo stuck = threads.getThreadInfo(uiThread.getId(), Stacks.MAX_DEPTH);
    if (stuck == null || isOver()) {
      return;
    }
    long holderId = stuck.getLockOwnerId();
    ThreadInfo holder = holderId > 0 ? threads.getThreadInfo(holderId, Stacks.MAX_DEPTH) : null;
    if (holder == null && samples % SAMPLES_TO_A_FULL_LOOK == 0) {
      Supplier<ThreadInfo[]> all = () -> threads.dumpAllThreads(false, false, Stacks.MAX_DEPTH);
      holder = WriteLock.readerThatBlocks(stuck, all).orElse(null);
    }
    // Without line numbers, so that the turns of a loop count as one place.
    List<String> methods =
        Stream.of(stuck.getStackTrace()).map(frame -> frame.getClassName() + frame.getMethodName()).toList();
    Sighting seen = new Sighting(Stream.of(stuck, holder).filter(Objects::nonNull).toList(), 1);
    sightings.merge(methods, seen, Sighting::andThen);
  }

  /** With the stack that was seen most often. */
  synchronized Object describe(Stacks stacks) {
    List<ThreadInfo> usual =
        sightings.values().stream()
            .max(Comparator.comparingInt(Sighting::count))
            .map(Sighting::threads)
            .orElse(List.of());
    return Json.object(
        "start_time", startTime,
        "duration_ms", durationMs(),
        "ongoing", !isOver(),
        "gc_ms", Usage.gcMs() - gcMsAtStart,
        "threads", stacks.describe(usual));
  }
}
