package porthole.probe.swing;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import porthole.probe.Refusal;
import porthole.probe.UiThread;

/** Long work on the UI thread, in turns between which the program paints and takes input. */
final class Slices {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  /** Shorter than the server's wait, so that no work goes on for a caller who has left. */
  private static final int LIMIT_SECONDS = 25;

  private Slices() {}

  /** Repeats a short step until it returns false. */
  static void run(UiThread ui, BooleanSupplier step) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(LIMIT_SECONDS);
    while (ui.call(() -> takeTurn(step))) {
      if (System.nanoTime() - deadline > 0) {
        String message =
            "The program's UI thread did not finish in %d seconds. Ask for less, or see ide_get_health.";
        throw new Refusal(Refusal.Code.UNAVAILABLE, message.formatted(LIMIT_SECONDS));
      }
    }
  }

  private static boolean takeTurn(BooleanSupplier step) {
    long start = System.nanoTime();
    while (step.getAsBoolean()) {
      if (System.nanoTime() - start > TURN_NANOS) {
        return true;
      }
    }
    return false;
  }
}
