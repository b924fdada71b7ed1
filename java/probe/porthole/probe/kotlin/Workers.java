package porthole.probe.kotlin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** The threads that are in one script's code. Some are the IDE's, and are interrupted only while they are. */
final class Workers {
  /** A thread is here once for each helper that it is inside. */
  private final List<Thread> inside = new ArrayList<>();
  private boolean hasBegun;
  private boolean isStopped;

  /** Runs some of the script on this thread, unless the script has been stopped. */
  <T> T enter(Callable<T> work) throws Exception {
    Thread thread = Thread.currentThread();
    synchronized (this) {
      if (isStopped) {
        throw new InterruptedException("The script has been stopped.");
      }
      hasBegun = true;
      inside.add(thread);
    }
    try {
      return work.call();
    } finally {
      leave(thread);
    }
  }

  private synchronized void leave(Thread thread) {
    inside.remove(thread);
    if (!inside.contains(thread)) {
      // Swing's thread ends if it goes back to its queue interrupted.
      Thread.interrupted();
    }
    notifyAll();
  }

  synchronized void stop() {
    isStopped = true;
    inside.stream().filter(thread -> !isInDialog(thread)).forEach(Thread::interrupt);
  }

  /** Lets a stopped script's clean-up, which runs on this thread, wait and use the helpers. */
  synchronized void reopen() {
    isStopped = false;
    Thread.interrupted();
  }

  synchronized boolean hasBegun() {
    return hasBegun;
  }

  /** The threads that are still inside after waiting for them to leave. */
  synchronized List<Thread> awaitEnd(long waitMs) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs);
    while (!inside.isEmpty() && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return inside.stream().distinct().toList();
  }

  synchronized boolean isBusy() {
    return !inside.isEmpty();
  }

  /** A script that opened a modal dialog has handed the thread back to the IDE's own events. */
  private static boolean isInDialog(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .takeWhile(frame -> !frame.getClassName().equals(Workers.class.getName()))
        .anyMatch(frame -> frame.getClassName().equals("java.awt.EventDispatchThread"));
  }
}
