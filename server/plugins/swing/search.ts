/** Searches run here and not in the JVM, where a pattern that never ends could not be stopped. */
import { matcherFor } from "../../../shared/text-matcher";
import { bounded, type NameQuery, type SearchField } from "../inspector/plugin";
import { classNamesOf, type Component, type Reading } from "./components";
import { compile } from "./xpath/compile";
import type { XNode } from "./xpath/nodes";

const MAX_SELECTOR_VALUE_LENGTH = 80;

type Read = (component: Component) => string | boolean | undefined | string[];

const ATTRIBUTES: Record<string, Read> = {
  class: classNamesOf,
  fqClass: (component) => component.class,
  name: ({ name }) => name,
  text: ({ text }) => text,
  accessibleName: ({ accessible_name }) => accessible_name,
  accessibleRole: ({ accessible_role }) => accessible_role,
  toolTipText: ({ tool_tip_text }) => tool_tip_text,
  enabled: ({ enabled }) => enabled,
  visible: ({ visible }) => visible,
  actionId: ({ action_id }) => action_id,
  pluginId: ({ plugin_id }) => plugin_id,
};

const ATTRIBUTE_OF_FIELD: Record<SearchField, string> = {
  name: "name",
  text: "text",
  accessible_name: "accessibleName",
  tool_tip_text: "toolTipText",
  class_name: "class",
};

/** Those that tell a component apart, the most lasting first. */
const TELLING = ["actionId", "name", "text", "accessibleName", "toolTipText"];

function valuesOf(component: Component, attribute: string): string[] {
  return [ATTRIBUTES[attribute]?.(component) ?? []].flat().map(String);
}

/** A reading in document order, under a root whose children are the windows. */
class Outline {
  readonly root: XNode = { order: 0, children: [], text: "" };
  readonly components = new Map<XNode, Component>();

  constructor({ nodes, root_ids }: Reading) {
    const byId = new Map(nodes.map((component) => [component.id, component]));
    const fill = (parent: XNode, ids: string[]): void => {
      for (const id of ids) {
        const component = byId.get(id);
        // One that moved during the reading is listed by two parents.
        if (!component || !byId.delete(id)) continue;
        const node: XNode = {
          order: this.components.size + 1,
          parent,
          children: [],
          names: classNamesOf(component),
          text: component.text ?? "",
          attribute: (name) => valuesOf(component, name),
        };
        parent.children.push(node);
        this.components.set(node, component);
        fill(node, component.children);
      }
    };
    fill(this.root, root_ids);
  }
}

export type Search = (reading: Reading) => Component[];

export function byName(query: NameQuery): Search {
  const passes = matcherFor(query);
  const isMatch = (component: Component): boolean =>
    query.searchIn.some((field) => valuesOf(component, ATTRIBUTE_OF_FIELD[field]).some(passes));
  return (reading) => {
    const components = [...new Outline(reading).components.values()];
    return bounded(() => components.filter(isMatch));
  };
}

/** An attribute or a text that is selected stands for its component. */
export function byXpath(xpath: string): Search {
  const select = compile(xpath, Object.keys(ATTRIBUTES));
  return (reading) => {
    const { root, components } = new Outline(reading);
    const nodes = bounded(() => select(root));
    return [
      ...new Set(nodes.flatMap((node) => components.get(node.names ? node : (node.parent ?? root)) ?? [])),
    ];
  };
}

/** A short XPath that finds the component, and nothing else in this reading. Empty if it is not in it. */
export function xpathOf(reading: Reading, id: string): string {
  const { components } = new Outline(reading);
  const all = [...components.keys()];
  const steps: string[] = [];
  for (let node = all.find((one) => components.get(one)?.id === id); node?.parent; node = node.parent) {
    const name = node.names?.[0] ?? "";
    const isPeer = ({ names }: XNode): boolean => names?.includes(name) ?? false;
    const predicate = uniquePredicate(node, all.filter(isPeer));
    if (predicate !== undefined) return [`//${name}${predicate}`, ...steps].join("/");
    const peers = node.parent.children.filter(isPeer);
    steps.unshift(peers.length > 1 ? `${name}[${peers.indexOf(node) + 1}]` : name);
  }
  return steps.map((step) => `/${step}`).join("");
}

function uniquePredicate(node: XNode, peers: XNode[]): string | undefined {
  for (const attribute of TELLING) {
    const [value] = node.attribute?.(attribute) ?? [];
    const quote = ["'", '"'].find((mark) => !value?.includes(mark));
    if (!value || !quote || value.length > MAX_SELECTOR_VALUE_LENGTH || value.includes("\n")) continue;
    if (peers.filter((peer) => peer.attribute?.(attribute).includes(value)).length === 1)
      return `[@${attribute}=${quote}${value}${quote}]`;
  }
  return peers.length === 1 ? "" : undefined;
}
