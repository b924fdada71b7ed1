package porthole.probe.swing;

import java.awt.Color;
import java.awt.Component;
import java.awt.Container;
import java.awt.Graphics;
import java.awt.Rectangle;
import java.util.Arrays;
import javax.swing.JComboBox;
import javax.swing.JPasswordField;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import javax.swing.text.AbstractDocument;
import javax.swing.text.Document;

/** Which components hold a password. */
final class Passwords {
  static final String HIDDEN = "[hidden]";

  /** Each field that shows a document listens to it with one of these. */
  private static final String FIELD_LISTENER = "javax.swing.plaf.basic.BasicTextUI$UpdateHandler";

  private Passwords() {}

  static boolean areIn(Component component) {
    if (component instanceof JComboBox<?> box) {
      return box.isEditable() && areIn(box.getEditor().getEditorComponent());
    }
    return component instanceof JPasswordField || component instanceof JTextField field && isTwin(field);
  }

  /** Paints over each password that the component, or one inside it, has just drawn in the clear. */
  static void cover(Component component, Graphics graphics) {
    if (component instanceof JTextField field && isRevealed(field)) {
      Rectangle inner = SwingUtilities.calculateInnerArea(field, null);
      graphics.setColor(Color.LIGHT_GRAY);
      graphics.fillRect(0, 0, field.getWidth(), field.getHeight());
      graphics.setColor(Color.BLACK);
      graphics.setFont(field.getFont());
      graphics.drawString(HIDDEN, inner.x, inner.y + graphics.getFontMetrics().getAscent());
    } else if (component instanceof Container container) {
      for (Component child : container.getComponents()) {
        Rectangle area = child.getBounds();
        if (child.isVisible() && graphics.hitClip(area.x, area.y, area.width, area.height)) {
          Graphics own = graphics.create(area.x, area.y, area.width, area.height);
          cover(child, own);
          own.dispose();
        }
      }
    }
  }

  private static boolean isRevealed(JTextField field) {
    boolean isMasked = field instanceof JPasswordField password && password.echoCharIsSet();
    return !isMasked && areIn(field) && field.getDocument().getLength() > 0;
  }

  /** "Show the password" often swaps in a plain field that has the password field's document. */
  private static boolean isTwin(JTextField field) {
    return field.getDocument() instanceof AbstractDocument document
        && Arrays.stream(document.getDocumentListeners())
            .filter(listener -> listener.getClass().getName().equals(FIELD_LISTENER))
            .count() > 1
        && hasPasswordFieldOn(document, Windows.of(field));
  }

  private static boolean hasPasswordFieldOn(Document document, Component within) {
    if (within instanceof JPasswordField field) {
      return field.getDocument() == document;
    }
    return within instanceof Container container
        && Arrays.stream(container.getComponents()).anyMatch(child -> hasPasswordFieldOn(document, child));
  }
}
