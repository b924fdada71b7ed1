package porthole.probe.kotlin;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Keeps the start of what a script prints. */
final class Printed extends OutputStream {
  private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
  private final int maxBytes;

  Printed(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    kept.write(bytes, offset, Math.min(length, maxBytes - kept.size()));
  }

  String text() {
    return kept.toString(StandardCharsets.UTF_8);
  }
}
