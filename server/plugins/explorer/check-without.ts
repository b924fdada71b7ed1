import { append } from "../../../shared/groups";
import type { Problem } from "./check";
import type { IdeIndex } from "./ide-index";
import { lossesWithout } from "./losses";
import type { ExtensionInfo } from "./schemas";

/** What disabling a plugin would do. `degraded` has each optional part that a plugin would go on without. */
export function checkWithout(
  index: IdeIndex,
  pluginId: string,
): { problems: Problem[]; degraded: Problem[] } {
  const losses = lossesWithout([index.plugin(pluginId)], index);
  const problems = losses.broken.map(({ plugin: { info }, need: { provider } }): Problem => ({
    kind: "would_break",
    plugin_id: info.id,
    message: `${info.id} would not load, since it requires ${provider.info.id}.`,
    related_plugin_id: provider.info.id,
  }));
  const degraded = losses.parts.map(({ plugin: { info }, part, need: { name, provider } }): Problem => ({
    kind: "would_lose_optional_dependency",
    plugin_id: info.id,
    message: `${info.id} would lose ${part ? `${part}, which needs` : "the part that uses"} ${name}.`,
    related_plugin_id: provider.info.id,
    part,
  }));

  const lost = new Set([...losses.plugins].map(({ info }) => info.id));
  const degradedIds = new Set(degraded.map(({ plugin_id }) => plugin_id));
  for (const [name, declarations] of index.pointsByName) {
    if (!declarations.every(({ declared_by_plugin_id: id }) => id && lost.has(id))) continue;
    const stranded = new Map<string, ExtensionInfo[]>();
    for (const extension of index.extensionsByPoint.get(name) ?? []) {
      const id = extension.provided_by_plugin_id;
      if (!extension.is_disabled && !lost.has(id) && !degradedIds.has(id)) append(stranded, id, extension);
    }
    for (const [plugin_id, { length }] of stranded) {
      problems.push({
        kind: "would_lose_extension_point",
        plugin_id,
        message: `${plugin_id} extends ${name}, which would be gone.`,
        extension_point_name: name,
        extensions_count: length,
      });
    }
  }
  return { problems, degraded };
}
