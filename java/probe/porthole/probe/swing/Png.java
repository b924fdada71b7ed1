package porthole.probe.swing;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** Writes a PNG. ImageIO is avoided, since its first user decides which image plugins the program has. */
final class Png {
  private static final long SIGNATURE = 0x89504e470d0a1a0aL;
  /** Eight bits each of red, green and blue, with the usual compression and filters, not interlaced. */
  private static final byte[] FORMAT = {8, 2, 0, 0, 0};

  private Png() {}

  static int[] pixelsOf(BufferedImage image) {
    return ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
  }

  static String digestOf(BufferedImage image) {
    CRC32 sum = new CRC32();
    int[] pixels = pixelsOf(image);
    ByteBuffer row = ByteBuffer.allocate(image.getWidth() * Integer.BYTES).order(ByteOrder.nativeOrder());
    for (int start = 0; start < pixels.length; start += image.getWidth()) {
      row.asIntBuffer().put(pixels, start, image.getWidth());
      sum.update(row.array());
    }
    return "%08x".formatted(sum.getValue());
  }

  static byte[] of(BufferedImage image) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream png = new DataOutputStream(bytes);
    png.writeLong(SIGNATURE);
    ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES + FORMAT.length);
    writeChunk(png, "IHDR", header.putInt(image.getWidth()).putInt(image.getHeight()).put(FORMAT).array());
    writeChunk(png, "IDAT", deflate(image));
    writeChunk(png, "IEND", new byte[0]);
    return bytes.toByteArray();
  }

  private static byte[] deflate(BufferedImage image) throws IOException {
    int[] pixels = pixelsOf(image);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (DeflaterOutputStream rows = new DeflaterOutputStream(bytes, deflater)) {
      // A row's first byte stays 0, which means no filter.
      byte[] row = new byte[1 + 3 * image.getWidth()];
      for (int next = 0; next < pixels.length; rows.write(row)) {
        for (int place = 1; place < row.length; place += 3) {
          int pixel = pixels[next++];
          row[place] = (byte) (pixel >> 16);
          row[place + 1] = (byte) (pixel >> 8);
          row[place + 2] = (byte) pixel;
        }
      }
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }

  private static void writeChunk(DataOutputStream png, String type, byte[] data) throws IOException {
    CRC32 sum = new CRC32();
    sum.update(type.getBytes(StandardCharsets.US_ASCII));
    sum.update(data);
    png.writeInt(data.length);
    png.writeBytes(type);
    png.write(data);
    png.writeInt((int) sum.getValue());
  }
}
