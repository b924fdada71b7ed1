package porthole.probe.health;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import porthole.probe.Host;
import porthole.probe.Json;

/** The errors that the program logs through java.util.logging, as IntelliJ does. */
final class LoggedErrors {
  private static final int KEPT = 50;
  private static final int MAX_MESSAGE_LENGTH = 500;

  private final Host host;
  private final Stacks stacks;
  private final Recent<Logged> errors = new Recent<>(KEPT);
  private Collector collector;
  private long classesAtSearch;
  private boolean isClosed;

  /** It has no exception, which could keep a plugin's classes from being unloaded. */
  private record Logged(long time, String message, StackTraceElement[] stack) {}

  LoggedErrors(Host host, Stacks stacks) {
    this.host = host;
    this.stacks = stacks;
    listen();
  }

  /** Called again and again, since a program may start its logging, or reset it, after the attach. */
  synchronized void listen() {
    if (collector == null && hasLoggingStarted()) {
      collector = new Collector();
    }
    if (collector != null && !isClosed) {
      collector.join();
    }
  }

  synchronized void close() {
    isClosed = true;
    if (collector != null) {
      collector.leave();
    }
  }

  /** Until then a program may choose its own log manager, which it could not if the probe started logging. */
  private boolean hasLoggingStarted() {
    long classesBefore = classesAtSearch;
    classesAtSearch = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    return classesAtSearch != classesBefore
        && host.loadedClass("java.util.logging.LogManager$RootLogger").isPresent();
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
    private final Logger root = Logger.getLogger("");
    private final SimpleFormatter formatter = new SimpleFormatter();

    void join() {
      if (!Arrays.asList(root.getHandlers()).contains(this)) {
        root.addHandler(this);
      }
    }

    void leave() {
      root.removeHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
      try {
        if (entry.getLevel().intValue() < Level.SEVERE.intValue()) {
          return;
        }
        Throwable thrown = entry.getThrown();
        String message = formatter.formatMessage(entry) + (thrown == null ? "" : " (" + thrown + ")");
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
