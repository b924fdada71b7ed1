package porthole.probe.swing;

import java.awt.AWTEvent;
import java.awt.Component;
import java.awt.EventQueue;
import java.awt.KeyboardFocusManager;
import java.awt.Toolkit;
import java.awt.Window;
import java.awt.event.FocusEvent;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.swing.AbstractButton;
import javax.swing.JComboBox;
import javax.swing.JLabel;
import javax.swing.JSpinner;
import javax.swing.event.CaretEvent;
import javax.swing.text.JTextComponent;
import porthole.probe.Host;
import porthole.probe.Params;
import porthole.probe.Refusal;

/** Sends the events that a keyboard would, also while another program has the focus. */
final class Keyboard {
  /** Longer text goes into a text field at once, as a paste does. */
  private static final int MAX_KEYS_IN_A_FIELD = 100;
  private static final int MAX_KEYS = 2000;
  private static final long FOCUS_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long FOCUS_POLL_MS = 5;

  private final Host host;
  private final Ids ids;
  private final Windows windows;
  /** A window manager may keep another program in front, and each key must not wait for that anew. */
  private volatile WeakReference<Component> refusedFocus = new WeakReference<>(null);

  private record Key(int code, char character, int held) {}

  Keyboard(Host host, Ids ids, Windows windows) {
    this.host = host;
    this.ids = ids;
    this.windows = windows;
  }

  void type(Gesture gesture, Params params) throws Exception {
    String text = params.string("text");
    Key press = params.has("press") ? keyOf(params.object("press")) : null;
    Component target =
        gesture.look(() -> params.has("id") ? fieldOf(ids.get(params.string("id"))) : focused());
    gesture.look(() -> requireFit(target, text, params.bool("clear")));
    if (params.has("id")) {
      gesture.send(() -> focus(target));
    }
    if (!text.isEmpty() && gesture.look(() -> isProgramsOwn(target)) && !takeFocus(gesture, target)) {
      gesture.warn("The component could not get the focus, so the program may have dropped the text.");
    }
    if (params.bool("clear")) {
      selectAll(gesture, target);
      strike(gesture, target, new Key(KeyEvent.VK_BACK_SPACE, '\b', 0));
    }
    if (text.length() > MAX_KEYS_IN_A_FIELD && target instanceof JTextComponent field) {
      gesture.send(() -> field.replaceSelection(text));
    } else {
      for (char character : text.toCharArray()) {
        int held = Character.isUpperCase(character) ? InputEvent.SHIFT_DOWN_MASK : 0;
        strike(gesture, target, new Key(KeyEvent.getExtendedKeyCodeForChar(character), character, held));
      }
    }
    if (press != null) {
      if (!target.isFocusOwner() && host.intelliJ().isPresent()) {
        gesture.warn("The IDE's keymap did not see the key, since its window does not have the focus.");
      }
      strike(gesture, target, press);
    }
  }

  /** A keymap may have another use for Control+A, so that is only for an editor of the program's own. */
  private void selectAll(Gesture gesture, Component target) throws Exception {
    if (target instanceof JTextComponent field) {
      gesture.send(field::selectAll);
    } else {
      strike(gesture, target, new Key(KeyEvent.VK_A, KeyEvent.CHAR_UNDEFINED, InputEvent.CTRL_DOWN_MASK));
    }
  }

  private static Key keyOf(Params press) {
    char character = press.has("character") ? press.string("character").charAt(0) : KeyEvent.CHAR_UNDEFINED;
    int code = press.has("code") ? press.integer("code") : KeyEvent.getExtendedKeyCodeForChar(character);
    return new Key(code, character, press.integer("held"));
  }

  private Component requireFit(Component target, String text, boolean clear) {
    windows.requireUsable(target);
    if (target instanceof JTextComponent field && !field.isEditable() && (clear || !text.isEmpty())) {
      throw new Gesture.Declined("The field is read-only.");
    }
    // There the keys that clear a field would delete every item, or be taken as the window's shortcuts.
    if (clear && isControl(target)) {
      throw new Gesture.Declined("The component is not a field, so it cannot be cleared.");
    }
    if (text.length() > MAX_KEYS && !(target instanceof JTextComponent)) {
      String message = "This component is typed into a key at a time, so give at most %d characters a call.";
      throw new Refusal(Refusal.Code.TOO_LARGE, message.formatted(MAX_KEYS));
    }
    return target;
  }

