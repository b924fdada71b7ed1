package porthole.probe.swing;

import java.awt.Color;
import java.awt.Component;
import java.awt.Dialog;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One picture, painted in bands so that a crowded window does not hold the UI thread. */
final class Painting {
  private static final int DESKTOP = 0x808080;
  /** In pixels of the screen. A band that was slow is followed by a thinner one. */
  private static final int MIN_BAND = 8;
  private static final int MAX_BAND = 64;
  private static final long BAND_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final BufferedImage image;
  private final Rectangle area;
  private final double scale;
  private final Iterator<? extends Component> subjects;
  private final Set<String> warnings = new LinkedHashSet<>();
  private Component subject;
  /** The subject's, from the area's corner. */
  private Rectangle bounds;
  /** The picture's next row. */
  private int top;
  private int band = MIN_BAND;

  /** The subjects go from the back to the front. */
  Painting(BufferedImage image, Rectangle area, double scale, List<? extends Component> subjects) {
    this.image = image;
    this.area = area;
    this.scale = scale;
    this.subjects = subjects.iterator();
    Arrays.fill(Png.pixelsOf(image), DESKTOP);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** False once all is painted. A window that closes meanwhile is left unfinished. */
  boolean paintNextBand() {
    if (subject != null && subject.isShowing() && top < Math.min(bounds.getMaxY(), area.height) * scale) {
      int rows = Math.max(1, (int) (band * scale));
      long start = System.nanoTime();
      draw(rows);
      top += rows;
      boolean wasSlow = System.nanoTime() - start > BAND_NANOS;
      band = wasSlow ? Math.max(MIN_BAND, band / 2) : Math.min(MAX_BAND, band + MIN_BAND);
      return true;
    }
    if (!subjects.hasNext()) {
      return false;
    }
    subject = subjects.next();
    bounds = Windows.boundsOf(subject);
    bounds.translate(-area.x, -area.y);
    top = (int) (Math.max(0, bounds.y) * scale);
    return true;
  }

  private void draw(int rows) {
    Graphics2D graphics = image.createGraphics();
    try {
      graphics.clipRect(0, top, image.getWidth(), rows);
      graphics.scale(scale, scale);
      graphics.translate(bounds.x, bounds.y);
      graphics.clipRect(0, 0, bounds.width, bounds.height);
      graphics.setColor(backdropOf(subject));
      graphics.fillRect(0, 0, bounds.width, bounds.height);
      paintWithEdge(subject, graphics);
    } catch (Throwable failure) {
      warnings.add("A part is missing, since painting it threw " + Guarded.describe(failure));
    } finally {
      graphics.dispose();
    }
  }

  /** A dialog's frame is the window manager's, and without one it would melt into what is behind it. */
  private static void paintWithEdge(Component component, Graphics2D graphics) {
    Graphics own = graphics.create();
    try {
      component.paint(own);
    } finally {
      own.dispose();
      Passwords.cover(component, graphics);
    }
    if (component instanceof Dialog dialog && !dialog.isUndecorated()) {
      graphics.setColor(new Color(DESKTOP));
      graphics.drawRect(0, 0, dialog.getWidth() - 1, dialog.getHeight() - 1);
    }
  }

  private static Color backdropOf(Component component) {
    boolean hasOwn = component.isOpaque() || component instanceof Window;
    return hasOwn ? component.getBackground() : backdropOf(component.getParent());
  }
}
