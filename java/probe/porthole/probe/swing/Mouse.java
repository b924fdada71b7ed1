package porthole.probe.swing;

import java.awt.Component;
import java.awt.Container;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.event.InputEvent;
import java.awt.event.MouseEvent;
import java.awt.event.MouseWheelEvent;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.swing.JComponent;
import javax.swing.JMenu;
import javax.swing.JViewport;
import javax.swing.MenuSelectionManager;
import javax.swing.SwingUtilities;
import porthole.probe.Params;
import porthole.probe.Refusal;

/** Sends a window the events that a mouse would, and AWT finds the component. The real pointer stays put. */
final class Mouse {
  private static final long DOUBLE_CLICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int LINES_A_NOTCH = 3;
  private static final List<Integer> CLICK =
      List.of(MouseEvent.MOUSE_PRESSED, MouseEvent.MOUSE_RELEASED, MouseEvent.MOUSE_CLICKED);

  private final Ids ids;
  private final Windows windows;
  private volatile Click last;

  /** A point in the component that is sent the events. Real ones go to one with a window of the system's. */
  private record Spot(Component surface, Point point, Point onScreen) {}

  private record Click(Point onScreen, int button, int count, long time) {}

  Mouse(Ids ids, Windows windows) {
    this.ids = ids;
    this.windows = windows;
  }

  void click(Gesture gesture, Params params) throws Exception {
    Spot spot = aim(gesture, params);
    int button = params.integer("button");
    int count = params.integer("click_count");
    // The live picture sends each click by itself, so two at one point must add up as a real mouse's do.
    Click before = last;
    boolean goesOn =
        !params.has("id") && count == 1 && before != null && before.onScreen().equals(spot.onScreen())
            && before.button() == button && System.nanoTime() - before.time() < DOUBLE_CLICK_NANOS;
    int first = goesOn ? before.count() + 1 : 1;
    gesture.send(() -> leaveOtherMenu(Windows.deepestAt(spot.surface(), spot.point().x, spot.point().y)));
    press(gesture, spot, button, first, first + count - 1);
    last = params.has("id") ? null : new Click(spot.onScreen(), button, first + count - 1, System.nanoTime());
  }

  /** To the component itself: the first click may close its popup, or put a cell's editor in the way. */
  void doubleClick(Gesture gesture, Component component, Rectangle area) throws Exception {
    Spot spot = gesture.look(() -> {
      Point point = middleOf(area, component);
      return new Spot(component, point, spotIn(component, point).onScreen());
    });
    press(gesture, spot, MouseEvent.BUTTON1, 1, 2);
  }

  void scroll(Gesture gesture, Params params) throws Exception {
    Spot spot = aim(gesture, params);
    turn(gesture, spot, params.integer("notches_y"), 0);
    turn(gesture, spot, params.integer("notches_x"), InputEvent.SHIFT_DOWN_MASK);
    send(gesture, spot, MouseEvent.MOUSE_EXITED, MouseEvent.NOBUTTON, 0);
  }

  private void press(Gesture gesture, Spot spot, int button, int first, int lastCount) throws Exception {
    send(gesture, spot, MouseEvent.MOUSE_MOVED, MouseEvent.NOBUTTON, 0);
    for (int count = first; count <= lastCount; count++) {
      for (int kind : CLICK) {
        send(gesture, spot, kind, button, count);
      }
    }
    // Or the component would stay lit, and show its tooltip.
    send(gesture, spot, MouseEvent.MOUSE_EXITED, MouseEvent.NOBUTTON, 0);
  }

  private void send(Gesture gesture, Spot spot, int kind, int button, int count) throws Exception {
    boolean isPress = kind == MouseEvent.MOUSE_PRESSED;
    int held = isPress ? InputEvent.getMaskForButton(button) : 0;
    boolean opensMenu = isPress && button == MouseEvent.BUTTON3;
    dispatch(gesture, spot, new MouseEvent(spot.surface(), kind, System.currentTimeMillis(), held,
        spot.point().x, spot.point().y, spot.onScreen().x, spot.onScreen().y, count, opensMenu, button));
  }

  private void turn(Gesture gesture, Spot spot, int notches, int held) throws Exception {
    if (notches != 0) {
      long now = System.currentTimeMillis();
      dispatch(gesture, spot, new MouseWheelEvent(spot.surface(), MouseEvent.MOUSE_WHEEL, now,
          held, spot.point().x, spot.point().y, spot.onScreen().x, spot.onScreen().y, 0, false,
          MouseWheelEvent.WHEEL_UNIT_SCROLL, LINES_A_NOTCH, notches));
    }
  }

