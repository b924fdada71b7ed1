package porthole.probe.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.Params;

/** Lists and chooses a widget's items. The server decides which item is meant. */
final class Items {
  private static final int MAX_SELECTION = 100;

  private final Host host;
  private final Ids ids;
  private final Windows windows;
  private final Mouse mouse;

  Items(Host host, Ids ids, Windows windows, Mouse mouse) {
    this.host = host;
    this.ids = ids;
    this.windows = windows;
    this.mouse = mouse;
  }

  Object list(Params params) throws Exception {
    Component component = host.ui().call(() -> ids.get(params.string("id")));
    Widget widget = Widgets.of(component, host.intelliJ());
    if (widget == null) {
      return Json.object(
          "widget_type", "unsupported", "items", List.of(), "total", 0, "selection", List.of());
    }
    int offset = params.integer("offset");
    int[] selected =
        host.ui().call(() -> widget.selection().filter(index -> index >= 0).limit(MAX_SELECTION).toArray());
    return Json.object(
        "widget_type", widget.type(),
        "items", read(component, widget, IntStream.range(offset, offset + params.integer("limit"))),
        "total", host.ui().call(widget::count),
        "root", host.ui().call(() -> Guarded.orNull(widget::root)),
        "selection", read(component, widget, Arrays.stream(selected)));
  }

  void act(Gesture gesture, Params params) throws Exception {
    Component component = gesture.look(() -> ids.get(params.string("id")));
    Widget widget = Widgets.of(component, host.intelliJ());
    int index = params.integer("index");
    String action = params.string("action");
    // Checked in the same turn of the UI thread, so that the model cannot change in between.
    gesture.send(() -> {
      windows.requireUsable(component);
      if (index >= widget.count() || !textOf(widget, index).equals(params.string("text"))) {
        throw new Gesture.Declined("The items changed meanwhile. Call again.");
      }
      if (!widget.isEnabled(index)) {
        throw new Gesture.Declined("The item is disabled.");
      }
      if (action.equals("expand")) {
        widget.expand(index);
      } else {
        widget.select(index);
      }
    });
    if (action.equals("activate") && windows.takesInput(component)) {
      Rectangle bounds = gesture.look(() -> widget.isSelected(index) ? widget.bounds(index) : null);
      if (bounds != null) {
        mouse.doubleClick(gesture, component, bounds);
      }
    }
  }

  private List<Object> read(Component component, Widget widget, IntStream ascending) throws Exception {
    List<Object> items = new ArrayList<>();
    PrimitiveIterator.OfInt indexes = ascending.iterator();
    Slices.run(host.ui(), () -> {
      int index = indexes.hasNext() ? indexes.nextInt() : Integer.MAX_VALUE;
      return index < widget.count() && items.add(itemAt(component, widget, index));
    });
    return items;
  }

  private static Object itemAt(Component component, Widget widget, int index) {
    List<String> path = Guarded.or(List.of(), () -> widget.path(index));
    return Json.object(
        "index", index,
        "text", textOf(widget, index),
        "selected", Guarded.or(false, () -> widget.isSelected(index)),
        "enabled", component.isEnabled() && widget.isEnabled(index),
        "path", path,
        "depth", Math.max(0, path.size() - 1),
        "expanded", widget.isExpanded(index),
        "leaf", Guarded.or(true, () -> widget.isLeaf(index)));
  }

  private static String textOf(Widget widget, int index) {
    return Guarded.or("", () -> widget.text(index));
  }
}
