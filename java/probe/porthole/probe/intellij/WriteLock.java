package porthole.probe.intellij;

import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * IntelliJ freezes most often because its UI thread waits to write while another thread reads. Java knows no
 * holder of that lock, so both sides are told by their stacks, with the frames that IntelliJ's own analysis
 * of freezes looks for.
 */
public final class WriteLock {
  private static final Pattern WAITING =
      frames("ReadMostlyRWLock\\.writeLock", "\\.(get|upgrade)WritePermit", "\\.SuvorovProgress");
  private static final Pattern READING = frames("\\.(run|tryRun|inside)ReadAction");
  private static final Pattern WAITING_TO_READ =
      frames("\\.waitABit", "\\.(get|acquire)ReadPermit", "\\.RunSuspend\\.await");

  private WriteLock() {}

  /** A thread that is in a read action, if the stuck one waits to write. One at work is the likeliest. */
  public static Optional<ThreadInfo> readerThatBlocks(ThreadInfo stuck, Supplier<ThreadInfo[]> allThreads) {
    if (!isIn(stuck, WAITING)) {
      return Optional.empty();
    }
    return Arrays.stream(allThreads.get())
        .filter(thread -> thread.getThreadId() != stuck.getThreadId())
        .filter(thread -> isIn(thread, READING) && !isIn(thread, WAITING_TO_READ))
        .min(Comparator.comparing(ThreadInfo::getThreadState));
  }

  private static Pattern frames(String... methods) {
    return Pattern.compile("^com\\.intellij\\..*(" + String.join("|", methods) + ")");
  }

  private static boolean isIn(ThreadInfo thread, Pattern methods) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> methods.matcher(frame.getClassName() + "." + frame.getMethodName()).find());
  }
}
