package porthole.probe.intellij;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import porthole.probe.Json;
import porthole.probe.intellij.Gaps.Part;

/** Extension points with their extensions. It serves one report. */
final class Points {
  private final Reflection names;
  private final Plugins plugins;
  private final Extensions extensions;
  private final Gaps gaps;

  Points(IntelliJ ide, Plugins plugins, Gaps gaps) {
    this.plugins = plugins;
    this.gaps = gaps;
    names = ide.names();
    extensions = new Extensions(ide, plugins, gaps);
  }

  static List<Object> of(Object container, Reflection names) {
    Object area = names.get(Name.EXTENSION_AREA, container);
    return Reflection.copyOf(((Map<?, ?>) names.get(Name.AREA_POINTS, area)).values());
  }

  /** The points that the application or a project has now. */
  List<Object> registeredIn(Object container) {
    List<Object> rows = new ArrayList<>();
    for (Object point : of(container, names)) {
      rows.add(Json.object(
          "name", names.text(Name.POINT_NAME, point),
          "class", names.text(Name.POINT_CLASS, point),
          "is_bean", names.type(Name.BEAN_POINT).isInstance(point),
          "is_dynamic", names.is(Name.POINT_IS_DYNAMIC, point),
          "plugin_id", plugins.note(names.get(Name.POINT_PLUGIN, point)),
          "extensions", gaps.attempt(Part.EXTENSIONS, List.of(), () -> extensions.registeredAt(point))));
    }
    return rows;
  }

  /** The points that the loaded descriptors would give to a new project or module. */
  List<Object> declaredFor(Area area) {
    List<Object> rows = new ArrayList<>();
    for (Object descriptor : plugins.loadedDescriptors()) {
      for (Object point : names.list(Name.PART_POINTS, names.get(area.declarations(), descriptor))) {
        String name = names.text(Name.DECLARED_POINT_NAME, point, descriptor);
        rows.add(Json.object(
            "name", name,
            "class", names.text(Name.DECLARED_POINT_CLASS, point),
            "is_bean", names.is(Name.DECLARED_POINT_IS_BEAN, point),
            "is_dynamic", names.is(Name.DECLARED_POINT_IS_DYNAMIC, point),
            "plugin_id", plugins.note(descriptor),
            "extensions", gaps.attempt(Part.EXTENSIONS, List.of(), () -> extensions.declaredFor(name))));
      }
    }
    return rows;
  }
}
