package porthole.probe.health;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import porthole.probe.Host;
import porthole.probe.Json;

/** The errors that the program logs through java.util.logging, as IntelliJ does. */
final class LoggedErrors {
  private static final int KEPT = 50;
  private static final int MAX_MESSAGE_LENGTH = 500;

  private final Stacks stacks;
  private final Recent<Logged> errors = new Recent<>(KEPT);
  private final Runnable stopListening;

  /** It has no exception, which could keep a plugin's classes from being unloaded. */
  private record Logged(long time, String message, StackTraceElement[] stack) {}

  LoggedErrors(Host host, Stacks stacks) {
    this.stacks = stacks;
    // A program may still mean to choose its own log manager, which it cannot once logging has started.
    boolean isInUse = host.loadedClass("java.util.logging.LogManager$RootLogger").isPresent();
    stopListening = isInUse ? new Collector().listen() : () -> {};
  }

  void close() {
    stopListening.run();
  }

  List<Object> report() {
    List<Logged> logged = errors.list();
    List<List<Object>> frames = stacks.framesOf(logged.stream().map(Logged::stack).toList());
    List<Object> report = new ArrayList<>();
    for (Logged error : logged) {
      List<Object> stack = frames.get(report.size());
      report.add(Json.object("time", error.time, "message", error.message, "frames", stack));
    }
    return report;
  }

  private final class Collector extends Handler {
    Runnable listen() {
      Logger root = Logger.getLogger("");
      root.addHandler(this);
      return () -> root.removeHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
      try {
        if (entry.getLevel().intValue() < Level.SEVERE.intValue()) {
          return;
        }
        Throwable thrown = entry.getThrown();
        String message = entry.getMessage() + (thrown == null ? "" : " (" + thrown + ")");
        StackTraceElement[] stack = thrown == null ? new StackTraceElement[0] : thrown.getStackTrace();
        errors.add(
            new Logged(
                entry.getMillis(),
                message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH)),
                Arrays.copyOf(stack, Math.min(stack.length, Stacks.MAX_DEPTH))));
      } catch (Throwable failure) {
        // This is the program's own thread.
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
