package porthole.probe.swing;

import java.awt.Component;
import java.awt.Container;
import java.awt.Dialog;
import java.awt.Frame;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.accessibility.AccessibleContext;
import javax.accessibility.AccessibleRole;
import javax.swing.AbstractButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.text.BadLocationException;
import javax.swing.text.Document;
import javax.swing.text.JTextComponent;
import porthole.probe.intellij.IntelliJ;

/** What a component says. All text is read here, so that no password is. */
final class Texts {
  private static final int MAX_LENGTH = 2000;
  private static final int MAX_HTML_LENGTH = 20_000;
  private static final Pattern UNSEEN = Pattern.compile("(?i)<(style|title)[^<>]*+>[^<]*+");
  private static final Pattern BREAK = Pattern.compile("(?i)</?(br|p|div|li|tr|td|h\\d)\\b[^<>]*+>");
  private static final Pattern TAG = Pattern.compile("<[^<>]*+>");
  private static final Pattern ENTITY = Pattern.compile("&(#x\\p{XDigit}{1,5}|#\\d{1,6}|[a-z]{2,6});");
  private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");
  private static final Map<String, String> ENTITIES =
      Map.of("lt", "<", "gt", ">", "amp", "&", "quot", "\"", "apos", "'", "nbsp", " ", "hellip", "\u2026");
  private static final Set<AccessibleRole> CAPTIONED =
      Set.of(AccessibleRole.PUSH_BUTTON, AccessibleRole.CHECK_BOX, AccessibleRole.LABEL,
          AccessibleRole.INTERNAL_FRAME);

  private Texts() {}

  /** Null if it has none. */
  static String of(Component component, Optional<IntelliJ> ide) {
    String text = Guarded.orNull(() -> read(component, ide));
    return text == null || text.isEmpty() ? null : cut(text);
  }

  /** All that a cell's renderer shows. Null if it paints its text by itself, or has none. */
  static String drawnBy(Component renderer, Optional<IntelliJ> ide) {
    String own = of(renderer, ide);
    if (own != null || !(renderer instanceof Container container)) {
      return own;
    }
    String joined =
        Arrays.stream(container.getComponents())
            .filter(Component::isVisible)
            .map(child -> drawnBy(child, ide))
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return joined.isEmpty() ? null : cut(joined);
  }

  static String toolTipOf(Component component) {
    return component instanceof JComponent swing ? plain(Guarded.orNull(swing::getToolTipText)) : null;
  }

  /** Swing draws a text that starts with an html tag as HTML. */
  static String plain(String text) {
    if (text == null || !text.regionMatches(true, 0, "<html>", 0, "<html>".length())) {
      return text == null || text.isEmpty() ? null : cut(text);
    }
    String seen = UNSEEN.matcher(text.substring(0, Math.min(text.length(), MAX_HTML_LENGTH))).replaceAll("");
    String bare = TAG.matcher(BREAK.matcher(seen).replaceAll(" ")).replaceAll("");
    String decoded = ENTITY.matcher(bare).replaceAll(entity -> Matcher.quoteReplacement(decode(entity)));
    return cut(SPACES.matcher(decoded).replaceAll(" ").strip());
  }

  static String cut(String text) {
    return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "\u2026" : text;
  }

  private static String read(Component component, Optional<IntelliJ> ide) throws BadLocationException {
    if (component instanceof JTextComponent field) {
      Document document = field.getDocument();
      int length = Math.min(document.getLength(), MAX_LENGTH + 1);
      return Passwords.areIn(field) && length > 0 ? Passwords.HIDDEN : document.getText(0, length);
    } else if (component instanceof JLabel label) {
      return shown(label, label.getText());
    } else if (component instanceof AbstractButton button) {
      return shown(button, button.getText());
    } else if (component instanceof JComboBox<?> box) {
      return box.isEditable()
          ? read(box.getEditor().getEditorComponent(), ide)
          : Widgets.choiceText(box, box.getSelectedItem(), -1, ide);
    } else if (component instanceof Frame frame) {
      return frame.getTitle();
    } else if (component instanceof Dialog dialog) {
      return dialog.getTitle();
    }
    return ide.map(one -> one.actionText(component))
        .or(() -> ide.map(one -> one.coloredText(component)))
        .or(() -> Optional.ofNullable(captionOf(component.getAccessibleContext())))
        .orElseGet(() -> Guarded.orNull(() -> ownCaptionOf(component)));
  }

  /** Only for a class that is named as a button or a label, since any other's text could be a password. */
  private static String ownCaptionOf(Component component) throws ReflectiveOperationException {
    String name = component.getClass().getName();
    if (!name.endsWith("Button") && !name.endsWith("Label")) {
      return null;
    }
    Method getter = component.getClass().getMethod("getText");
    return getter.trySetAccessible() ? plain((String) getter.invoke(component)) : null;
  }

  /** A button or a label that is none of Swing's may tell its text to a screen reader. */
  private static String captionOf(AccessibleContext accessible) {
    boolean hasCaption = accessible != null && CAPTIONED.contains(accessible.getAccessibleRole());
    return hasCaption ? plain(accessible.getAccessibleName()) : null;
  }

  private static String shown(JComponent component, String text) {
    return Boolean.TRUE.equals(component.getClientProperty("html.disable")) ? text : plain(text);
  }

  private static String decode(MatchResult entity) {
    String name = entity.group(1);
    if (!name.startsWith("#")) {
      return ENTITIES.getOrDefault(name, entity.group());
    }
    boolean isHex = name.startsWith("#x");
    return Character.toString(Integer.parseInt(name.substring(isHex ? 2 : 1), isHex ? 16 : 10));
  }
}
