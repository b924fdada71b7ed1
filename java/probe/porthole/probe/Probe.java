package porthole.probe;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import porthole.probe.health.Health;
import porthole.probe.intellij.Editors;
import porthole.probe.intellij.Structure;
import porthole.probe.kotlin.Kotlin;
import porthole.probe.swing.Swing;

/** All that Porthole puts into a JVM, from the attach to the detach. */
public final class Probe {
  private static final long LOOK_INTERVAL_MS = 1000;
  private static final long THREAD_WAIT_MS = 2000;

  private final Host host;
  private final Listener listener;
  private final Map<String, Handler> methods = new HashMap<>();
  private final List<Feature> features = new ArrayList<>();
  private final List<Check> missing = new ArrayList<>();
  private final AtomicBoolean isDetached = new AtomicBoolean();

  private Probe(Instrumentation instrumentation, Path socket) throws IOException {
    host = new Host(instrumentation);
    listener = new Listener(host, methods, socket);
  }

  /** The agent calls this by its name. */
  public static void start(Instrumentation instrumentation, String socket) throws IOException {
    new Probe(instrumentation, Path.of(socket)).run();
  }

  private void run() {
    add("Health", () -> new Health(host));
    add("Swing", () -> new Swing(host));
    add("Kotlin", () -> new Kotlin(host));
    add("What IntelliJ has loaded", () -> new Structure(host));
    add("IntelliJ's editors", () -> new Editors(host));

    methods.put("status", params -> status());
    methods.put("checks", params -> checks());
    methods.put("detach", params -> detach());
    host.newThread("socket", listener::serve).start();
    host.newThread("leash", this::detachOnceAbandoned).start();
  }

  /** A runtime that lacks a module, such as java.desktop, loses only the features that need it. */
  private void add(String name, Supplier<Feature> create) {
    try {
      Feature feature = create.get();
      features.add(feature);
      methods.putAll(feature.methods());
    } catch (RuntimeException | LinkageError failure) {
      missing.add(new Check(name, false, "It cannot run in this JVM: " + Refusal.messageOf(failure)));
    }
  }

  private Object status() {
    List<String> warnings = missing.stream().map(check -> check.name() + ": " + check.detail()).toList();
    return Json.object("has_windows", host.ui().exists(), "warnings", warnings);
  }

  private Object checks() {
    List<Object> rows = new ArrayList<>();
    missing.forEach(check -> rows.add(check.describe(false)));
    for (Feature feature : features) {
      feature.checks().forEach(check -> rows.add(check.describe(feature.needsWholeIde())));
    }
    return rows;
  }

  /** Returns the names of the threads that would not end. */
  private List<String> detach() throws IOException, InterruptedException {
    if (isDetached.getAndSet(true)) {
      return List.of();
    }
    listener.close();
    for (Feature feature : features) {
      try {
        feature.close();
      } catch (RuntimeException | LinkageError failure) {
        // The others must still be closed.
      }
    }
    return host.endThreads(THREAD_WAIT_MS);
  }

  /** Once its socket's file has gone, nobody could ask the probe to leave. */
  private void detachOnceAbandoned() {
    try {
      while (listener.isReachable()) {
        Thread.sleep(LOOK_INTERVAL_MS);
      }
      detach();
    } catch (IOException | InterruptedException detached) {
      // Nothing is left to do.
    }
  }
}
