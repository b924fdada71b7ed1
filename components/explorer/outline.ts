import type { PluginInfo, PointInfo } from "@/server/plugins/explorer/schemas";
import type { ToolOutputs } from "../api/client";
import type { Target } from "./place";

type RawOutline = ToolOutputs["arch_get_outline"];

export interface Extension {
  plugin: Plugin;
  point: string;
  /** Its place among its plugin's extensions. */
  index: number;
  className: string;
  name: string;
  /** Names it among its plugin's extensions of the point. Unlike `index`, it outlasts changes to the others. */
  key: string;
}

/** One plugin's need of another, however many of its descriptors state it. */
export interface Dependency {
  /** The plugin's id, or the name as written if there is no such plugin. */
  id: string;
  plugin?: Plugin;
  optional: boolean;
  isMissing: boolean;
}

export interface Plugin {
  info: RawOutline["plugins"][number];
  points: Point[];
  extensionsByPoint: Map<string, Extension[]>;
  dependencies: Dependency[];
  dependents: Dependency[];
}

export interface Point {
  name: string;
  /** Empty if it is extended but not declared. */
  declarations: PointInfo[];
  extensions: Extension[];
}

/** An IDE's outline, cross-referenced. Both maps are in the order of names. */
export interface Outline {
  plugins: Map<string, Plugin>;
  points: Map<string, Point>;
  counts: { plugins: number; points: number; extensions: number };
}

const { compare } = new Intl.Collator();

export function crossReference(raw: RawOutline): Outline {
  const names = new Set([...raw.points.map(({ name }) => name), ...raw.point_names]);
  const points = new Map<string, Point>(
    [...names].toSorted(compare).map((name) => [name, { name, declarations: [], extensions: [] }]),
  );
  const plugins = new Map<string, Plugin>();
  let extensionsCount = 0;
  for (const info of raw.plugins.toSorted((a, b) => compare(a.name, b.name))) {
    const plugin: Plugin = {
      info,
      points: [],
      extensionsByPoint: new Map(),
      dependencies: [],
      dependents: [],
    };
    plugins.set(info.id, plugin);
    addExtensions(plugin, raw.point_names, points);
    extensionsCount += info.extensions.length;
  }
  for (const declaration of raw.points) {
    const point = points.get(declaration.name);
    const declarer = plugins.get(declaration.declared_by_plugin_id ?? "");
    point?.declarations.push(declaration);
    if (point && declarer?.points.at(-1) !== point) declarer?.points.push(point);
  }
  for (const plugin of plugins.values()) addDependencies(plugin, plugins);
  const counts = { plugins: plugins.size, points: raw.points.length, extensions: extensionsCount };
  return { plugins, points, counts };
}

function addExtensions(plugin: Plugin, pointNames: string[], points: Map<string, Point>): void {
  const byPoint = new Map<string, Extension[]>();
  const uses = new Map<string, number>();
  plugin.info.extensions.forEach(([place, className, name], index) => {
    const point = pointNames[place] ?? "";
    const title = name || className;
    const use = (uses.get(`${place} ${title}`) ?? 0) + 1;
    uses.set(`${place} ${title}`, use);
    const key = title && use === 1 ? title : `${title}~${use}`;
    const extension = { plugin, point, index, className, name, key };
    points.get(point)?.extensions.push(extension);
    if (!byPoint.has(point)) byPoint.set(point, []);
    byPoint.get(point)?.push(extension);
  });
  plugin.extensionsByPoint = new Map([...byPoint].toSorted(([a], [b]) => compare(a, b)));
}

function addDependencies(plugin: Plugin, plugins: Map<string, Plugin>): void {
  const dependencies = new Map<string, Dependency>();
  for (const { plugin_id, resolved_plugin_id, optional, status } of plugin.info.relations) {
    const id = resolved_plugin_id ?? plugin_id;
    if (id === plugin.info.id || dependencies.get(id)?.optional === false) continue;
    dependencies.set(id, { id, plugin: plugins.get(id), optional, isMissing: status === "missing" });
  }
  plugin.dependencies = [...dependencies.values()].toSorted(
    (a, b) => Number(a.optional) - Number(b.optional) || Number(!a.plugin) - Number(!b.plugin),
  );
  for (const { plugin: other, optional } of plugin.dependencies) {
    other?.dependents.push({ id: plugin.info.id, plugin, optional, isMissing: false });
  }
}

export function targetOf({ plugin, point, key }: Extension): Target {
  return { plugin: plugin.info.id, point, extension: key };
}

export function findExtension(outline: Outline, { plugin, point, extension }: Target): Extension | undefined {
  const candidates = outline.plugins.get(plugin ?? "")?.extensionsByPoint.get(point ?? "");
  return candidates?.find(({ key }) => key === extension);
}

/** Its own id, or else its class without the package. */
export function titleOf({ name, className, key }: Extension): string {
  return name || className.slice(className.lastIndexOf(".") + 1) || `Unnamed ${key.slice(1)}`;
}

/** A plugin's state in words. */
export function stateOf({ state, activation }: PluginInfo): string {
  if (!activation) return state === "declared" ? "enabled" : state;
  if (state === "starting") return "activating";
  return state !== "declared" && activation.state === "inactive" ? "not loaded" : activation.state;
}

/** What is unusual about a dependency, in words. */
export function remarksOn({ plugin, optional, isMissing }: Dependency): string {
  const absence = isMissing ? "missing" : !plugin && "part of the IDE";
  return [optional && "optional", absence, plugin?.info.is_enabled === false && "disabled"]
    .filter(Boolean)
    .join(", ");
}

export function isBroken({ plugin, optional, isMissing }: Dependency): boolean {
  return !optional && (isMissing || plugin?.info.is_enabled === false);
}
