package porthole.probe.swing;

import java.awt.Color;
import java.awt.Component;
import java.awt.Dialog;
import java.awt.Font;
import java.awt.Insets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import javax.accessibility.AccessibleBundle;
import javax.accessibility.AccessibleContext;
import javax.swing.AbstractButton;
import javax.swing.JComponent;
import javax.swing.JProgressBar;
import javax.swing.JScrollBar;
import javax.swing.JSlider;
import javax.swing.text.JTextComponent;
import porthole.probe.Json;
import porthole.probe.intellij.IntelliJ;

/** A component's state, accessible context and client properties, as names and texts. */
final class Properties {
  private final List<Object> found = new ArrayList<>();

  private Properties() {}

  static List<Object> of(Component component, Internals internals, Optional<IntelliJ> ide) {
    Properties properties = new Properties();
    properties.addState(component, ide);
    properties.addAccessible(Guarded.orNull(component::getAccessibleContext));
    properties.found.addAll(clientOf(component, internals));
    return properties.found;
  }

  static List<Object> clientOf(Component component, Internals internals) {
    Properties properties = new Properties();
    if (component instanceof JComponent swing) {
      for (Object key : Guarded.or(new Object[0], () -> internals.clientKeysOf(swing))) {
        Object value = swing.getClientProperty(key);
        // Whoever checks a password's strength may keep a copy of it there.
        boolean isSecret = !(value instanceof Boolean) && Guarded.or(true, () -> Passwords.areIn(swing));
        String name = "client." + Guarded.or("?", key::toString);
        properties.add(name, () -> isSecret ? Passwords.HIDDEN : value);
      }
    }
    return properties.found;
  }

  /** In English, whatever the program's language. */
  static String nameOf(AccessibleBundle roleOrState) {
    return roleOrState == null ? null : Guarded.orNull(() -> roleOrState.toDisplayString(Locale.ENGLISH));
  }

  private void addState(Component component, Optional<IntelliJ> ide) {
    add("name", component::getName);
    add("text", () -> Texts.of(component, ide));
    add("tool_tip_text", () -> Texts.toolTipOf(component));
    add("action_id", () -> ide.map(one -> one.actionId(component)).orElse(null));
    add("visible", component::isShowing);
    add("enabled", component::isEnabled);
    add("focused", component::isFocusOwner);
    add("focusable", component::isFocusable);
    if (component instanceof AbstractButton button) {
      add("selected", button::isSelected);
      add("action", button::getAction);
    } else if (component instanceof JTextComponent field) {
      add("editable", field::isEditable);
    } else if (component instanceof Dialog dialog) {
      add("modal", dialog::isModal);
    } else if (component instanceof JSlider slider) {
      add("value", slider::getValue);
    } else if (component instanceof JProgressBar bar) {
      add("value", bar::getValue);
    } else if (component instanceof JScrollBar bar) {
      add("value", bar::getValue);
    }
    add("foreground_color", component::getForeground);
    add("background_color", component::getBackground);
    add("font", component::getFont);
    add("opaque", component::isOpaque);
    if (component instanceof JComponent swing) {
      add("layout", swing::getLayout);
      add("border", swing::getBorder);
      add("insets", swing::getInsets);
      add("ui", swing::getUI);
    }
  }

  /** Not its text or its value, which would be a password field's too. */
  private void addAccessible(AccessibleContext accessible) {
    if (accessible != null) {
      add("accessible.role", () -> nameOf(accessible.getAccessibleRole()));
      add("accessible.name", () -> Texts.plain(accessible.getAccessibleName()));
      add("accessible.description", () -> Texts.plain(accessible.getAccessibleDescription()));
      add("accessible.states", () -> Arrays.stream(accessible.getAccessibleStateSet().toArray())
          .map(Properties::nameOf)
          .collect(Collectors.joining(", ")));
    }
  }

  private void add(String name, Callable<Object> getter) {
    String value;
    try {
      value = textOf(getter.call());
    } catch (Throwable failure) {
      value = "(its getter threw " + failure.getClass().getName() + ")";
    }
    if (value != null && !value.isEmpty()) {
      found.add(Json.object("name", Texts.cut(name), "value", Texts.cut(value)));
    }
  }

  /** Any other object is given as its class: its toString may be slow, or tell a secret. */
  private static String textOf(Object value) {
    if (value instanceof Color color) {
      return "rgb(%d, %d, %d)".formatted(color.getRed(), color.getGreen(), color.getBlue());
    } else if (value instanceof Font font) {
      String style = (font.isBold() ? " bold" : "") + (font.isItalic() ? " italic" : "");
      return font.getName() + " " + font.getSize() + style;
    } else if (value instanceof Insets insets) {
      return "%d %d %d %d".formatted(insets.top, insets.right, insets.bottom, insets.left);
    } else if (value instanceof String || value instanceof Number || value instanceof Boolean
        || value instanceof Enum) {
      return value.toString();
    }
    return value == null ? null : value.getClass().getName();
  }
}
