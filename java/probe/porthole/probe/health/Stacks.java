package porthole.probe.health;

import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import porthole.probe.Host;
import porthole.probe.Json;

/** Describes stacks, with the plugin that each frame is from. */
record Stacks(Host host) {
  static final int MAX_DEPTH = 200;

  List<Map<String, Object>> describe(List<ThreadInfo> threads) {
    List<List<Object>> frames = framesOf(threads.stream().map(ThreadInfo::getStackTrace).toList());
    List<Map<String, Object>> described = new ArrayList<>();
    for (ThreadInfo thread : threads) {
      described.add(
          Json.object(
              "id", thread.getThreadId(),
              "name", thread.getThreadName(),
              "lock", thread.getLockName(),
              "holder_id", thread.getLockOwnerId(),
              "frames", frames.get(described.size())));
    }
    return described;
  }

  /** A frame has only its class's name, so the classes of all the stacks are looked up in one pass. */
  List<List<Object>> framesOf(List<StackTraceElement[]> stacks) {
    Map<String, List<Class<?>>> classes = new HashMap<>();
    stacks.stream()
        .flatMap(Arrays::stream)
        .forEach(frame -> classes.put(frame.getClassName(), new ArrayList<>()));
    if (!classes.isEmpty()) {
      for (Class<?> loaded : host.instrumentation().getAllLoadedClasses()) {
        List<Class<?>> namesakes = classes.get(loaded.getName());
        if (namesakes != null) {
          namesakes.add(loaded);
        }
      }
    }
    return stacks.stream()
        .map(stack -> Arrays.stream(stack).map(frame -> describe(frame, classes)).toList())
        .toList();
  }

  private Object describe(StackTraceElement frame, Map<String, List<Class<?>>> classes) {
    List<String> owners =
        classes.get(frame.getClassName()).stream()
            .filter(type -> Objects.equals(loaderNameOf(type), frame.getClassLoaderName()))
            .map(host::ownerOf)
            .distinct()
            .toList();
    String line = frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "";
    String file = frame.isNativeMethod() ? "Native Method" : frame.getFileName();
    String place = Objects.requireNonNullElse(file, "Unknown Source") + line;
    return Json.object(
        "text", frame.getClassName() + "." + frame.getMethodName() + "(" + place + ")",
        // A library that several plugins bundle cannot be laid at the door of one.
        "plugin_id", owners.size() == 1 ? owners.get(0) : null);
  }

  private static String loaderNameOf(Class<?> type) {
    return type.getClassLoader() == null ? null : type.getClassLoader().getName();
  }
}
