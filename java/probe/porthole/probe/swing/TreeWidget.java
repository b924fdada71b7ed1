package porthole.probe.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import javax.swing.JTree;
import javax.swing.tree.TreePath;
import porthole.probe.Json;
import porthole.probe.intellij.IntelliJ;

/** A tree, whose items are its rows. */
final class TreeWidget implements Widget {
  private final JTree tree;
  private final Optional<IntelliJ> ide;
  /** Every row's path repeats its ancestors. */
  private final Map<TreePath, String> texts = new HashMap<>();

  TreeWidget(JTree tree, Optional<IntelliJ> ide) {
    this.tree = tree;
    this.ide = ide;
  }

  @Override
  public String type() {
    return "tree";
  }

  @Override
  public int count() {
    return tree.getRowCount();
  }

  @Override
  public String text(int row) {
    return textOf(tree.getPathForRow(row));
  }

  @Override
  public boolean isSelected(int row) {
    return tree.isRowSelected(row);
  }

  @Override
  public IntStream selection() {
    int[] rows = tree.getSelectionRows();
    return rows == null ? IntStream.empty() : Arrays.stream(rows).sorted();
  }

  @Override
  public void select(int row) {
    tree.scrollRowToVisible(row);
    tree.setSelectionRow(row);
  }

  @Override
  public Rectangle bounds(int row) {
    return tree.getRowBounds(row);
  }

  @Override
  public List<String> path(int row) {
    List<String> path = new ArrayList<>();
    for (TreePath step = tree.getPathForRow(row); step != null; step = step.getParentPath()) {
      if (step.getParentPath() != null || tree.isRootVisible()) {
        path.add(0, textOf(step));
      }
    }
    return path;
  }

  @Override
  public Object root() {
    Object root = tree.getModel().getRoot();
    String text = Guarded.or("", () -> tree.convertValueToText(root, false, true, false, -1, false));
    return Json.object("text", Texts.cut(text), "visible", tree.isRootVisible());
  }

  @Override
  public boolean isLeaf(int row) {
    return tree.getModel().isLeaf(tree.getPathForRow(row).getLastPathComponent());
  }

  @Override
  public boolean isExpanded(int row) {
    return tree.isExpanded(row);
  }

  @Override
  public void expand(int row) {
    tree.expandRow(row);
  }

  private String textOf(TreePath path) {
    return texts.computeIfAbsent(path, unknown -> {
      Object node = path.getLastPathComponent();
      int row = tree.getRowForPath(path);
      Callable<Component> render = () -> tree.getCellRenderer()
          .getTreeCellRendererComponent(tree, node, false, isExpanded(row), isLeaf(row), row, false);
      return Objects.requireNonNullElse(Widgets.rendered(node, ide, render), "");
    });
  }
}
