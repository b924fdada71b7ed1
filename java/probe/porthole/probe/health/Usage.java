package porthole.probe.health;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import porthole.probe.Json;

/** Heap, collections, threads and CPU over time. The server turns these totals into rates. */
final class Usage {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);
  /** CPU time is counted in steps of 10 ms, so a shorter span says little. */
  private static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int KEPT = 901;

  /** The others count cycles that run beside the program. */
  private static final List<GarbageCollectorMXBean> PAUSING =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(collector -> !collector.getName().endsWith("Cycles"))
          .toList();

  private final Recent<Map<String, Object>> samples = new Recent<>(KEPT);
  private long sampledAt;

  Usage() {
    sample();
  }

  static long heapUsed() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  static long gcMs() {
    return PAUSING.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum();
  }

  /** Says whether one was due. */
  synchronized boolean sampleIfDue() {
    boolean isDue = System.nanoTime() - sampledAt >= INTERVAL_NANOS;
    if (isDue) {
      sample();
    }
    return isDue;
  }

  /** At least two, since a rate needs a sample before it. */
  synchronized List<Map<String, Object>> latest(int count) throws InterruptedException {
    if (samples.list().size() == 1) {
      TimeUnit.NANOSECONDS.sleep(sampledAt + SHORTEST_NANOS - System.nanoTime());
      sample();
    }
    List<Map<String, Object>> all = samples.list();
    return all.subList(Math.max(0, all.size() - Math.max(count, 1) - 1), all.size());
  }

  private void sample() {
    sampledAt = System.nanoTime();
    samples.add(
        Json.object(
            "time", System.currentTimeMillis(),
            "uptime_ms", ManagementFactory.getRuntimeMXBean().getUptime(),
            "heap_bytes", heapUsed(),
            "threads", ManagementFactory.getThreadMXBean().getThreadCount(),
            "gc_count", PAUSING.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(),
            "gc_ms", gcMs(),
            "cpu_ms", ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis()));
  }
}
