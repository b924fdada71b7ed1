package porthole.probe;

import java.awt.EventQueue;
import java.awt.Window;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import porthole.probe.intellij.IntelliJ;

/** Swing's event dispatch thread. What runs there through this class can throw nothing on it. */
public final class UiThread {
  public static final int LIMIT_SECONDS = 10;

  private final Host host;
  private volatile boolean hasAwt;

  UiThread(Host host) {
    this.host = host;
  }

  /**
   * Whether the program has a window. AWT is never started to find out. Without a window, events of ours
   * would keep the thread alive, and with it a program that means to end.
   */
  public boolean exists() {
    hasAwt = hasAwt || threadNamed("AWT-").isPresent();
    return hasAwt && Arrays.stream(Window.getWindows()).anyMatch(Window::isDisplayable);
  }

  public Optional<Thread> thread() {
    return threadNamed("AWT-EventQueue");
  }

  /** Runs work there, also while a modal dialog is open. Work given up before it begins never runs. */
  public <T> T call(Callable<T> work) throws Exception {
    Future<T> outcome = start(work);
    try {
      return outcome.get(LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof Exception cause ? cause : failure;
    } catch (TimeoutException late) {
      throw stuck();
    } finally {
      outcome.cancel(false);
    }
  }

  public static Refusal stuck() {
    String message = "The program's UI thread has not answered for %d seconds. ide_get_health says why.";
    return new Refusal(Refusal.Code.UNAVAILABLE, message.formatted(LIMIT_SECONDS));
  }

  /** For work that may change something. The caller has seen that there is a UI. */
  public <T> Future<T> startAsUser(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Optional<IntelliJ> ide = host.intelliJ();
    UserEvent.post(() -> {
      // Newer versions of IntelliJ take their lock only for the mouse and the keys.
      if (!ide.map(one -> one.runLocked(task)).orElse(false)) {
        task.run();
      }
    });
    return task;
  }

  private <T> Future<T> start(Callable<T> work) {
    if (!exists()) {
      throw new Refusal(Refusal.Code.CONFLICT, "The program has no window.");
    }
    FutureTask<T> task = new FutureTask<>(work);
    // IntelliJ's own queue takes the lock that its components expect to be held.
    if (!host.intelliJ().map(ide -> ide.invokeLater(task)).orElse(false)) {
      EventQueue.invokeLater(task);
    }
    return task;
  }

  /** Unlike a listing of stack traces, this does not pause the program. */
  private static Optional<Thread> threadNamed(String prefix) {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() * 2];
    int count = root.enumerate(threads);
    return Arrays.stream(threads, 0, count).filter(one -> one.getName().startsWith(prefix)).findFirst();
  }
}
