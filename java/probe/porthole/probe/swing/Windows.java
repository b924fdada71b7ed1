package porthole.probe.swing;

import java.awt.Component;
import java.awt.Container;
import java.awt.Dialog;
import java.awt.Frame;
import java.awt.KeyboardFocusManager;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import javax.swing.JLayeredPane;
import javax.swing.JPanel;
import javax.swing.JRootPane;
import javax.swing.SwingUtilities;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;

/** Where the program's windows are, and which is in front. */
final class Windows {
  private final Internals internals;
  private volatile WeakReference<Window> lastActive = new WeakReference<>(null);

  Windows(Internals internals) {
    this.internals = internals;
  }

  /** In the order in which they were made. */
  static List<Window> showing() {
    return Arrays.stream(Window.getWindows()).filter(Window::isShowing).toList();
  }

  static Window of(Component component) {
    return component instanceof Window window ? window : SwingUtilities.getWindowAncestor(component);
  }

  /** Also for a component that is hidden. */
  static Rectangle boundsOf(Component component) {
    Point corner = new Point();
    SwingUtilities.convertPointToScreen(corner, component);
    return new Rectangle(corner, component.getSize());
  }

  static Object json(Rectangle area) {
    return Json.object("x", area.x, "y", area.y, "width", area.width, "height", area.height);
  }

  /** The frame that has the focus or had it last, or else the largest. A program may have only a dialog. */
  Window activeFrame() {
    Window active = KeyboardFocusManager.getCurrentKeyboardFocusManager().getActiveWindow();
    if (active != null) {
      lastActive = new WeakReference<>(headOf(active));
    }
    Window last = lastActive.get();
    if (last instanceof Frame && last.isShowing()) {
      return last;
    }
    return showing().stream()
        .max(Comparator.comparing((Window window) -> window instanceof Frame)
            .thenComparing(window -> (long) window.getWidth() * window.getHeight()))
        .orElseThrow(() -> new Refusal(Refusal.Code.CONFLICT, "The program has no window."));
  }

  /** From the back to the front. AWT does not tell the order, so it is worked out. */
  List<Window> stack() {
    Window active = activeFrame();
    return showing().stream()
        .sorted(Comparator.comparing(Windows::isPopup)
            .thenComparing(window -> internals.blockerOf(window) == null)
            .thenComparing(window -> belongsTo(window, active)))
        .toList();
  }

  /** A dialog or a popup without a frame of its own belongs to every frame. */
  static boolean belongsTo(Window window, Window frame) {
    return headOf(window) == frame || !(headOf(window) instanceof Frame);
  }

  Object layout() {
    Window frame = activeFrame();
    Rectangle all = showing().stream()
        .map(Windows::boundsOf)
        .filter(bounds -> !bounds.isEmpty())
        .reduce(boundsOf(frame), Rectangle::union);
    Rectangle screen = frame.getGraphicsConfiguration().getBounds();
    return Json.object(
        "active_frame", json(boundsOf(frame)), "all_frames", json(all), "screen", json(screen));
  }

  /** Null if no window is there. */
  Component componentAt(Point point) {
    Component hit = null;
    for (Window window : stack()) {
      Rectangle bounds = boundsOf(window);
      if (bounds.contains(point)) {
        hit = deepestAt(window, point.x - bounds.x, point.y - bounds.y);
      }
    }
    return hit;
  }

  static Component deepestAt(Component parent, int x, int y) {
    Component sheet = null;
    for (Component child : parent instanceof Container all ? all.getComponents() : new Component[0]) {
      if (Guarded.or(false, () -> child.isVisible() && child.contains(x - child.getX(), y - child.getY()))) {
        Component hit = deepestAt(child, x - child.getX(), y - child.getY());
        if (!isClearSheet(hit)) {
          return hit;
        }
        sheet = hit;
      }
    }
    return sheet == null ? parent : sheet;
  }

  /** Throws unless a person could use the component now. */
  void requireUsable(Component component) {
    if (!component.isShowing() || component.getWidth() <= 0 || component.getHeight() <= 0) {
      throw new Gesture.Declined("The component is not visible.");
    }
    if (!component.isEnabled()) {
      throw new Gesture.Declined("The component is disabled.");
    }
    Dialog blocker = internals.blockerOf(of(component));
    if (blocker != null) {
      String title = blocker.getTitle();
      throw new Gesture.Declined("The modal dialog \"%s\" is in the way. Close that first.".formatted(title));
    }
  }

  boolean takesInput(Component component) {
    return component.isShowing() && internals.blockerOf(of(component)) == null;
  }

  void resize(Gesture gesture, Params size) throws Exception {
    Window window = gesture.look(this::activeFrame);
    gesture.send(() -> {
      if (window instanceof Frame frame) {
        frame.setExtendedState(Frame.NORMAL);
      }
      window.setSize(size.integer("width"), size.integer("height"));
      window.validate();
    });
  }

  /** Such as a glass pane, which lies over everything and lets the eye and the mouse through. */
  private static boolean isClearSheet(Component component) {
    boolean isGlass = component.getParent() instanceof JRootPane root && root.getGlassPane() == component;
    boolean isPlain = isGlass || component instanceof JPanel || component instanceof JLayeredPane;
    return isPlain && !component.isOpaque() && component.getMouseListeners().length == 0;
  }

  private static boolean isPopup(Window window) {
    return !(window instanceof Frame || window instanceof Dialog);
  }

  /** Its outermost owner that shows. */
  private static Window headOf(Window window) {
    Window owner = window.getOwner();
    return owner != null && owner.isShowing() ? headOf(owner) : window;
  }
}
