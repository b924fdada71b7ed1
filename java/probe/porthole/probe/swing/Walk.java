package porthole.probe.swing;

import java.awt.Component;
import java.awt.Container;
import java.awt.Dialog;
import java.awt.Frame;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;
import javax.accessibility.AccessibleContext;
import javax.accessibility.AccessibleRole;
import javax.swing.CellRendererPane;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;
import porthole.probe.intellij.IntelliJ;

/** One reading of components. The UI thread only collects facts: ids and JSON are made off it. */
final class Walk {
  private final Host host;
  private final Ids ids;
  private final Windows windows;
  private final Internals internals;
  private final Optional<IntelliJ> ide;
  private final List<Node> nodes = new ArrayList<>();
  private final Queue<Family> waiting = new ArrayDeque<>();

  private record Node(
      Component component,
      Rectangle bounds,
      AccessibleRole role,
      Map<String, Object> facts,
      List<Component> children) {}

  /** Children that are yet to be read. Roots have no parent's bounds. */
  private record Family(Iterator<Component> members, Rectangle parentBounds, int depth) {}

  Walk(Host host, Ids ids, Windows windows, Internals internals) {
    this.host = host;
    this.ids = ids;
    this.windows = windows;
    this.internals = internals;
    ide = host.intelliJ();
  }

  /** Breadth first. */
  Map<String, Object> tree(Params query) throws Exception {
    List<Component> roots = host.ui().call(() -> rootsOf(query));
    return read(roots, query);
  }

  /** The deepest component at a point, then its ancestors up to its window. */
  Object lineageAt(Params point) throws Exception {
    List<Component> lineage = new ArrayList<>();
    host.ui().call(() -> {
      Component current = windows.componentAt(new Point(point.integer("x"), point.integer("y")));
      for (; current != null; current = current instanceof Window ? null : current.getParent()) {
        lineage.add(current);
      }
      return null;
    });
    return read(lineage, new Params(Map.of("max_depth", 0, "max_nodes", lineage.size())));
  }

  private Map<String, Object> read(List<Component> roots, Params query) throws Exception {
    int maxDepth = query.integer("max_depth");
    int maxNodes = query.integer("max_nodes");
    waiting.add(new Family(roots.iterator(), null, 0));
    Slices.run(host.ui(), () -> {
      Family family = waiting.peek();
      if (family == null || family.depth() > maxDepth) {
        return false;
      }
      if (!family.members().hasNext()) {
        return waiting.remove(family);
      }
      return nodes.size() < maxNodes && visit(family.members().next(), family, query);
    });

    Map<String, Object> classes = new HashMap<>();
    for (Node node : nodes) {
      classes.computeIfAbsent(node.component().getClass().getName(), name -> classOf(node));
    }
    return Json.object(
        "nodes", nodes.stream().map(this::json).toList(),
        "classes", classes,
        "root_ids", roots.stream().map(ids::of).toList(),
        "truncated", !waiting.isEmpty());
  }

  private boolean visit(Component component, Family family, Params query) {
    Rectangle bounds = Guarded.or(new Rectangle(), () -> boundsOf(component, family.parentBounds()));
    AccessibleContext accessible = Guarded.orNull(component::getAccessibleContext);
    String name = accessible == null ? null : Guarded.orNull(accessible::getAccessibleName);
    Object properties = query.bool("include_properties") ? Properties.clientOf(component, internals) : null;
    Map<String, Object> facts =
        Json.object(
            "name", Texts.plain(Guarded.orNull(component::getName)),
            "accessible_name", Texts.plain(name),
            "visible", Guarded.or(false, component::isShowing),
            "enabled", Guarded.or(false, component::isEnabled),
            "text", Texts.of(component, ide),
            "tool_tip_text", Texts.toolTipOf(component),
            "action_id", ide.map(one -> one.actionId(component)).orElse(null),
            "properties", properties);
    AccessibleRole role = accessible == null ? null : Guarded.orNull(accessible::getAccessibleRole);
    List<Component> children =
        Guarded.or(List.of(), () -> childrenOf(component, query.bool("include_invisible")));
    nodes.add(new Node(component, bounds, role, facts, children));
    if (!children.isEmpty()) {
      waiting.add(new Family(children.iterator(), bounds, family.depth() + 1));
    }
    return true;
  }

  private static Rectangle boundsOf(Component component, Rectangle parent) {
    if (parent == null) {
      return Windows.boundsOf(component);
    }
    Rectangle own = component.getBounds();
    return new Rectangle(parent.x + own.x, parent.y + own.y, own.width, own.height);
  }

  /** A renderer pane holds the stamps that cells are painted with, which are no part of the UI. */
  private static List<Component> childrenOf(Component parent, boolean includeInvisible) {
    if (!(parent instanceof Container container) || parent instanceof CellRendererPane) {
      return List.of();
    }
    List<Component> children = new ArrayList<>();
    for (Component child : container.getComponents()) {
      if (includeInvisible || Guarded.or(true, child::isVisible)) {
        children.add(child);
      }
    }
    return children;
  }

  private List<Component> rootsOf(Params query) {
    if (query.has("root_id")) {
      return List.of(ids.get(query.string("root_id")));
    }
    Stream<? extends Component> roots =
        query.has("tool_window")
            ? toolWindow(query.string("tool_window")).stream()
            : Arrays.stream(Window.getWindows());
    String kind = query.string("window_kind");
    return roots
        .filter(root -> kind == null
            || (kind.equals("frame") ? root instanceof Frame : root instanceof Dialog))
        .filter(query.bool("include_invisible") ? Component::isDisplayable : Component::isShowing)
        .map(Component.class::cast)
        .toList();
  }

  private List<Component> toolWindow(String id) {
    List<String> known = ide.map(IntelliJ::toolWindowIds).orElse(List.of());
    if (known.contains(id)) {
      return ide.orElseThrow().toolWindow(id);
    }
    String fix =
        known.isEmpty()
            ? "Only an IntelliJ-based IDE with an open project has any."
            : "There are: " + String.join(", ", known) + ".";
    throw new Refusal(
        Refusal.Code.NOT_FOUND, "There is no tool window with the id \"%s\". %s".formatted(id, fix));
  }

  private Object json(Node node) {
    Map<String, Object> json = node.facts();
    json.putAll(
        Json.object(
            "id", ids.of(node.component()),
            "class", node.component().getClass().getName(),
            "accessible_role", Properties.nameOf(node.role()),
            "bounds", Windows.json(node.bounds()),
            "children", node.children().stream().map(ids::of).toList()));
    return json;
  }

  /** By their binary names, since asking for a simple name can load the enclosing class. */
  private Object classOf(Node node) {
    Class<?> own = node.component().getClass();
    Stream<Class<?>> hierarchy = Stream.iterate(own, type -> type != Object.class, Class::getSuperclass);
    return Json.object("hierarchy", hierarchy.map(Class::getName).toList(), "plugin_id", host.ownerOf(own));
  }
}
