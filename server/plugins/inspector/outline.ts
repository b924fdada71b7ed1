/** A tree as indented lines, which take a tenth of the tokens of its nodes. */
import type { ComponentInfo } from "./schemas";
import type { Tree } from "./target";

/** Their names only repeat what is in them. */
const NAMED_BY_CHILDREN = new Set(["row", "rowgroup"]);
/** Roles that say only that something is a container. */
const PLAIN_ROLES = new Set(["document", "panel", "filler", "root pane", "layered pane", "viewport"]);

/** A click on one of these is as good as a click on its icon. */
const ICON_HOLDERS = /^(button|link|option|tab|menuitem.*|radio|checkbox|switch)$/;

/** A line for each component, in the page's order: `button "Buy" #buy [disabled] c_1a2b0003`. */
export function outlineOf({ nodes, root_ids }: Tree): string {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const lines: string[] = [];
  const visit = (node: ComponentInfo, depth: number, parent?: ComponentInfo): void => {
    const children = node.children.flatMap((id) => byId.get(id) ?? []);
    const unread = node.children.length - children.length;
    const isFolded = unread === 0 && isPlain(node) && addsNothing(node, parent);
    if (!isFolded) lines.push("  ".repeat(depth) + lineOf(node, unread));
    for (const child of children) visit(child, isFolded ? depth : depth + 1, isFolded ? parent : node);
  };
  for (const root of root_ids.flatMap((id) => byId.get(id) ?? [])) visit(root, 0);
  return lines.join("\n");
}

/** It has no name and no role of its own. A class that is not Swing's says something by itself. */
function isPlain(node: ComponentInfo): boolean {
  const { class: type, accessible_role: role, name, accessible_name, tool_tip_text, properties } = node;
  if (name || accessible_name || tool_tip_text || properties.length > 0) return false;
  return isJava(node)
    ? type.startsWith("javax.swing.") && PLAIN_ROLES.has(role ?? "")
    : !role || PLAIN_ROLES.has(role);
}

/** It repeats the text of the line above it, is that line's icon, or only wraps one other. */
function addsNothing({ text, children }: ComponentInfo, parent: ComponentInfo | undefined): boolean {
  if (text) return parent?.text?.includes(text) ?? false;
  return (
    children.length === 1 ||
    (children.length === 0 && !!parent && ICON_HOLDERS.test(parent.accessible_role ?? ""))
  );
}

function isJava({ class: type }: ComponentInfo): boolean {
  return type.includes(".");
}

function lineOf(node: ComponentInfo, unread: number): string {
  const { accessible_role: role, accessible_name, text, tool_tip_text, name } = node;
  const label = NAMED_BY_CHILDREN.has(role ?? "") && node.children.length > 0 ? undefined : accessible_name;
  // Quoted, so that a page's text cannot pass for a line of the outline.
  const texts = [...new Set([label, text, tool_tip_text])].flatMap((one) => (one ? JSON.stringify(one) : []));
  const states = [...(node.states ?? []), !node.enabled && "disabled", !node.visible && "hidden"];
  return [
    wordOf(isJava(node) ? node.class.slice(node.class.lastIndexOf(".") + 1) : (role ?? node.class)),
    ...texts,
    name && `#${wordOf(name)}`,
    ...states.map((state) => state && `[${state}]`),
    ...node.properties.map((property) => `${wordOf(property.name)}=${JSON.stringify(property.value)}`),
    node.id,
    unread > 0 && `(${unread} more inside)`,
  ]
    .filter(Boolean)
    .join(" ");
}

function wordOf(text: string): string {
  return /^[\w$.:-]+$/.test(text) ? text : JSON.stringify(text);
}
