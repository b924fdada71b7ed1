/** What a person would say of an element. The tree, the searches and XPath all read these. */
import { computeAccessibleName, getRole } from "dom-accessibility-api";
import { drawnNodes, is, isElement, isRendered, isText } from "./dom";
import { HIDDEN, isPassword, withoutPasswords } from "./passwords";

const MAX_TEXT_LENGTH = 2000;
const NO_ROLE = new Set(["generic", "none", "presentation"]);
const NOT_TEXT = new Set(["script", "style", "noscript", "template", "iframe"]);
const NAMING = "[aria-label], [aria-labelledby], [title], input, iframe, svg";
const WITHOUT_TEXT = new Set(["checkbox", "radio", "hidden", "file", "image"]);

/** Each is also an ARIA attribute. The selector finds the elements that have it without one. */
const STATES = Object.entries({
  checked: "input:checked",
  selected: "option:checked",
  expanded: "details[open]",
  pressed: "",
  invalid: "",
}).map(([state, native]) => ({ state, selector: `[aria-${state}="true"]${native && ","}${native}` }));

/** The text of one of these is all the text inside it, as with the label of a Swing button. */
const LABELLED_BY_CONTENT = new Set([
  "button",
  "cell",
  "checkbox",
  "columnheader",
  "gridcell",
  "heading",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "rowheader",
  "switch",
  "tab",
  "tooltip",
  "treeitem",
]);

export function roleOf(element: Element): string | undefined {
  const role = getRole(element) ?? (isPassword(element) ? "textbox" : undefined);
  return role === undefined || NO_ROLE.has(role) ? undefined : role;
}

export function nameOf(element: Element): string | undefined {
  const attribute = (name: string): string | null => element.getAttribute(name);
  return attribute("id") || attribute("name") || attribute("data-testid") || undefined;
}

export function accessibleNameOf(element: Element): string | undefined {
  // Computing a name is slow, and most elements can have none.
  if (!roleOf(element) && !is(element, NAMING)) return undefined;
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });
  // Icon fonts draw with private-use characters, which say nothing.
  return (
    withoutPasswords(element, name)
      .replaceAll(/\p{Private_Use}/gu, "")
      .trim() || undefined
  );
}

export function toolTipOf(element: Element): string | undefined {
  return element.getAttribute("title") || undefined;
}

export function hasOwnText(element: Element): boolean {
  if (NOT_TEXT.has(element.localName)) return false;
  for (const node of drawnNodes(element)) if (isText(node) && node.data.trim() !== "") return true;
  return false;
}

export function textOf(element: Element): string | undefined {
  if (isPassword(element)) return element.value === "" ? undefined : HIDDEN;
  if (is(element, "input, textarea")) {
    const { type, value } = element as HTMLInputElement;
    return WITHOUT_TEXT.has(type) ? undefined : value || undefined;
  }
  if (element.localName === "select") {
    const { selectedOptions } = element as HTMLSelectElement;
    return Array.from(selectedOptions, ({ label }) => label).join(", ") || undefined;
  }
  if (!hasOwnText(element) && !LABELLED_BY_CONTENT.has(roleOf(element) ?? "")) return undefined;
  return shownText(element) || undefined;
}

/** All the text that is drawn inside it, but for the parts that are `leftOut`. */
export function shownText(element: Element, leftOut?: (part: Element) => boolean): string {
  return spacedText(element, leftOut).replaceAll(/\s+/g, " ").trim();
}

function spacedText(element: Element, leftOut?: (part: Element) => boolean): string {
  let text = "";
  for (const node of drawnNodes(element)) {
    if (text.length > MAX_TEXT_LENGTH) break;
    if (isText(node)) text += node.data;
    if (!isElement(node) || NOT_TEXT.has(node.localName) || !isRendered(node) || leftOut?.(node)) continue;
    const flows = node.localName !== "br" && /^(inline|contents)$/.test(getComputedStyle(node).display);
    text += flows ? spacedText(node, leftOut) : ` ${spacedText(node, leftOut)} `;
  }
  return text;
}

export function statesOf(element: Element): string[] | undefined {
  const states = STATES.filter(({ selector }) => is(element, selector)).map(({ state }) => state);
  return states.length > 0 ? states : undefined;
}

export function isEnabled(element: Element): boolean {
  return !is(element, ":disabled") && !element.closest('[aria-disabled="true"], [inert]');
}
