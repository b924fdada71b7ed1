package porthole.probe.kotlin;

import java.awt.EventQueue;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import porthole.probe.Host;
import porthole.probe.intellij.IntelliJ;

/** What one script's {@code project}, {@code read}, {@code write}, {@code onEdt} and scope do. */
final class Helpers {
  private final Host host;
  private final Workers workers;
  private final Printed printed;
  private final Optional<IntelliJ> intelliJ;
  private final Deque<Callable<?>> disposals = new ConcurrentLinkedDeque<>();
  private Object scope;

  Helpers(Host host, Workers workers, Printed printed) {
    this.host = host;
    this.workers = workers;
    this.printed = printed;
    intelliJ = host.intelliJ();
  }

  Object call(String helper, Object argument) {
    Callable<?> work = () -> workers.enter((Callable<?>) argument);
    try {
      return switch (helper) {
        case "out" -> new PrintStream(printed, true, StandardCharsets.UTF_8);
        case "project" -> intelliJ.map(IntelliJ::project).orElse(null);
        case "scope" -> intelliJ.map(this::scope).orElse(null);
        case "onDispose" -> disposals.add((Callable<?>) argument);
        case "read" -> intelliJ.isPresent() ? intelliJ.get().read(work) : work.call();
        case "write" -> intelliJ.isPresent() ? intelliJ.get().write(work) : work.call();
        case "onEdt" -> onEdt(work);
        default -> throw new IllegalArgumentException("There is no helper " + helper + ".");
      };
    } catch (Throwable failure) {
      throw Helpers.<RuntimeException>asItIs(failure);
    }
  }

  /** Undoes the last thing first, and returns what failed. */
  List<Throwable> dispose() {
    List<Throwable> failures = new ArrayList<>();
    for (Callable<?> next = disposals.pollLast(); next != null; next = disposals.pollLast()) {
      try {
        next.call();
      } catch (Throwable failure) {
        failures.add(failure);
      }
    }
    return failures;
  }

  private synchronized Object scope(IntelliJ ide) {
    if (scope == null) {
      Object created = ide.newDisposable();
      disposals.add(() -> {
        ide.dispose(created);
        return null;
      });
      scope = created;
    }
    return scope;
  }

  private Object onEdt(Callable<?> work) throws Exception {
    if (!host.ui().exists() || EventQueue.isDispatchThread()) {
      return work.call();
    }
    Future<?> outcome = host.ui().startAsUser(work);
    try {
      return outcome.get();
    } catch (ExecutionException failure) {
      throw Helpers.<RuntimeException>asItIs(failure.getCause());
    } finally {
      outcome.cancel(false);
    }
  }

  /** Kotlin has no checked exceptions, so the script can catch exactly what its block threw. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> T asItIs(Throwable failure) throws T {
    throw (T) failure;
  }
}
