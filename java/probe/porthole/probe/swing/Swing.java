package porthole.probe.swing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import porthole.probe.Check;
import porthole.probe.Feature;
import porthole.probe.Handler;
import porthole.probe.Host;
import porthole.probe.Params;
import porthole.probe.Refusal;
import porthole.probe.intellij.IntelliJ;

/** Reads, pictures and drives the program's windows. Every coordinate is on the screen. */
public final class Swing implements Feature {
  private final Host host;
  private final Ids ids = new Ids();
  private final Internals internals;
  private final Windows windows;
  private final Camera camera;
  private final Mouse mouse;
  private final Items items;

  public Swing(Host host) {
    this.host = host;
    internals = new Internals(host);
    windows = new Windows(internals);
    camera = new Camera(host.ui(), ids, windows);
    mouse = new Mouse(ids, windows);
    items = new Items(host, ids, windows, mouse);
  }

  @Override
  public Map<String, Handler> methods() {
    Keyboard keyboard = new Keyboard(host, ids, windows);
    return Map.of(
        "swing.has_windows", params -> host.ui().exists() && !Windows.showing().isEmpty(),
        "swing.tree", params -> walk().tree(params),
        "swing.lineage", params -> walk().lineageAt(params),
        "swing.properties", params -> properties(params.string("id")),
        "swing.items", items::list,
        "swing.layout", params -> host.ui().call(windows::layout),
        "swing.paint", camera::paint,
        "swing.act", params -> new Gesture(host).perform(act(params, keyboard)));
  }

  private Gesture.Steps act(Params params, Keyboard keyboard) {
    return switch (params.string("action")) {
      case "click" -> gesture -> mouse.click(gesture, params);
      case "scroll" -> gesture -> mouse.scroll(gesture, params);
      case "type" -> gesture -> keyboard.type(gesture, params);
      case "resize" -> gesture -> windows.resize(gesture, params);
      default -> gesture -> items.act(gesture, params);
    };
  }

  @Override
  public List<Check> checks() {
    if (!host.ui().exists() || Windows.showing().isEmpty()) {
      return List.of(new Check("Swing", true, "The program shows no window, so there is nothing to try."));
    }
    Params whole = new Params(Map.of("max_depth", 500, "max_nodes", 5000));
    Params corner = new Params(Map.of("x", 0, "y", 0, "width", 800, "height", 600, "scale", 1));
    return List.of(
        Check.of("Swing components", () -> ((List<?>) walk().tree(whole).get("nodes")).size() + " were read"),
        Check.of("Swing pictures", () -> {
          List<?> warnings = (List<?>) camera.paint(corner).get("warnings");
          if (!warnings.isEmpty()) {
            throw new Refusal(Refusal.Code.UNAVAILABLE, String.valueOf(warnings.get(0)));
          }
          return "A part of the screen was painted";
        }),
        Check.of("Swing input", () -> {
          new Gesture(host).send(() -> {});
          return "An event that does nothing was delivered";
        }),
        Check.of("Swing client properties and modal dialogs", () -> {
          internals.require();
          return "They can be read";
        }));
  }

  private Object properties(String id) throws Exception {
    Optional<IntelliJ> ide = host.intelliJ();
    return host.ui().call(() -> Properties.of(ids.get(id), internals, ide));
  }

  private Walk walk() {
    return new Walk(host, ids, windows, internals);
  }
}
