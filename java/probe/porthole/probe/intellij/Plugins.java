package porthole.probe.intellij;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import porthole.probe.Json;
import porthole.probe.intellij.Gaps.Part;

/** The IDE's plugins, with what their loaded descriptors declare. It serves one report. */
final class Plugins {
  private final IntelliJ ide;
  private final Reflection names;
  private final Gaps gaps;
  /** The main descriptors, by plugin id. */
  private final Map<String, Object> known = new LinkedHashMap<>();
  /** The main descriptor, the content modules and the optional parts that loaded, by plugin id. */
  private final Map<String, List<Object>> loaded = new LinkedHashMap<>();
  private final boolean hasManager;

  Plugins(IntelliJ ide, Gaps gaps) {
    this.ide = ide;
    this.gaps = gaps;
    names = ide.names();
    hasManager = gaps.attempt(Part.PLUGINS, false, this::readPluginSet);
  }

  List<Object> loadedDescriptors() {
    return loaded.values().stream().flatMap(List::stream).toList();
  }

  /** The id of a descriptor's plugin. A compiler's plugins are known only through their extensions. */
  String note(Object descriptor) {
    String id = ide.idOf(descriptor);
    if (id != null && names.fits(Name.DESCRIPTOR, descriptor)) {
      known.putIfAbsent(id, descriptor);
    }
    return id;
  }

  List<Object> report() {
    return known.keySet().stream()
        .map(id -> gaps.<Object>attempt(Part.PLUGINS, null, () -> describe(id)))
        .filter(Objects::nonNull)
        .toList();
  }

  private boolean readPluginSet() {
    Object set = ide.pluginSet();
    if (set == null) {
      return false;
    }
    names.list(Name.ALL_PLUGINS, set).forEach(this::note);
    names.list(Name.LOADED_MODULES, set).forEach(this::addLoaded);
    return true;
  }

  private void addLoaded(Object descriptor) {
    loaded.computeIfAbsent(ide.idOf(descriptor), id -> new ArrayList<>()).add(descriptor);
    List<Object> parts = gaps.attempt(Part.DEPENDENCIES, List.of(), () ->
        names.list(Name.DEPENDS, descriptor).stream()
            .map(dependency -> names.get(Name.DEPENDS_DESCRIPTOR, dependency))
            .filter(part -> part != null && names.get(Name.PLUGIN_LOADER, part) != null)
            .toList());
    parts.forEach(this::addLoaded);
  }

  /** The description is left out, since the IDE would load a resource bundle to translate it. */
  private Object describe(String id) {
    Object main = known.get(id);
    Object pluginId = names.get(Name.PLUGIN_ID, main);
    List<Object> parts = loaded.getOrDefault(id, List.of());
    boolean isLoaded = !hasManager || !parts.isEmpty();
    return Json.object(
        "id", id,
        "name", names.text(Name.PLUGIN_NAME, main),
        "version", names.text(Name.PLUGIN_VERSION, main),
        "vendor", names.text(Name.PLUGIN_VENDOR, main),
        "path", names.text(Name.PLUGIN_PATH, main),
        "is_bundled", names.is(Name.PLUGIN_IS_BUNDLED, main),
        "since_build", names.text(Name.PLUGIN_SINCE, main),
        "until_build", names.text(Name.PLUGIN_UNTIL, main),
        "state", isLoaded ? "active" : names.is(Name.IS_DISABLED, null, pluginId) ? "disabled" : "failed",
        "error", isLoaded ? null : gaps.attempt(Part.LOADING_ERRORS, null, () -> error(pluginId)),
        "loaded_files", gaps.attempt(Part.DEPENDENCIES, null, () -> files(parts)),
        "aliases", gaps.attempt(Part.DEPENDENCIES, null, () -> aliases(main, parts)),
        "dependencies", gaps.attempt(Part.DEPENDENCIES, null, () -> dependencies(main)),
        "services", gaps.attempt(Part.SERVICES, null, () -> services(parts)),
        "listeners", gaps.attempt(Part.LISTENERS, null, () -> listeners(parts)),
        "actions", gaps.attempt(Part.ACTIONS, null, () -> actions(pluginId)));
  }

