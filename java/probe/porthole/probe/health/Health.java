package porthole.probe.health;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import porthole.probe.Check;
import porthole.probe.Feature;
import porthole.probe.Handler;
import porthole.probe.Host;
import porthole.probe.Json;

/** Watches the program from a thread of its own, and so answers while the UI thread is stuck. */
public final class Health implements Feature {
  private static final long BEAT_MS = 100;
  private static final long BEAT_WITHOUT_UI_MS = 500;

  private final Host host;
  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final Usage usage = new Usage();
  private final Stacks stacks;
  private final Freezes freezes;
  private final LoggedErrors errors;

  public Health(Host host) {
    this.host = host;
    stacks = new Stacks(host);
    freezes = new Freezes(host, stacks);
    errors = new LoggedErrors(host, stacks);
    host.newThread("health", this::watch).start();
  }

  @Override
  public Map<String, Handler> methods() {
    return Map.of("health", params -> report(params.integer("samples")));
  }

  @Override
  public List<Check> checks() {
    return List.of(
        Check.of("Usage", () -> "The heap holds %d MB.".formatted(Usage.heapUsed() / 1_000_000)),
        Check.of("Deadlocks", () -> "%d threads are in one.".formatted(deadlocked().size())),
        Check.of("Freezes", this::checkUiThread));
  }

  @Override
  public void close() {
    errors.close();
  }

  private void watch() {
    try {
      while (true) {
        boolean hasUi = false;
        try {
          if (usage.sampleIfDue()) {
            errors.listen();
          }
          hasUi = host.ui().exists();
          freezes.beat(hasUi);
        } catch (RuntimeException | OutOfMemoryError failure) {
          // A program in trouble is when the next beat matters most.
        }
        Thread.sleep(hasUi ? BEAT_MS : BEAT_WITHOUT_UI_MS);
      }
    } catch (InterruptedException detached) {
      // The thread ends.
    }
  }

  private Object report(int samples) throws InterruptedException {
    return Json.object(
        "samples", usage.latest(samples),
        "heap_max_bytes", Runtime.getRuntime().maxMemory(),
        "has_ui", host.ui().exists(),
        "freezes", freezes.report(),
        "deadlocked", stacks.describe(deadlocked()),
        "errors", errors.report());
  }

  /** Looking pauses the program for a moment, so it is done only on request. */
  private List<ThreadInfo> deadlocked() {
    long[] ids = Objects.requireNonNullElse(threads.findDeadlockedThreads(), new long[0]);
    return Arrays.stream(threads.getThreadInfo(ids, Stacks.MAX_DEPTH)).filter(Objects::nonNull).toList();
  }

  private String checkUiThread() throws Exception {
    if (!host.ui().exists()) {
      return "The program has no window, so there is no UI thread to watch.";
    }
    Thread actual = host.ui().call(Thread::currentThread);
    if (host.ui().thread().orElse(null) != actual) {
      throw new IllegalStateException("The UI thread has the unknown name " + actual.getName());
    }
    return actual.getName() + " answers.";
  }
}
