import type { DependencyModel, OptionalPartModel } from "../explorer/plugin";
import { isOptional, type Part } from "./descriptors";
import { childrenNamed, distinct, type XmlElement } from "./xml";

export function aliasesIn(root: XmlElement): string[] {
  return distinct(childrenNamed(root, "module").map(({ attributes }) => attributes.value));
}

/** The plugin's, each once. A part's need of one of the plugin's own modules is not among them. */
export function dependenciesOf(parts: Part[], ownModules: Set<string>): DependencyModel[] {
  const ofMain = new Map<string, DependencyModel>();
  const nested = new Map<string, DependencyModel>();
  for (const { root, name: declared_in, isRequired } of parts) {
    for (const dependency of dependenciesIn(root)) {
      const { kind, plugin_id } = dependency;
      if (declared_in && kind === "module" && ownModules.has(plugin_id)) continue;
      const key = `${kind} ${plugin_id}`;
      const optional = dependency.optional || !isRequired;
      const known = nested.get(key) ?? ofMain.get(key);
      // A second mention adds something only if it makes the dependency required.
      if (known && (optional || !known.optional)) continue;
      (declared_in ? nested : ofMain).set(key, { plugin_id, kind, optional, declared_in });
    }
  }
  return [...ofMain.values(), ...nested.values()];
}

export function optionalPartsOf(parts: Part[]): OptionalPartModel[] {
  return parts
    .filter(({ isRequired }) => !isRequired)
    .map(({ root, name = "", parent, condition }) => {
      const required = dependenciesIn(root).filter(({ optional }) => !optional);
      return {
        name,
        parent: parent?.isRequired ? undefined : parent?.name,
        requires: distinct([condition, ...required.map(({ plugin_id }) => plugin_id)]),
        aliases: aliasesIn(root),
      };
    });
}

function dependenciesIn(root: XmlElement): DependencyModel[] {
  const found: DependencyModel[] = childrenNamed(root, "depends").map((depends) => ({
    plugin_id: depends.text.trim(),
    kind: "plugin",
    optional: isOptional(depends),
  }));
  for (const { name, attributes } of childrenNamed(root, "dependencies").flatMap(
    ({ children }) => children,
  )) {
    if (name === "plugin") found.push({ plugin_id: attributes.id ?? "", kind: name, optional: false });
    if (name === "module") found.push({ plugin_id: attributes.name ?? "", kind: name, optional: false });
  }
  return found.filter(({ plugin_id }) => plugin_id);
}
