package porthole.probe;

import java.util.concurrent.Callable;

/** Whether one thing works in this program. */
public record Check(String name, boolean works, String detail) {
  /** The trial returns what it found, or throws. */
  public static Check of(String name, Callable<String> trial) {
    try {
      return new Check(name, true, trial.call());
    } catch (Throwable failure) {
      if (failure instanceof InterruptedException) {
        // The probe is leaving, so the checks after this one must not wait either.
        Thread.currentThread().interrupt();
      }
      return new Check(name, false, Refusal.messageOf(failure));
    }
  }

  Object describe(boolean needsWholeIde) {
    return Json.object("name", name, "works", works, "detail", detail, "needs_whole_ide", needsWholeIde);
  }
}
