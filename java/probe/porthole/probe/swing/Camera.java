package porthole.probe.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.image.BufferedImage;
import java.lang.ref.WeakReference;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;
import porthole.probe.UiThread;

/** Has components paint themselves into a picture. So it shows no other program, and works behind one. */
final class Camera {
  private final UiThread ui;
  private final Ids ids;
  private final Windows windows;
  /** The live picture asks for one size again and again. */
  private final AtomicReference<WeakReference<BufferedImage>> spare = new AtomicReference<>();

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
    List<? extends Component> subjects = ui.call(() -> subjectsOf(params));
    BufferedImage image =
        canvas(Math.max(1, (int) (area.width * scale)), Math.max(1, (int) (area.height * scale)));
    Painting painting = new Painting(image, area, scale, subjects);
    Slices.run(ui, painting::paintNextBand);
    String digest = Png.digestOf(image);
    boolean isKnown = digest.equals(params.string("known_digest"));
    String png = isKnown ? null : Base64.getEncoder().encodeToString(Png.of(image));
    spare.set(new WeakReference<>(image));
    return Json.object(
        "digest", digest, "png", png, "width", image.getWidth(), "height", image.getHeight(),
        "warnings", painting.warnings());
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

  private BufferedImage canvas(int width, int height) {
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
    return image;
  }
}
