/** Searches run here and not in the JVM, where a pattern that never ends could not be stopped. */
import { BoundedThread, patternLimit } from "../../kernel/bounded-thread";
import { bundlePath } from "../../store/installation";
import { keepMatching, type NameQuery, type SearchField } from "../inspector/plugin";
import type { Component, Reading } from "./components";
import { ATTRIBUTE_NAMES, Outline, valuesOf } from "./outline";
import type { XpathJob } from "./worker";
import { compile } from "./xpath/compile";
import type { XNode } from "./xpath/nodes";

const MAX_SELECTOR_VALUE_LENGTH = 80;

const ATTRIBUTE_OF_FIELD: Record<SearchField, string> = {
  name: "name",
  text: "text",
  accessible_name: "accessibleName",
  tool_tip_text: "toolTipText",
  class_name: "class",
};

/** Those that tell a component apart, the most lasting first. */
const TELLING = ["actionId", "name", "text", "accessibleName", "toolTipText"];

const xpaths = new BoundedThread<XpathJob, string[]>(
  bundlePath("swing-worker"),
  patternLimit("// inside a predicate"),
);

export type Search = (reading: Reading) => Promise<Component[]>;

export function byName(query: NameQuery, signal: AbortSignal): Search {
  const textsOf = (component: Component): string[] =>
    query.searchIn.flatMap((field) => valuesOf(component, ATTRIBUTE_OF_FIELD[field]));
  return (reading) => keepMatching([...new Outline(reading).components.values()], textsOf, query, signal);
}

export function byXpath(xpath: string, signal: AbortSignal): Search {
  // A mistake in it is told before the program is asked anything.
  compile(xpath, ATTRIBUTE_NAMES);
  return async (reading) => {
    const byId = new Map(reading.nodes.map((component) => [component.id, component]));
    return (await xpaths.run({ xpath, reading }, signal)).flatMap((id) => byId.get(id) ?? []);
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
