import type { ComponentInfo } from "../schemas";
import type { TreeQuery } from "../target";
import { describe } from "./describe";
import { allElements, childrenOf, is, isRendered, isVisible, lineageOf, rootElement } from "./dom";
import { hasOwnText, roleOf } from "./facts";
import { Refusal, type Registry } from "./registry";

const NEVER_DRAWN = new Set(["script", "style", "link", "meta", "template", "noscript"]);
const MEANINGFUL =
  "[id], [name], [data-testid], [title], [aria-label], [aria-labelledby], [tabindex], [contenteditable], [onclick]";
const DIALOGS = 'dialog[open], [role="dialog"], [role="alertdialog"]';

export interface DocumentTree {
  nodes: ComponentInfo[];
  rootIds: string[];
  /** Whether the depth or the count left something out. */
  truncated: boolean;
}

interface Branch {
  element: Element;
  children: Branch[];
}

/** Breadth first. */
export function readTree(registry: Registry, query: TreeQuery): DocumentTree {
  const roots = rootsOf(registry, query).map((element) => ({
    element,
    children: branchesIn(element, query),
  }));
  const nodes: ComponentInfo[] = [];
  let level: Branch[] = roots;
  for (let depth = 0; depth <= query.maxDepth && level.length > 0; depth += 1) {
    const room = query.maxNodes - nodes.length;
    for (const { element, children } of level.slice(0, room)) {
      const elements = children.map((child) => child.element);
      nodes.push(describe(registry, element, elements, query));
    }
    if (level.length > room) break;
    level = level.flatMap(({ children }) => children);
  }
  return { nodes, rootIds: roots.map(({ element }) => registry.idOf(element)), truncated: level.length > 0 };
}

/** The children that an element has in a tree at its defaults. */
export function foldedChildrenOf(element: Element): Element[] {
  return childrenOf(element).flatMap((child) => {
    if (NEVER_DRAWN.has(child.localName) || !isRendered(child)) return [];
    const isShown = isVisible(child);
    if (isShown && !isBare(child)) return [child];
    const inner = foldedChildrenOf(child);
    if (inner.length > 0) return isBare(child) ? inner : [child];
    return isShown && !isShape(child) ? [child] : [];
  });
}

function branchesIn(parent: Element, query: TreeQuery): Branch[] {
  const { includeInvisible, foldWrappers } = query;
  return childrenOf(parent).flatMap((element) => {
    if (NEVER_DRAWN.has(element.localName) || !(includeInvisible || isRendered(element))) return [];
    const children = branchesIn(element, query);
    if (foldWrappers && isBare(element) && (children.length > 0 || isShape(element))) return children;
    // A box of no size may still hold something that shows, as the parent of a fixed menu does.
    return includeInvisible || children.length > 0 || isVisible(element) ? [{ element, children }] : [];
  });
}

/** It is there only for layout or styling. */
function isBare(element: Element): boolean {
  const isPlain = ["div", "span", "slot"].includes(element.localName) || isShape(element);
  return isPlain && !is(element, MEANINGFUL) && !roleOf(element) && !hasOwnText(element);
}

function isShape(element: Element): boolean {
  return element instanceof SVGElement && element.ownerSVGElement !== null;
}

function rootsOf(registry: Registry, { rootId, rootSelector, includeInvisible }: TreeQuery): Element[] {
  if (rootId) return [registry.get(rootId)];
  if (!rootSelector) return [rootElement()];
  const selector = cssFor(rootSelector);
  try {
    is(rootElement(), selector);
  } catch {
    const kinds = "frame, dialog, tool_window:ID, a component id or a CSS selector";
    throw new Refusal(
      "invalid_input",
      `root_selector must be ${kinds}, not ${JSON.stringify(rootSelector)}.`,
    );
  }
  const found = new Set(allElements(includeInvisible).filter((element) => is(element, selector)));
  return [...found].filter((element) => !lineageOf(element).some((up) => up !== element && found.has(up)));
}

function cssFor(rootSelector: string): string {
  if (rootSelector === "dialog") return DIALOGS;
  const id = /^tool_window:(.+)/.exec(rootSelector)?.[1];
  if (id === undefined) return rootSelector;
  const name = CSS.escape(id);
  const regions = 'section, aside, nav, [role="region"], [role="complementary"]';
  return `[id="${name}" i], [id="workbench.parts.${name}" i], :is(${regions})[aria-label="${name}" i]`;
}
