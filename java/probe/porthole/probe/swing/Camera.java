package porthole.probe.swing;

import java.awt.Color;
import java.awt.Component;
import java.awt.Dialog;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.image.BufferedImage;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;
import porthole.probe.UiThread;

/** Has components paint themselves into a picture. So it shows no other program, and works behind one. */
final class Camera {
  /** A window is painted in bands, so that a crowded one does not hold the UI thread. */
  private static final int BAND_HEIGHT = 48;
  private static final int DESKTOP = 0x808080;

  private final UiThread ui;
  private final Ids ids;
  private final Windows windows;
  /** The live picture asks for one size again and again. */
  private final AtomicReference<WeakReference<BufferedImage>> spare = new AtomicReference<>();

  private record Band(Component component, Rectangle bounds, Rectangle clip) {}

  Camera(UiThread ui, Ids ids, Windows windows) {
    this.ui = ui;
    this.ids = ids;
    this.windows = windows;
  }

  /** The picture is left out if its digest is the one that the caller has. */
  Map<String, Object> paint(Params params) throws Exception {
    Rectangle area = new Rectangle(
        params.integer("x"), params.integer("y"), params.integer("width"), params.integer("height"));
    double scale = params.number("scale");
    Iterator<Band> bands = ui.call(() -> bandsOf(subjectsOf(params), area, scale)).iterator();
    BufferedImage image =
        blank(Math.max(1, (int) (area.width * scale)), Math.max(1, (int) (area.height * scale)));
    Set<String> warnings = new LinkedHashSet<>();
    Slices.run(ui, () -> {
      if (bands.hasNext()) {
        draw(bands.next(), image, scale, warnings);
      }
      return bands.hasNext();
    });
    String digest = Png.digestOf(image);
    boolean isKnown = digest.equals(params.string("known_digest"));
    String png = isKnown ? null : Base64.getEncoder().encodeToString(Png.of(image));
    spare.set(new WeakReference<>(image));
    return Json.object(
        "digest", digest, "png", png, "width", image.getWidth(), "height", image.getHeight(),
        "warnings", warnings);
  }

  private List<? extends Component> subjectsOf(Params params) {
    if (params.has("id")) {
      return List.of(ids.get(params.string("id")));
    }
    Window frame = windows.activeFrame();
    return windows.stack().stream()
        .filter(one -> !params.bool("only_active") || Windows.belongsTo(one, frame))
        .toList();
  }

  /** Bounds are from the area's corner, and a clip is in the picture's pixels. */
  private static List<Band> bandsOf(List<? extends Component> subjects, Rectangle area, double scale) {
    List<Band> bands = new ArrayList<>();
    int width = (int) Math.ceil(area.width * scale);
    int height = Math.max(1, (int) (BAND_HEIGHT * scale));
    for (Component subject : subjects) {
      Rectangle bounds = Windows.boundsOf(subject);
      bounds.translate(-area.x, -area.y);
      double bottom = Math.min(bounds.getMaxY(), area.height) * scale;
      for (int top = (int) (Math.max(0, bounds.y) * scale); top < bottom; top += height) {
        bands.add(new Band(subject, bounds, new Rectangle(0, top, width, height)));
      }
    }
    return bands;
  }

  private static void draw(Band band, BufferedImage image, double scale, Set<String> warnings) {
    Component component = band.component();
    Graphics2D graphics = image.createGraphics();
    try {
      graphics.clip(band.clip());
      graphics.scale(scale, scale);
      graphics.translate(band.bounds().x, band.bounds().y);
      graphics.clipRect(0, 0, band.bounds().width, band.bounds().height);
      // A window that has closed meanwhile is left out.
      if (component.isShowing()) {
        graphics.setColor(backdropOf(component));
        graphics.fillRect(0, 0, band.bounds().width, band.bounds().height);
        paintWithEdge(component, graphics);
      }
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

  private BufferedImage blank(int width, int height) {
    WeakReference<BufferedImage> kept = spare.getAndSet(null);
    BufferedImage image = kept == null ? null : kept.get();
    if (image == null || image.getWidth() != width || image.getHeight() != height) {
      Runtime runtime = Runtime.getRuntime();
      long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
      if ((long) width * height * Integer.BYTES > free / 4) {
        String cause = "The picture would take over a quarter of the program's free heap.";
        throw new Refusal(Refusal.Code.TOO_LARGE, cause + " Lower the scale, or capture a part.");
      }
      image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    }
    Arrays.fill(Png.pixelsOf(image), DESKTOP);
    return image;
  }
}
