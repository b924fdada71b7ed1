package porthole.probe.kotlin;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import porthole.probe.Check;
import porthole.probe.Feature;
import porthole.probe.Handler;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;
import porthole.probe.intellij.IntelliJ;

/** Runs Kotlin that the server has compiled. */
public final class Kotlin implements Feature {
  private static final int MAX_AT_ONCE = 4;

  private final Host host;
  private final Map<String, Run> awaited = new ConcurrentHashMap<>();
  /** Those that were answered for, and whose code may not have ended. */
  private final List<Run> overdue = new ArrayList<>();

  public Kotlin(Host host) {
    this.host = host;
  }

  @Override
  public Map<String, Handler> methods() {
    return Map.of(
        "kotlin.target", params -> target(),
        "kotlin.run", this::run,
        "kotlin.cancel", this::cancel);
  }

  @Override
  public List<Check> checks() {
    List<Check> checks = new ArrayList<>();
    checks.add(Check.of("Kotlin: class path", () -> TargetClasses.files(host).size() + " jars and folders"));
    host.intelliJ().ifPresent(ide -> {
      checks.add(Check.of("Kotlin: project", () -> ide.project() == null ? "none is open" : "one is open"));
      checks.add(Check.of("Kotlin: scope", () -> disposeOne(ide)));
    });
    return checks;
  }

  @Override
  public void close() {
    awaited.values().forEach(Run::cancel);
  }

  private static String disposeOne(IntelliJ ide) {
    ide.dispose(ide.newDisposable());
    return "one was made and disposed";
  }

  private Object target() throws URISyntaxException {
    Path probe = Path.of(Kotlin.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Json.object(
        "class_path", TargetClasses.files(host),
        "java_version", Runtime.version().feature(),
        "is_intellij", host.intelliJ().isPresent(),
        "probe_jar", probe.toString());
  }

  private Object run(Params params) throws Exception {
    String id = params.string("id");
    Run run = new Run(host, params);
    awaited.put(id, run);
    try {
      int earlier = admit();
      Map<String, Object> answer = run.execute();
      answer.put("earlier_running", earlier);
      return answer;
    } finally {
      synchronized (this) {
        awaited.remove(id);
        if (run.isBusy()) {
          overdue.add(run);
        }
      }
    }
  }

  /** Returns how many scripts are still running after their timeout. */
  private synchronized int admit() {
    overdue.removeIf(run -> !run.isBusy());
    if (awaited.size() + overdue.size() > MAX_AT_ONCE) {
      String message = "%d scripts are running there, %d of them past their timeout. Wait for one to end.";
      throw new Refusal(Refusal.Code.RATE_LIMITED, message.formatted(MAX_AT_ONCE, overdue.size()));
    }
    return overdue.size();
  }

  /** Says whether the run was there to cancel. Its request may still be on its way. */
  private Object cancel(Params params) {
    Run run = awaited.get(params.string("id"));
    if (run != null) {
      run.cancel();
    }
    return run != null;
  }
}
