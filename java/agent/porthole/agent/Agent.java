package porthole.agent;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Loads the probe. A JVM can neither unload nor replace this class, so later releases must keep to what it
 * expects: a request is a file with two lines, the probe's jar and the socket to listen on. The answer is
 * that the file goes, after any failure has been written beside it.
 */
public final class Agent {
  private static final long LOOK_INTERVAL_MS = 250;

  private Agent() {}

  /** Called when Porthole attaches to a running JVM. */
  public static void agentmain(String request, Instrumentation instrumentation) {
    answer(request, instrumentation);
  }

  /** Called for -javaagent. It only waits for requests in a folder, so nothing listens until an attach. */
  public static void premain(String folder, Instrumentation instrumentation) {
    String request = folder + "/" + ProcessHandle.current().pid() + ".request";
    Thread waiter = new Thread(() -> waitFor(request, instrumentation), "porthole-waiter");
    waiter.setDaemon(true);
    waiter.start();
  }

  private static void waitFor(String request, Instrumentation instrumentation) {
    try {
      while (true) {
        if (Files.exists(Path.of(request))) {
          answer(request, instrumentation);
        }
        Thread.sleep(LOOK_INTERVAL_MS);
      }
    } catch (InterruptedException | RuntimeException ended) {
      // The program goes on without the agent.
    }
  }

  private static void answer(String request, Instrumentation instrumentation) {
    try {
      try {
        load(Files.readAllLines(Path.of(request)), instrumentation);
      } catch (Throwable failure) {
        Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        Files.writeString(Path.of(request + ".failure"), cause.toString());
      }
      Files.delete(Path.of(request));
    } catch (IOException | RuntimeException unanswerable) {
      // Porthole gives up by itself, and the program must not hear of it.
    }
  }

  private static void load(List<String> request, Instrumentation instrumentation) throws Exception {
    URL[] jars = {Path.of(request.get(0)).toUri().toURL()};
    new URLClassLoader("porthole", jars, ClassLoader.getPlatformClassLoader())
        .loadClass("porthole.probe.Probe")
        .getMethod("start", Instrumentation.class, String.class)
        .invoke(null, instrumentation, request.get(1));
  }
}
