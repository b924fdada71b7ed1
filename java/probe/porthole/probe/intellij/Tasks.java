package porthole.probe.intellij;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import porthole.probe.Refusal;

/** Hands work to IntelliJ. What the work throws goes to the caller, and not to IntelliJ to be reported. */
final class Tasks {
  private static final int START_LIMIT_SECONDS = 10;

  private Tasks() {}

  /** The runner may run the task at once or queue it. Work that has not begun in time never runs. */
  static <T> T run(Callable<T> work, Consumer<Runnable> runner) throws Exception {
    AtomicBoolean isTaken = new AtomicBoolean();
    FutureTask<T> task = new FutureTask<>(() -> isTaken.getAndSet(true) ? null : work.call());
    try {
      runner.accept(task);
      return outcomeOf(task, isTaken);
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof Error error) {
        throw error;
      }
      throw failure.getCause() instanceof Exception cause ? cause : failure;
    } finally {
      task.cancel(false);
    }
  }

  private static <T> T outcomeOf(FutureTask<T> task, AtomicBoolean isTaken)
      throws InterruptedException, ExecutionException {
    try {
      return task.get(START_LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException late) {
      if (isTaken.getAndSet(true)) {
        return task.get();
      }
      String message = "The IDE was busy for %d seconds. Close its dialog, or see ide_get_health.";
      throw new Refusal(Refusal.Code.UNAVAILABLE, message.formatted(START_LIMIT_SECONDS));
    }
  }
}
