package porthole.probe.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import javax.swing.JComboBox;
import javax.swing.JList;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import javax.swing.JTree;
import javax.swing.ListCellRenderer;
import javax.swing.ListSelectionModel;
import javax.swing.plaf.basic.ComboPopup;
import porthole.probe.intellij.IntelliJ;

/** Swing's lists, tabs and combo boxes, and which widget a component is. */
final class Widgets {
  private Widgets() {}

  /** Null if the component has no items. */
  static Widget of(Component component, Optional<IntelliJ> ide) {
    if (component instanceof JTree tree) {
      return new TreeWidget(tree, ide);
    } else if (component instanceof JList<?> list) {
      return new Rows<>(list, ide);
    } else if (component instanceof JTable table) {
      return new TableWidget(table, ide);
    } else if (component instanceof JTabbedPane tabs) {
      return new Tabs(tabs, ide);
    }
    return component instanceof JComboBox<?> box ? new Choices(box, ide) : null;
  }

  /** The index -1 stands for the box itself, which shows the selected value. */
  @SuppressWarnings("unchecked")
  static String choiceText(JComboBox<?> box, Object value, int index, Optional<IntelliJ> ide) {
    if (Passwords.areIn(box)) {
      return Passwords.HIDDEN;
    }
    ListCellRenderer<Object> renderer = (ListCellRenderer<Object>) box.getRenderer();
    return rendered(value, ide, () -> {
      Object child = box.getUI().getAccessibleChild(box, 0);
      JList<?> list = child instanceof ComboPopup popup ? popup.getList() : new JList<>();
      return renderer.getListCellRendererComponent(list, value, index, false, false);
    });
  }

  /** The value's own text stands in where the renderer throws, or paints its text by itself. */
  static String rendered(Object value, Optional<IntelliJ> ide, Callable<Component> render) {
    String drawn = Guarded.orNull(() -> Texts.drawnBy(render.call(), ide));
    return drawn != null || value == null ? drawn : Texts.plain(Guarded.orNull(value::toString));
  }

  static IntStream selectionOf(ListSelectionModel model) {
    return model.isSelectionEmpty()
        ? IntStream.empty()
        : IntStream.rangeClosed(model.getMinSelectionIndex(), model.getMaxSelectionIndex())
            .filter(model::isSelectedIndex);
  }

  private record Rows<E>(JList<E> list, Optional<IntelliJ> ide) implements Widget {
    @Override
    public String type() {
      return "list";
    }

    @Override
    public int count() {
      return list.getModel().getSize();
    }

    @Override
    public String text(int index) {
      E value = list.getModel().getElementAt(index);
      return rendered(value, ide,
          () -> list.getCellRenderer().getListCellRendererComponent(list, value, index, false, false));
    }

    @Override
    public boolean isSelected(int index) {
      return list.isSelectedIndex(index);
    }

    @Override
    public IntStream selection() {
      return selectionOf(list.getSelectionModel());
    }

    @Override
    public void select(int index) {
      list.ensureIndexIsVisible(index);
      list.setSelectedIndex(index);
    }

    @Override
    public Rectangle bounds(int index) {
      return list.getCellBounds(index, index);
    }
  }

  private record Tabs(JTabbedPane tabs, Optional<IntelliJ> ide) implements Widget {
    @Override
    public String type() {
      return "tabbedPane";
    }

    @Override
    public int count() {
      return tabs.getTabCount();
    }

    @Override
    public String text(int index) {
      return rendered(tabs.getTitleAt(index), ide, () -> tabs.getTabComponentAt(index));
    }

    @Override
    public boolean isSelected(int index) {
      return tabs.getSelectedIndex() == index;
    }

    @Override
    public IntStream selection() {
      return IntStream.of(tabs.getSelectedIndex());
    }

    @Override
    public void select(int index) {
      tabs.setSelectedIndex(index);
    }

    @Override
    public Rectangle bounds(int index) {
      return tabs.getBoundsAt(index);
    }

    @Override
    public boolean isEnabled(int index) {
      return tabs.isEnabledAt(index);
    }
  }

  private record Choices(JComboBox<?> box, Optional<IntelliJ> ide) implements Widget {
    @Override
    public String type() {
      return "comboBox";
    }

    @Override
    public int count() {
      return box.getItemCount();
    }

    @Override
    public String text(int index) {
      return choiceText(box, box.getItemAt(index), index, ide);
    }

    @Override
    public boolean isSelected(int index) {
      return box.getSelectedItem() != null && box.getSelectedItem().equals(box.getItemAt(index));
    }

    @Override
    public IntStream selection() {
      return IntStream.of(box.getSelectedIndex());
    }

    @Override
    public void select(int index) {
      box.setSelectedIndex(index);
    }

    @Override
    public Rectangle bounds(int index) {
      return null;
    }
  }
}
