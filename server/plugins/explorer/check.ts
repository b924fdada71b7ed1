import { z } from "zod";
import { append } from "../../../shared/groups";
import { failureOf } from "./activation";
import { findCycles } from "./cycles";
import type { IdeIndex, IndexedPlugin } from "./ide-index";
import { lossesWithout } from "./losses";
import type { ExtensionInfo } from "./schemas";

const MAX_NAMED_IN_CYCLE = 10;

export const problem = z.object({
  kind: z.enum([
    "failed_plugin",
    "missing_dependency",
    "disabled_dependency",
    "dependency_cycle",
    "incompatible_plugin",
    "duplicate_plugin",
    "duplicate_extension_point",
    "undeclared_extension_point",
    "would_break",
    "would_lose_extension_point",
    "would_lose_optional_dependency",
  ]),
  plugin_id: z.string(),
  message: z.string(),
  related_plugin_id: z.string().optional(),
  part: z.string().optional().describe("The optional descriptor or module that would be lost."),
  extension_point_name: z.string().optional(),
  extensions_count: z.int().optional(),
});

export type Problem = z.infer<typeof problem>;

/** The kinds that keep a plugin from loading. */
const FATAL = new Set<Problem["kind"]>([
  "failed_plugin",
  "missing_dependency",
  "disabled_dependency",
  "dependency_cycle",
  "incompatible_plugin",
]);

const known = new WeakMap<IdeIndex, Problem[]>();

/** What is wrong with the enabled plugins, the gravest kinds first. */
export function checkIde(index: IdeIndex): Problem[] {
  const problems = known.get(index) ?? findProblems(index);
  known.set(index, problems);
  return problems;
}

function findProblems(index: IdeIndex): Problem[] {
  const enabled = index.plugins.filter(({ info }) => info.is_enabled);
  const own = [
    ...enabled.flatMap((plugin) => [...problemsOf(plugin, index)]),
    ...cyclesAmong(enabled, index),
    ...enabled.filter(({ info }) => !info.is_bundled).flatMap(buildProblems),
  ];
  // A plugin that does not load is in nobody's way. In a folder of plugins, none would seem to load.
  const absent = index.isInstall ? lossesAfter(own, index).plugins : new Set<IndexedPlugin>();
  const direct = [...own, ...enabled.flatMap((plugin) => [...incompatibilitiesOf(plugin, absent, index)])];
  const indirect = lossesAfter(direct, index)
    // A running IDE has said for itself what loaded.
    .broken.filter(({ plugin }) => plugin.info.state === "declared")
    .map(({ plugin: { info }, need }): Problem => ({
      kind: "disabled_dependency",
      plugin_id: info.id,
      message: `${info.id} requires ${need.name}, which cannot load.`,
      related_plugin_id: need.provider.info.id,
    }));
  const problems = [...direct, ...indirect, ...toleratedBuilds(enabled, index), ...duplicatePoints(index)];
  const kinds = problem.shape.kind.options;
  return problems.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
}

function lossesAfter(problems: Problem[], index: IdeIndex) {
  const stopped = problems
    .filter(({ kind }) => FATAL.has(kind))
    .map(({ plugin_id }) => index.plugin(plugin_id));
  return lossesWithout([...stopped, ...index.plugins.filter(({ info }) => !info.is_enabled)], index);
}

function buildProblems({ model: { id, build_conflict, is_bundled } }: IndexedPlugin): Problem[] {
  if (!build_conflict) return [];
  const outcome = is_bundled ? " The IDE does not check that of a plugin in its own folder." : "";
  return [{ kind: "incompatible_plugin", plugin_id: id, message: `${id} ${build_conflict}.${outcome}` }];
}

/** These load, but they and all that requires them rest on code that was made for another IDE. */
function toleratedBuilds(enabled: IndexedPlugin[], index: IdeIndex): Problem[] {
  const misfits = enabled.filter(({ model }) => model.is_bundled && model.build_conflict);
  const dependents = lossesWithout(misfits, index).broken.map(({ plugin: { info }, need }): Problem => {
    const fault = misfits.includes(need.provider) ? "is" : "requires a plugin that is";
    return {
      kind: "incompatible_plugin",
      plugin_id: info.id,
      message: `${info.id} requires ${need.name}, which ${fault} made for other builds.`,
      related_plugin_id: need.provider.info.id,
    };
  });
  return [...misfits.flatMap(buildProblems), ...dependents];
}