  private String error(Object pluginId) {
    Object error = names.getFromSingleton(Name.LOADING_ERROR, pluginId);
    return error == null ? null : names.text(Name.LOADING_ERROR_TEXT, error);
  }

  private List<String> files(List<Object> parts) {
    Stream<String> files = parts.stream().map(part -> names.text(Name.DESCRIPTOR_FILE, part));
    return files.filter(Objects::nonNull).toList();
  }

  private List<String> aliases(Object main, List<Object> parts) {
    Stream<Object> all = parts.isEmpty() ? Stream.of(main) : parts.stream();
    return all.flatMap(part -> names.list(Name.ALIASES, part).stream()).map(ide::idText).toList();
  }

  private List<Object> dependencies(Object main) {
    List<Object> rows = new ArrayList<>();
    for (Object dependency : names.list(Name.DEPENDS, main)) {
      String id = ide.idText(names.get(Name.DEPENDS_ID, dependency));
      rows.add(Json.object("plugin_id", id, "optional", names.is(Name.DEPENDS_IS_OPTIONAL, dependency)));
    }
    for (Object reference : names.list(Name.DEPENDENCIES_PLUGINS, names.get(Name.DEPENDENCIES, main))) {
      boolean isWrapped = names.fits(Name.REFERENCED_ID, reference);
      Object id = isWrapped ? names.get(Name.REFERENCED_ID, reference) : reference;
      rows.add(Json.object("plugin_id", ide.idText(id), "optional", false));
    }
    return rows;
  }

  /** Each has its attributes under the names that a descriptor gives them. */
  private List<Object> services(List<Object> parts) {
    return declared(parts, Name.PART_SERVICES, Name.SERVICE_OS, (area, service) -> Json.object(
        "area", area,
        "attributes", Json.object(
            "serviceInterface", names.text(Name.SERVICE_INTERFACE, service),
            "serviceImplementation", names.text(Name.SERVICE_CLASS, service),
            "testServiceImplementation", names.text(Name.SERVICE_TEST_CLASS, service),
            "headlessImplementation", names.text(Name.SERVICE_HEADLESS_CLASS, service),
            "configurationSchemaKey", names.text(Name.SERVICE_SCHEMA_KEY, service),
            "overrides", names.is(Name.SERVICE_OVERRIDES, service) ? "true" : null,
            "os", names.text(Name.SERVICE_OS, service)),
        "client", names.text(Name.SERVICE_CLIENT, service),
        "preload", names.text(Name.SERVICE_PRELOAD, service)));
  }

  private List<Object> listeners(List<Object> parts) {
    return declared(parts, Name.PART_LISTENERS, Name.LISTENER_OS, (area, listener) -> Json.object(
        "area", area,
        "topic_class", names.text(Name.LISTENER_TOPIC, listener),
        "listener_class", names.text(Name.LISTENER_CLASS, listener),
        "active_in_test_mode", names.is(Name.LISTENER_IN_TESTS, listener),
        "active_in_headless_mode", names.is(Name.LISTENER_IN_HEADLESS, listener),
        "os", names.text(Name.LISTENER_OS, listener)));
  }

  private List<Object> declared(
      List<Object> parts, Name list, Name os, BiFunction<String, Object, Object> row) {
    List<Object> rows = new ArrayList<>();
    for (Object part : parts) {
      for (Area area : Area.values()) {
        for (Object declaration : names.list(list, names.get(area.declarations(), part))) {
          if (ide.suits(names.get(os, declaration))) {
            rows.add(row.apply(area.toString(), declaration));
          }
        }
      }
    }
    return rows;
  }

  /** Null until the IDE has created its action manager. */
  private List<Object> actions(Object pluginId) {
    Object manager = ide.actions();
    return manager == null ? null : names.list(Name.PLUGIN_ACTIONS, manager, pluginId);
  }
}
