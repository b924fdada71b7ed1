import type { ExtensionModel, IdeModel, PluginModel, PointModel, ServiceModel } from "../explorer/plugin";
import { extensionOf, serviceOf } from "../intellij/plugin";
import type {
  ReportedExtension,
  ReportedPlugin,
  ReportedPoint,
  ReportedService,
  StructureReport,
} from "./report";

const CORE_ID = "com.intellij";
/** The IDE makes up an id for each group of actions that has none. */
export const MADE_UP_ID = /^<anonymous-group-\d+>$/;

/** The probe's report, in the shape that the reader of installs gives. */
export function modelOf(report: StructureReport): IdeModel {
  const pointNames = new Set(report.areas.flatMap(({ points }) => points.map(({ name }) => name)));
  const plugins = new Map(report.plugins.map((plugin) => [plugin.id, pluginOf(plugin, pointNames)]));
  const ownerless = catchAll(report);
  // A compiler's own plugin is in the platform's jar, whose topics are not that plugin's.
  for (const plugin of plugins.values()) if (plugin.path === ownerless.path) plugin.path = undefined;
  const owner = (id = ""): PluginModel => plugins.get(id) ?? ownerless;
  const implied_points: PointModel[] = [];

  const merged = new Merged();
  for (const { area, project, points, light_services } of report.areas) {
    const add = merged.adder(area, project);
    for (const point of points) {
      add(plugins.get(point.plugin_id ?? "")?.points ?? implied_points, pointOf(point, area));
      for (const extension of point.extensions) {
        const { id, extensions } = owner(extension.plugin_id);
        add(extensions, extensionAt(point, extension), id);
      }
    }
    for (const service of light_services)
      add((owner(service.plugin_id ?? CORE_ID).light_services ??= []), lightService(service.class, area));
  }
  const ownedActions = new Set(report.plugins.flatMap(({ actions }) => actions ?? []));
  // Without the plugins' own lists, every action would seem to have no owner.
  if (report.plugins.every(({ actions }) => actions))
    ownerless.actions = report.actions?.filter((id) => !ownedActions.has(id) && !MADE_UP_ID.test(id));

  const isUsed = ownerless.id === CORE_ID || ownerless.extensions.length > 0 || ownerless.actions?.length;
  return {
    plugins: [...plugins.values(), ...(isUsed ? [ownerless] : [])],
    implied_points,
    warnings: report.gaps.map(({ part, reason }) => `${part} could not be read. ${reason}`),
  };
}

/** Each open project repeats the same rows. One row stands for all of them, and names the projects. */
class Merged {
  readonly #rows = new Map<string, { projects?: string[] }>();

  adder(area: string, project: string | undefined) {
    const uses = new Map<string, number>();
    return <Row extends { projects?: string[] }>(list: Row[], row: Row, owner = ""): void => {
      if (project === undefined) return void list.push(row);
      const content = JSON.stringify([area, owner, row]);
      // One project may have two rows that are alike.
      const use = (uses.get(content) ?? 0) + 1;
      uses.set(content, use);
      const first = this.#rows.get(`${use} ${content}`) ?? row;
      if (first === row) list.push(row);
      this.#rows.set(`${use} ${content}`, first);
      first.projects = [...(first.projects ?? []), project];
    };
  }
}

function pluginOf(reported: ReportedPlugin, pointNames: Set<string>): PluginModel {
  const { error, loaded_files: _, dependencies, services, actions, ...identity } = reported;
  const asExtensions = services?.map(serviceExtension);
  const reason = error
    ? `The IDE did not load it: ${error}`
    : "The IDE did not load it, and gives no reason.";
  return {
    ...identity,
    name: reported.name ?? reported.id,
    dependencies: dependencies.map((dependency) => ({ ...dependency, kind: "plugin" })),
    points: [],
    // A descriptor writes its services as extensions, though the IDE files them apart.
    extensions: (asExtensions ?? []).filter(({ extension_point_name }) =>
      pointNames.has(extension_point_name),
    ),
    services: asExtensions?.flatMap(serviceOf),
    actions: actions?.filter((id) => !MADE_UP_ID.test(id)),
    warnings: reported.state === "failed" ? [reason] : [],
  };
}

/** Holds what code has registered without naming a plugin. In a compiler that is the platform itself. */
function catchAll({ plugins, platform_jar }: StructureReport): PluginModel {
  const identity = plugins.some(({ id }) => id === CORE_ID)
    ? { id: "no-plugin", name: "Registered by no plugin" }
    : { id: CORE_ID, name: "IntelliJ core", path: platform_jar };
  return {
    ...identity,
    is_bundled: true,
    state: "active",
    dependencies: [],
    points: [],
    extensions: [],
    warnings: [],
  };
}

function pointOf(point: ReportedPoint, area: PointModel["area"]): PointModel {
  const { name, is_dynamic, is_bean } = point;
  return {
    name,
    kind: is_bean ? "BEAN_CLASS" : "INTERFACE",
    interface_or_bean_class: point.class,
    is_dynamic,
    area,
  };
}

function extensionAt(point: ReportedPoint, extension: ReportedExtension): ExtensionModel {
  if (extension.in_code)
    return { ...extensionOf(point.name, {}), effective_class: extension.class, registered_in_code: true };
  const implementation = point.is_bean ? undefined : extension.class;
  return extensionOf(point.name, given(extension.attributes ?? { implementation, id: extension.id }));
}

function serviceExtension({ area, attributes, client, preload }: ReportedService): ExtensionModel {
  // The IDE has these as constants, such as NOT_HEADLESS for notHeadless.
  const written = (constant?: string): string | undefined =>
    constant?.toLowerCase().replaceAll(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  const modes = { client: written(client), preload: preload === "FALSE" ? undefined : written(preload) };
  return extensionOf(`com.intellij.${area}Service`, given({ ...attributes, ...modes }));
}

function lightService(implementation_class: string, area: ServiceModel["area"]): ServiceModel {
  return {
    implementation_class,
    area,
    preload: "FALSE",
    overrides: false,
    source: "registry",
    is_light: true,
  };
}

function given(attributes: Record<string, string | undefined>): Record<string, string> {
  const entries = Object.entries(attributes);
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value.trim()]])),
  );
}
