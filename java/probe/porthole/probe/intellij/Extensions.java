package porthole.probe.intellij;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import porthole.probe.Json;
import porthole.probe.intellij.Gaps.Part;

/**
 * A point's extensions, from its adapters, so that none is created. Attributes come only from descriptors'
 * XML, since the fields of an instance may hold secrets.
 */
final class Extensions {
  private final IntelliJ ide;
  private final Reflection names;
  private final Plugins plugins;
  private final Gaps gaps;
  private final Declarations declarations;

  Extensions(IntelliJ ide, Plugins plugins, Gaps gaps) {
    this.ide = ide;
    this.plugins = plugins;
    this.gaps = gaps;
    names = ide.names();
    declarations = new Declarations(ide);
  }

  /** An extension whose constructor said that it does not apply has a bare Object as its instance. */
  static boolean hasDeclined(Object adapter, Reflection names) {
    Object instance = Declarations.instanceOf(adapter, names);
    return instance != null && instance.getClass() == Object.class;
  }

  List<Object> registeredAt(Object point) {
    List<Object> adapters = names.list(Name.POINT_ADAPTERS, point);
    adapters.removeIf(adapter -> hasDeclined(adapter, names));
    Map<Object, Object> elements =
        gaps.attempt(Part.ATTRIBUTES, Map.of(), () -> declarations.elementsOf(adapters, point));
    List<Object> rows = new ArrayList<>();
    for (Object adapter : adapters) {
      String pluginId = plugins.note(names.get(Name.ADAPTER_PLUGIN, adapter));
      String className = names.text(Name.ADAPTER_CLASS, adapter);
      if (names.fits(Name.CODE_ADAPTER_INSTANCE, adapter)) {
        // Most such calls name no plugin, and IntelliJ then credits the one that declares the point.
        ClassLoader loader = names.get(Name.CODE_ADAPTER_INSTANCE, adapter).getClass().getClassLoader();
        String author = Optional.ofNullable(ide.pluginIdOf(loader)).orElse(pluginId);
        rows.add(Json.object("plugin_id", author, "class", className, "in_code", true));
      } else {
        rows.add(row(pluginId, className, names.text(Name.ADAPTER_ID, adapter), elements.get(adapter)));
      }
    }
    return rows;
  }

  List<Object> declaredFor(String pointName) {
    List<Object> rows = new ArrayList<>();
    for (Object descriptor : plugins.loadedDescriptors()) {
      for (Object declaration : declarations.in(descriptor, pointName)) {
        String className = names.text(Name.DECLARATION_CLASS, declaration);
        Object element = names.get(Name.DECLARATION_ELEMENT, declaration);
        rows.add(row(ide.idOf(descriptor), className, names.text(Name.DECLARATION_ID, declaration), element));
      }
    }
    return rows;
  }

  private Object row(String pluginId, String className, String id, Object element) {
    Object attributes = gaps.attempt(Part.ATTRIBUTES, null, () -> declarations.attributesOf(element));
    return Json.object("plugin_id", pluginId, "class", className, "id", id, "attributes", attributes);
  }
}
