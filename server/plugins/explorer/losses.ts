import type { IdeIndex, IndexedPlugin } from "./ide-index";

/** Something that is needed and gone: its name as written, and the plugin that had it. */
interface Need {
  name: string;
  provider: IndexedPlugin;
}

export interface Losses {
  /** Those that were taken away, and those that broke. */
  plugins: Set<IndexedPlugin>;
  broken: { plugin: IndexedPlugin; need: Need }[];
  /** Of plugins that still load. An optional dependency with no descriptor of its own has no `part`. */
  parts: { plugin: IndexedPlugin; part?: string; need: Need }[];
}

/** Follows the absence of some plugins through all that needs them or their modules, at any remove. */
export function lossesWithout(absent: IndexedPlugin[], index: IdeIndex): Losses {
  const plugins = new Set(absent);
  const broken: Losses["broken"] = [];
  const lostParts = new Map<IndexedPlugin, Map<string, Need>>();
  /** The names and aliases of the lost parts. */
  const lostNames = new Set<string>();

  const unmet = (names: string[]): Need[] =>
    names.flatMap((name) => {
      const provider = index.providerOf(name);
      return provider && (plugins.has(provider) || lostNames.has(name)) ? [{ name, provider }] : [];
    });

  /** Says whether the plugin has lost anything more. */
  const review = (plugin: IndexedPlugin): boolean => {
    const [need] = unmet(dependencyNames(plugin, { optional: false }));
    if (need) {
      plugins.add(plugin);
      broken.push({ plugin, need });
      return true;
    }
    const lost = lostParts.get(plugin) ?? new Map<string, Need>();
    lostParts.set(plugin, lost);
    const before = lost.size;
    for (const { name, parent = "", requires, aliases } of plugin.model.optional_parts ?? []) {
      const cause = lost.has(name) ? undefined : (unmet(requires)[0] ?? lost.get(parent));
      if (!cause) continue;
      lost.set(name, cause);
      for (const lostName of [name, ...aliases]) lostNames.add(lostName);
    }
    return lost.size > before;
  };

  const changed = [...plugins];
  for (const source of changed) {
    // A plugin's modules may need each other, so it is among those that its own loss affects.
    for (const plugin of [source, ...source.dependents.map(({ plugin_id }) => index.plugin(plugin_id))]) {
      if (plugin.info.is_enabled && !plugins.has(plugin) && review(plugin)) changed.push(plugin);
    }
  }

  const parts = [...lostParts].flatMap(([plugin, lost]) => {
    if (plugins.has(plugin)) return [];
    const explained = new Set(plugin.model.optional_parts?.flatMap(({ requires }) => requires));
    const others = dependencyNames(plugin, { optional: true }).filter((name) => !explained.has(name));
    return [
      ...[...lost].map(([part, need]) => ({ plugin, part, need })),
      ...unmet(others).map((need) => ({ plugin, need })),
    ];
  });
  return { plugins, broken, parts };
}

function dependencyNames({ relations }: IndexedPlugin, { optional }: { optional: boolean }): string[] {
  return relations.filter((relation) => relation.optional === optional).map(({ plugin_id }) => plugin_id);
}