  /** An earlier event of the gesture may have closed the window, or opened a modal dialog over it. */
  private void dispatch(Gesture gesture, Spot spot, MouseEvent event) throws Exception {
    gesture.send(() -> {
      boolean isLeaving = event.getID() == MouseEvent.MOUSE_EXITED && spot.surface().isDisplayable();
      if (isLeaving || windows.takesInput(spot.surface())) {
        spot.surface().dispatchEvent(event);
      }
    });
  }

  private Spot aim(Gesture gesture, Params params) throws Exception {
    Point asked = new Point(params.integer("x"), params.integer("y"));
    if (!params.has("id")) {
      return gesture.look(() -> spotAt(asked));
    }
    Component component = gesture.look(() -> ids.get(params.string("id")));
    Point point = gesture.look(() -> {
      windows.requireUsable(component);
      if (asked.x > component.getWidth() || asked.y > component.getHeight()) {
        String message = "x and y count from the component's corner, and it is %d \u00d7 %d.";
        throw new Refusal(
            Refusal.Code.INVALID_INPUT, message.formatted(component.getWidth(), component.getHeight()));
      }
      Point middle = middleOf(new Rectangle(component.getSize()), component);
      return new Point(
          asked.x < 0 ? middle.x : Math.min(asked.x, component.getWidth() - 1),
          asked.y < 0 ? middle.y : Math.min(asked.y, component.getHeight() - 1));
    });
    gesture.send(() -> reveal(component, point));
    return gesture.look(() -> spotIn(component, point));
  }

  /** While one menu of a bar is open, arriving at another opens that, and the press would close it again. */
  private static void leaveOtherMenu(Component hit) {
    if (hit instanceof JMenu menu && menu.isTopLevelMenu() && !menu.isSelected()) {
      MenuSelectionManager.defaultManager().clearSelectedPath();
    }
  }

  private static void reveal(Component component, Point point) {
    for (Container above = component.getParent(); above != null; above = above.getParent()) {
      Point there = SwingUtilities.convertPoint(component, point, above);
      if (above instanceof JViewport viewport && !viewport.contains(there)) {
        viewport.scrollRectToVisible(new Rectangle(there.x, there.y, 1, 1));
      }
    }
  }

  /** Of the part that is in view, if any is. */
  private static Point middleOf(Rectangle area, Component component) {
    Rectangle seen = component instanceof JComponent swing ? swing.getVisibleRect().intersection(area) : area;
    Rectangle chosen = seen.isEmpty() ? area : seen;
    return new Point(chosen.x + chosen.width / 2, chosen.y + chosen.height / 2);
  }

  private Spot spotAt(Point onScreen) {
    Component hit = windows.componentAt(onScreen);
    if (hit == null) {
      throw new Gesture.Declined("The program has no window at that point of the screen.");
    }
    windows.requireUsable(Windows.of(hit));
    return spotOn(hit, onScreen);
  }

  private Spot spotIn(Component component, Point point) {
    windows.requireUsable(component);
    Window window = Windows.of(component);
    Point inWindow = SwingUtilities.convertPoint(component, point, window);
    Component hit = Windows.deepestAt(window, inWindow.x, inWindow.y);
    if (SwingUtilities.isDescendingFrom(hit, component)) {
      Point onScreen = new Point(point);
      SwingUtilities.convertPointToScreen(onScreen, component);
      if (window.contains(inWindow)) {
        return spotOn(hit, onScreen);
      }
    } else if (!SwingUtilities.isDescendingFrom(component, hit)) {
      String message = "The component is covered by %s (%s). Close that, or click it instead.";
      throw new Gesture.Declined(message.formatted(ids.of(hit), hit.getClass().getName()));
    }
    throw new Gesture.Declined("That part of the component is out of view, and cannot be scrolled into it.");
  }

  private static Spot spotOn(Component hit, Point onScreen) {
    Component surface = hit;
    while (surface.isLightweight()) {
      surface = surface.getParent();
    }
    Point point = new Point(onScreen);
    SwingUtilities.convertPointFromScreen(point, surface);
    return new Spot(surface, point, onScreen);
  }
}