function* incompatibilitiesOf(
  plugin: IndexedPlugin,
  absent: Set<IndexedPlugin>,
  index: IdeIndex,
): Generator<Problem> {
  const plugin_id = plugin.info.id;
  for (const name of plugin.model.incompatible_with ?? []) {
    const other = index.providerOf(name);
    if (index.statusOf(name) !== "ok" || other === plugin || (other && absent.has(other))) continue;
    const related_plugin_id = other?.info.id;
    const why = related_plugin_id === name ? "is enabled" : `${related_plugin_id ?? "the IDE"} provides`;
    const message = `${plugin_id} is incompatible with ${name}, which ${why}.`;
    yield { kind: "incompatible_plugin", plugin_id, message, related_plugin_id };
  }
}

function* problemsOf({ model, relations, extensions }: IndexedPlugin, index: IdeIndex): Generator<Problem> {
  const plugin_id = model.id;
  if (model.state === "failed") yield { kind: "failed_plugin", plugin_id, message: failureOf(model) };
  for (const { optional, status, plugin_id: target, resolved_plugin_id } of relations) {
    if (optional || status === "ok") continue;
    const message = `${plugin_id} requires ${target}, which is ${status}.`;
    yield { kind: `${status}_dependency`, plugin_id, message, related_plugin_id: resolved_plugin_id };
  }
  for (const path of model.duplicates ?? []) {
    const message = `${plugin_id} is also in ${path}. The copy in ${model.path} is the one shown.`;
    yield { kind: "duplicate_plugin", plugin_id, message };
  }
  for (const [name, { length }] of byPoint(extensions)) {
    if (index.pointsByName.has(name)) continue;
    yield {
      kind: "undeclared_extension_point",
      plugin_id,
      message: `${plugin_id} extends ${name}, which no plugin declares.`,
      extension_point_name: name,
      extensions_count: length,
    };
  }
}

function cyclesAmong(plugins: IndexedPlugin[], index: IdeIndex): Problem[] {
  // Modules load one by one, so plugins whose modules need each other form no cycle.
  const required = ({ relations }: IndexedPlugin): IndexedPlugin[] =>
    relations
      .filter(
        ({ optional, kind, declared_in, status }) =>
          !optional && kind === "plugin" && !declared_in && status === "ok",
      )
      .flatMap(({ resolved_plugin_id: id }) => (id ? [index.plugin(id)] : []));
  return findCycles(plugins, required).flatMap((cycle) => {
    const ids = cycle.map(({ info }) => info.id);
    const more = ids.length > MAX_NAMED_IN_CYCLE ? ` and ${ids.length - MAX_NAMED_IN_CYCLE} more` : "";
    const message = `These plugins require each other: ${ids.slice(0, MAX_NAMED_IN_CYCLE).join(", ")}${more}.`;
    return ids.map((plugin_id): Problem => ({ kind: "dependency_cycle", plugin_id, message }));
  });
}

function* duplicatePoints(index: IdeIndex): Generator<Problem> {
  for (const [name, declarations] of index.pointsByName) {
    const [first, ...others] = declarations.filter(({ is_disabled }) => !is_disabled);
    for (const { declared_by_plugin_id: plugin_id = "" } of others) {
      yield {
        kind: "duplicate_extension_point",
        plugin_id,
        message: `${plugin_id} declares ${name}, which ${first?.declared_by_plugin_id} already declares.`,
        related_plugin_id: first?.declared_by_plugin_id,
        extension_point_name: name,
      };
    }
  }
}

function byPoint(extensions: ExtensionInfo[]): Map<string, ExtensionInfo[]> {
  const groups = new Map<string, ExtensionInfo[]>();
  for (const extension of extensions) append(groups, extension.extension_point_name, extension);
  return groups;
}
