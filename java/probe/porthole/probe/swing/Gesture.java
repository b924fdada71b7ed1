package porthole.probe.swing;

import java.awt.Dialog;
import java.awt.Window;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.UiThread;

/** One action of a user, as a row of steps on the UI thread. */
final class Gesture {
  private final Host host;
  private final Set<String> warnings = new CopyOnWriteArraySet<>();
  private volatile Declined declined;

  interface Steps {
    void take(Gesture gesture) throws Exception;
  }

  /** A person could not have done it either. */
  static final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;

    Declined(String why) {
      super(why, null, false, false);
    }
  }

  /** A step has begun, and the program is still at it. */
  private static final class Busy extends RuntimeException {
    private static final long serialVersionUID = 1;

    Busy() {
      super("The program is still busy with it after %d seconds. ide_get_health says why."
          .formatted(UiThread.LIMIT_SECONDS));
    }
  }

  Gesture(Host host) {
    this.host = host;
  }

  Object perform(Steps steps) throws Exception {
    List<Window> before = look(Windows::showing);
    try {
      steps.take(this);
    } catch (Declined refusal) {
      warn(refusal.getMessage());
      return Json.object("success", false, "warnings", warnings);
    } catch (Busy busy) {
      warn(busy.getMessage());
    }
    for (Window window : Windows.showing()) {
      if (window instanceof Dialog dialog && !before.contains(dialog)) {
        warn("A dialog opened: " + Guarded.or("", dialog::getTitle));
      }
    }
    return Json.object("success", true, "warnings", warnings);
  }

  <T> T look(Callable<T> reading) throws Exception {
    return host.ui().call(reading);
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  /** Returns once the step is done, or has opened a modal dialog, whose own loop takes the next event. */
  void send(Runnable work) throws InterruptedException {
    AtomicBoolean isTaken = new AtomicBoolean();
    CountDownLatch passed = new CountDownLatch(1);
    host.ui().startAsUser(Executors.callable(() -> {
      if (!isTaken.getAndSet(true)) {
        attempt(work);
      }
    }));
    host.ui().startAsUser(Executors.callable(passed::countDown));
    boolean hasPassed;
    boolean hasBegun;
    try {
      hasPassed = passed.await(UiThread.LIMIT_SECONDS, TimeUnit.SECONDS);
    } finally {
      // A click must not land long after its caller was told that it failed.
      hasBegun = isTaken.getAndSet(true);
    }
    if (declined != null) {
      throw declined;
    }
    if (!hasPassed) {
      throw hasBegun ? new Busy() : UiThread.stuck();
    }
  }

  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (Declined refusal) {
      declined = refusal;
    } catch (Throwable failure) {
      warn("The program's listener threw " + Guarded.or("an exception", () -> Guarded.describe(failure)));
    }
  }
}