  private static boolean isControl(Component target) {
    return target instanceof AbstractButton || Widgets.of(target, Optional.empty()) != null;
  }

  private static boolean isProgramsOwn(Component target) {
    return !(target instanceof JTextComponent || target instanceof Window || isControl(target));
  }

  /** An editor of the program's own, such as jEdit's, may drop text unless it really has the focus. */
  private boolean takeFocus(Gesture gesture, Component target) throws Exception {
    if (!gesture.look(target::isFocusOwner)) {
      gesture.send(target::requestFocus);
    }
    long dueBy = System.nanoTime() + (refusedFocus.get() == target ? 0 : FOCUS_PATIENCE_NANOS);
    while (!gesture.look(target::isFocusOwner)) {
      if (System.nanoTime() - dueBy >= 0) {
        refusedFocus = new WeakReference<>(target);
        return false;
      }
      Toolkit.getDefaultToolkit().sync();
      Thread.sleep(FOCUS_POLL_MS);
    }
    refusedFocus.clear();
    return true;
  }

  private static Component fieldOf(Component component) {
    if (component instanceof JComboBox<?> box && box.isEditable()) {
      return box.getEditor().getEditorComponent();
    }
    if (component instanceof JSpinner spinner
        && spinner.getEditor() instanceof JSpinner.DefaultEditor editor) {
      return editor.getTextField();
    }
    if (!component.isFocusable() || component instanceof JLabel) {
      throw new Gesture.Declined("The component cannot take the focus.");
    }
    return component;
  }

  /** What has the focus, or would have it if the program were in front. */
  private Component focused() {
    Component owner = KeyboardFocusManager.getCurrentKeyboardFocusManager().getFocusOwner();
    if (owner != null && windows.takesInput(owner)) {
      return owner;
    }
    Window front = windows.stack().stream()
        .filter(Window::isFocusableWindow)
        .reduce(windows.activeFrame(), (back, next) -> next);
    return Objects.requireNonNullElse(front.getMostRecentFocusOwner(), front);
  }

  private static void focus(Component target) {
    if (Windows.of(target).getMostRecentFocusOwner() != target) {
      target.requestFocusInWindow();
      if (target instanceof JTextComponent field) {
        field.setCaretPosition(field.getDocument().getLength());
      }
    }
  }

  private void strike(Gesture gesture, Component target, Key key) throws Exception {
    boolean isCommand = (key.held() & ~InputEvent.SHIFT_DOWN_MASK) != 0;
    send(gesture, target, KeyEvent.KEY_PRESSED, key);
    if (key.character() != KeyEvent.CHAR_UNDEFINED && !isCommand) {
      send(gesture, target, KeyEvent.KEY_TYPED, new Key(KeyEvent.VK_UNDEFINED, key.character(), key.held()));
    }
    send(gesture, target, KeyEvent.KEY_RELEASED, key);
  }

  private void send(Gesture gesture, Component target, int kind, Key key) throws Exception {
    gesture.send(() -> {
      if (windows.takesInput(target)) {
        long now = System.currentTimeMillis();
        markAsLastField(target);
        try {
          dispatch(new KeyEvent(target, kind, now, key.held(), key.code(), key.character()));
        } finally {
          markAsLastField(KeyboardFocusManager.getCurrentKeyboardFocusManager().getFocusOwner());
        }
      }
    });
  }

  /**
   * Enter submits the field that had the focus last, whichever is sent the key. Swing notes that field in a
   * listener of its own, which is the only one that is also a caret's event.
   */
  private static void markAsLastField(Component component) {
    if (component instanceof JTextComponent field) {
      Arrays.stream(field.getFocusListeners())
          .filter(CaretEvent.class::isInstance)
          .forEach(listener -> listener.focusGained(new FocusEvent(field, FocusEvent.FOCUS_GAINED)));
    }
  }

  /**
   * IntelliJ's keymap, which has even the editor's Enter, is in its own event queue. A queue passes a key
   * only to what really has the focus.
   */
  private static void dispatch(KeyEvent event) {
    EventQueue queue = Toolkit.getDefaultToolkit().getSystemEventQueue();
    Method throughQueue = Guarded.orNull(() -> queue.getClass().getMethod("dispatchEvent", AWTEvent.class));
    if (throughQueue == null || !event.getComponent().isFocusOwner() || !throughQueue.trySetAccessible()) {
      event.getComponent().dispatchEvent(event);
      return;
    }
    try {
      throughQueue.invoke(queue, event);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(failure.getCause());
    }
  }
}
