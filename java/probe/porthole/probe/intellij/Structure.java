package porthole.probe.intellij;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import porthole.probe.Check;
import porthole.probe.Feature;
import porthole.probe.Handler;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.intellij.Gaps.Part;

/** What an IntelliJ platform has loaded. It reads on the caller's thread, and leaves nothing in the IDE. */
public final class Structure implements Feature {
  private final Host host;

  public Structure(Host host) {
    this.host = host;
  }

  @Override
  public Map<String, Handler> methods() {
    return Map.of(
        "intellij.fingerprint", params -> host.intelliJ().map(Structure::fingerprint).orElse("none"),
        "intellij.structure", params -> host.intelliJ().map(ide -> report(ide, new Gaps())).orElse(null));
  }

  @Override
  public boolean needsWholeIde() {
    return true;
  }

  @Override
  public List<Check> checks() {
    Optional<IntelliJ> found = host.intelliJ();
    if (found.isEmpty()) {
      return List.of();
    }
    Gaps gaps = new Gaps();
    report(found.get(), gaps);
    return Stream.of(Part.values()).map(gaps::checkOf).toList();
  }

  private static Map<String, Object> report(IntelliJ ide, Gaps gaps) {
    Plugins plugins = new Plugins(ide, gaps);
    Points points = new Points(ide, plugins, gaps);
    List<Object> projects = gaps.attempt(Part.PROJECTS, List.of(), ide::projects);
    List<Object> areas = new ArrayList<>();
    areas.add(live(ide, Area.APPLICATION, ide.application(), points, gaps));
    projects.forEach(project -> areas.add(live(ide, Area.PROJECT, project, points, gaps)));
    // A project may have thousands of modules, and at its welcome screen it has no project.
    for (Area area : projects.isEmpty() ? List.of(Area.PROJECT, Area.MODULE) : List.of(Area.MODULE)) {
      Object declared = gaps.attempt(Part.POINTS, List.of(), () -> points.declaredFor(area));
      areas.add(Json.object("area", area.toString(), "points", declared));
    }
    return Json.object(
        "areas", areas,
        "plugins", plugins.report(),
        "actions", gaps.attempt(Part.ACTIONS, null, () -> actionIds(ide)),
        "mcp_server", gaps.attempt(Part.MCP_SERVER, null, () -> new Services(ide).mcpServer()),
        "platform_jar", Objects.toString(ide.platformJar(), null),
        "gaps", gaps.reasons().entrySet().stream()
            .map(gap -> Json.object("part", gap.getKey().title(), "reason", gap.getValue()))
            .toList());
  }

  private static Object live(IntelliJ ide, Area area, Object container, Points points, Gaps gaps) {
    Supplier<String> name = () -> ide.names().text(Name.PROJECT_NAME, container);
    return Json.object(
        "area", area.toString(),
        "project", area == Area.PROJECT ? gaps.attempt(Part.PROJECTS, null, name) : null,
        "points", gaps.attempt(Part.POINTS, List.of(), () -> points.registeredIn(container)),
        "light_services", gaps.attempt(Part.LIGHT_SERVICES, null, () -> new Services(ide).light(container)));
  }

  private static List<Object> actionIds(IntelliJ ide) {
    Object manager = ide.actions();
    return manager == null ? null : ide.names().list(Name.ACTION_IDS, manager, "");
  }

  /** Changes when the report would. It goes by the identities of objects, and so costs far less. */
  private static String fingerprint(IntelliJ ide) {
    Gaps ignored = new Gaps();
    Services services = new Services(ide);
    List<Object> containers = new ArrayList<>(List.of(ide.application()));
    containers.addAll(ignored.attempt(Part.PROJECTS, List.of(), ide::projects));
    List<Object> marks = new ArrayList<>();
    marks.add(System.identityHashCode(ignored.attempt(Part.PLUGINS, null, ide::pluginSet)));
    marks.add(Objects.hashCode(ignored.attempt(Part.ACTIONS, null, () -> actionIds(ide))));
    marks.add(Objects.hashCode(ignored.attempt(Part.MCP_SERVER, null, services::mcpServer)));
    for (Object container : containers) {
      marks.add(System.identityHashCode(container));
      marks.add(ignored.attempt(Part.POINTS, 0L, () -> sumOfPoints(container, ide.names())));
      marks.add(ignored.attempt(Part.LIGHT_SERVICES, 0, () -> services.light(container).size()));
    }
    return marks.toString();
  }

  /** A sum, since the IDE sorts a point's adapters when it first uses them. */
  private static long sumOfPoints(Object container, Reflection names) {
    long sum = 0;
    for (Object point : Points.of(container, names)) {
      sum += System.identityHashCode(point);
      for (Object adapter : names.list(Name.POINT_ADAPTERS, point)) {
        sum += Extensions.hasDeclined(adapter, names) ? 0 : System.identityHashCode(adapter);
      }
    }
    return sum;
  }
}
