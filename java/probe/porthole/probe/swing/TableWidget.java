package porthole.probe.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.swing.DefaultCellEditor;
import javax.swing.JCheckBox;
import javax.swing.JTable;
import porthole.probe.intellij.IntelliJ;

/** A table, whose items are its rows as they are sorted and filtered. */
record TableWidget(JTable table, Optional<IntelliJ> ide) implements Widget {
  private static final int MAX_COLUMNS = 100;

  @Override
  public String type() {
    return "table";
  }

  @Override
  public int count() {
    return table.getRowCount();
  }

  @Override
  public String text(int row) {
    return Texts.cut(
        IntStream.range(0, Math.min(table.getColumnCount(), MAX_COLUMNS))
            .mapToObj(column -> Guarded.or("", () -> cellText(row, column)))
            .collect(Collectors.joining(" | ")));
  }

  @Override
  public boolean isSelected(int row) {
    return table.isRowSelected(row);
  }

  @Override
  public IntStream selection() {
    return Widgets.selectionOf(table.getSelectionModel());
  }

  @Override
  public void select(int row) {
    table.changeSelection(row, 0, false, false);
  }

  @Override
  public Rectangle bounds(int row) {
    return table.getCellRect(row, 0, true);
  }

  /** Never the model's value, which may be a password that the renderer masks. */
  private String cellText(int row, int column) {
    if (table.getCellEditor(row, column) instanceof DefaultCellEditor editor
        && Passwords.areIn(editor.getComponent())) {
      return Passwords.HIDDEN;
    }
    Component renderer = table.prepareRenderer(table.getCellRenderer(row, column), row, column);
    String drawn = Texts.drawnBy(renderer, ide);
    return drawn == null && renderer instanceof JCheckBox box ? String.valueOf(box.isSelected()) : drawn;
  }
}
