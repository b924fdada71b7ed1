import { basename } from "node:path";
import type { ExtensionModel, IdeModel, PluginModel } from "../explorer/plugin";
import { MADE_UP_ID } from "./model";
import type { ReportedPlugin, StructureReport } from "./report";

/**
 * Adds what the IDE forgets once it has started, from its install on disk: the types that a point asks for, the
 * needs of modules, and where each row is declared. It never adds a point or an extension.
 */
export function completeFromInstall(live: IdeModel, report: StructureReport, install?: IdeModel): void {
  const onDisk = new Map(install?.plugins.map((plugin) => [plugin.id, plugin]));
  const reported = new Map(report.plugins.map((plugin) => [plugin.id, plugin]));
  for (const plugin of live.plugins) {
    const declared = onDisk.get(plugin.id);
    // The IDE gives its own build as the version of a plugin that has none.
    const isSame = declared?.state !== "failed" && (declared?.version ?? plugin.version) === plugin.version;
    if (declared && isSame) completePlugin(plugin, declared, reported.get(plugin.id));
  }
  // That a plugin has loaded proves that the IDE met its needs, by whatever rule.
  const met = live.plugins
    .filter(({ state }) => state === "active")
    .flatMap(({ dependencies }) => dependencies.filter(({ optional }) => !optional));
  live.provided_names = [...(install?.provided_names ?? []), ...met.map(({ plugin_id }) => plugin_id)];
}

function completePlugin(plugin: PluginModel, declared: PluginModel, reported?: ReportedPlugin): void {
  const loadedFiles = reported?.loaded_files;
  const files = new Set(loadedFiles?.map((file) => basename(file)));
  const hasLoaded = (part: string): boolean =>
    !loadedFiles || files.has(basename(part)) || files.has(`${part.replaceAll("/", ".")}.xml`);
  const { description, descriptors, dependencies, optional_parts, content_modules } = declared;
  Object.assign(plugin, { description, descriptors, dependencies });
  plugin.optional_parts = optional_parts?.filter(({ name }) => hasLoaded(name));
  plugin.content_modules = plugin.state === "active" ? content_modules?.filter(hasLoaded) : content_modules;

  const points = new Map(declared.points.map((point) => [point.name, point]));
  for (const point of plugin.points) {
    const { implements: types, descriptor, line } = points.get(point.name) ?? {};
    Object.assign(point, { implements: types, descriptor, line });
  }
  locateExtensions(plugin.extensions, declared.extensions);
  plugin.actions?.push(...namelessGroups(reported?.actions ?? [], declared.actions ?? []));
}

/** On disk, a group with a class and no id goes by its class. The IDE gives it a number instead. */
function namelessGroups(loaded: string[], declared: string[]): string[] {
  const ids = new Set(loaded);
  const isAbsentClass = (id: string): boolean => {
    const simpleName = /^(?:[a-z]\w*\.)+([A-Z][\w$]*)$/.exec(id)?.[1];
    return simpleName !== undefined && !ids.has(id) && !ids.has(simpleName);
  };
  return declared.filter(isAbsentClass).slice(0, loaded.filter((id) => MADE_UP_ID.test(id)).length);
}

function locateExtensions(live: ExtensionModel[], declared: ExtensionModel[]): void {
  const unplaced = new Set(live.filter(({ registered_in_code }) => !registered_in_code));
  const unclaimed = new Set(declared);
  // The IDE keeps only some attributes of a service, so the second round goes by class.
  for (const keyOf of [byAttributes, byClass]) {
    const candidates = new Map<string, ExtensionModel[]>();
    for (const row of unclaimed) candidates.set(keyOf(row), [...(candidates.get(keyOf(row)) ?? []), row]);
    for (const extension of unplaced) {
      const match = keyOf(extension) ? candidates.get(keyOf(extension))?.shift() : undefined;
      if (!match) continue;
      Object.assign(extension, { descriptor: match.descriptor, line: match.line });
      unplaced.delete(extension);
      unclaimed.delete(match);
    }
  }
}

function byAttributes({ extension_point_name, additional_attributes }: ExtensionModel): string {
  return [extension_point_name, ...Object.entries(additional_attributes).map(String).toSorted()].join("\n");
}

function byClass({ extension_point_name, effective_class }: ExtensionModel): string {
  return effective_class ? `${extension_point_name} ${effective_class}` : "";
}
