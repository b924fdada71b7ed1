package porthole.probe;

import java.lang.instrument.Instrumentation;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import porthole.probe.intellij.IntelliJ;

/** The program that the probe is in. */
public final class Host {
  /** A search reads the list of all loaded classes. */
  private static final long SEARCH_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Instrumentation instrumentation;
  private final UiThread ui = new UiThread(this);
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private volatile Optional<IntelliJ> intelliJ = Optional.empty();
  private volatile long searchedAt = System.nanoTime() - SEARCH_AGAIN_NANOS;

  Host(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  public Instrumentation instrumentation() {
    return instrumentation;
  }

  public UiThread ui() {
    return ui;
  }

  /** Looks through every class loader, and loads nothing. */
  public Optional<Class<?>> loadedClass(String name) {
    Class<?>[] loaded = instrumentation.getAllLoadedClasses();
    return Arrays.stream(loaded).filter(type -> type.getName().equals(name)).findFirst();
  }

  /** A program that is still starting may have it later. */
  public Optional<IntelliJ> intelliJ() {
    if (intelliJ.isEmpty() && System.nanoTime() - searchedAt >= SEARCH_AGAIN_NANOS) {
      intelliJ = IntelliJ.find(this);
      searchedAt = System.nanoTime();
    }
    return intelliJ;
  }

  /** The plugin that a class is from: its id, or else its loader's name, jar or class. Null for none. */
  public String ownerOf(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    boolean isCommon = loader == null || loader == ClassLoader.getPlatformClassLoader();
    if (isCommon || loader == Host.class.getClassLoader()) {
      return null;
    }
    String pluginId = intelliJ().map(ide -> ide.pluginIdOf(loader)).orElse(null);
    if (pluginId != null || loader == ClassLoader.getSystemClassLoader()) {
      return pluginId;
    }
    if (loader.getName() != null) {
      return loader.getName();
    }
    CodeSource source = type.getProtectionDomain().getCodeSource();
    if (source != null && source.getLocation() != null) {
      return source.getLocation().getPath().replaceAll("!?/$", "").replaceAll(".*/", "");
    }
    // The JDK has nameless loaders of its own, for reflection.
    return loader.getClass().getClassLoader() == null ? null : loader.getClass().getName();
  }

  /** A thread, not yet started, that never keeps the program alive and is interrupted at a detach. */
  public Thread newThread(String name, Runnable work) {
    Runnable tracked =
        () -> {
          try {
            work.run();
          } finally {
            threads.remove(Thread.currentThread());
          }
        };
    Thread thread = new Thread(null, tracked, "porthole-" + name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Host.class.getClassLoader());
    // An IDE's own handler would report it to the user as the IDE's fault.
    thread.setUncaughtExceptionHandler((failed, failure) -> {});
    threads.add(thread);
    return thread;
  }

  /** Ends the probe's other threads, and returns the names of those that outlast the wait. */
  List<String> endThreads(long waitMs) throws InterruptedException {
    List<Thread> others = threads.stream().filter(thread -> thread != Thread.currentThread()).toList();
    others.forEach(Thread::interrupt);
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs);
    for (Thread thread : others) {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
    }
    return others.stream().filter(Thread::isAlive).map(Thread::getName).toList();
  }
}
