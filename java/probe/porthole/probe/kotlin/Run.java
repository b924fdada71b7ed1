package porthole.probe.kotlin;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;

/** One script, from its request until its code has ended, which may be long after the answer. */
final class Run {
  /** How long interrupted code gets to end before it is reported as still running. */
  private static final long GRACE_MS = 1000;
  private static final String RESULT_FIELD = "$$result";
  private static final int MAX_CAUSES = 5;
  private static final int MAX_MESSAGE_LENGTH = 10_000;

  private final Host host;
  private final Params request;
  private final Workers workers = new Workers();
  private final Printed printed;
  private final Helpers helpers;
  private final ScriptLoader loader;
  private final CompletableFuture<Map<String, Object>> outcome = new CompletableFuture<>();

  Run(Host host, Params request) throws MalformedURLException {
    this.host = host;
    this.request = request;
    printed = new Printed(request.integer("max_printed_bytes"));
    helpers = new Helpers(host, workers, printed);
    loader = new ScriptLoader(request, TargetClasses.loaders(host), helpers);
  }

  Map<String, Object> execute() throws ExecutionException, InterruptedException {
    // A request may have waited while the whole JVM was stopped, and then nobody expects it to run.
    long waitMs = (long) request.number("deadline") - System.currentTimeMillis();
    Map<String, Object> answer;
    try {
      if (waitMs > 0) {
        start();
      }
      answer = outcome.get(waitMs, TimeUnit.MILLISECONDS);
    } catch (TimeoutException late) {
      answer = stop();
    } catch (CancellationException | InterruptedException detached) {
      // The other cause is that the caller has left, and then nobody reads this.
      workers.stop();
      throw new Refusal(Refusal.Code.UNAVAILABLE, "The JVM was detached, so the script was interrupted.");
    }
    answer.put("printed", printed.text());
    return answer;
  }

  void cancel() {
    outcome.cancel(false);
    workers.stop();
  }

  boolean isBusy() {
    return workers.isBusy();
  }

  private void start() {
    Callable<Boolean> work = () -> workers.enter(() -> outcome.complete(evaluate()));
    if (request.bool("on_edt") && host.ui().exists()) {
      host.ui().startAsUser(work);
    } else {
      Thread thread = host.newThread("kotlin", new FutureTask<>(work));
      thread.setContextClassLoader(loader);
      thread.start();
    }
  }

  /** Reports each thread that is still in the script, those that the script itself started too. */
  private Map<String, Object> stop() throws InterruptedException {
    workers.stop();
    List<Thread> inside = workers.awaitEnd(GRACE_MS);
    List<Object> threads = new ArrayList<>();
    Thread.getAllStackTraces().forEach((thread, stack) -> {
      List<Map<String, Object>> frames = loader.framesIn(stack);
      if (inside.contains(thread) || !frames.isEmpty()) {
        threads.add(Json.object("name", thread.getName(), "frames", frames));
      }
    });
    return Json.object("state", workers.hasBegun() ? "interrupted" : "not_begun", "threads", threads);
  }

  private Map<String, Object> evaluate() {
    Map<String, Object> ending;
    try {
      Values values = new Values(loader::isFromScript, request.integer("max_result_length"));
      Object value = values.of(resultOf(loader.loadClass(request.string("main"))));
      ending = Json.object("state", "returned", "value", value, "is_cut", values.isCut());
    } catch (Throwable failure) {
      Throwable thrown = failure instanceof InvocationTargetException ? failure.getCause() : failure;
      ending = Json.object("state", "failed", "causes", causesOf(thrown));
    }
    workers.reopen();
    ending.put("disposal_failures", helpers.dispose().stream().map(Run::textOf).toList());
    return ending;
  }

  /** A script's statements are its constructor, which keeps the last one's value if it has one. */
  private static Object resultOf(Class<?> script) throws ReflectiveOperationException {
    Object instance = script.getConstructor(String[].class).newInstance((Object) new String[0]);
    try {
      Field result = script.getDeclaredField(RESULT_FIELD);
      result.setAccessible(true);
      return result.get(instance);
    } catch (NoSuchFieldException noValue) {
      return null;
    }
  }

  private List<Object> causesOf(Throwable failure) {
    List<Object> causes = new ArrayList<>();
    for (Throwable cause = failure; cause != null && causes.size() < MAX_CAUSES; cause = cause.getCause()) {
      causes.add(Json.object("text", textOf(cause), "frames", loader.framesIn(cause.getStackTrace())));
    }
    return causes;
  }

  private static String textOf(Throwable failure) {
    try {
      String text = failure.toString();
      return text.substring(0, Math.min(text.length(), MAX_MESSAGE_LENGTH));
    } catch (Throwable unprintable) {
      return failure.getClass().getName();
    }
  }
}
