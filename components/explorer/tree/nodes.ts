import type { TreeNode } from "../../ui/tree/rows";
import { type Look, lookOfDependency, lookOfPlugin, lookOfPoint } from "../icons";
import {
  type Extension,
  type Dependency,
  type Outline,
  type Plugin,
  type Point,
  remarksOn,
  stateOf,
  targetOf,
  titleOf,
} from "../outline";
import type { Mode, Target } from "../place";

export interface Node extends TreeNode<Node> {
  look: Look;
  /** Shown after the label. */
  note?: string;
  count?: number;
  /** What the filter looks in, in lower case. */
  text: string;
  /** What choosing it selects. */
  target?: Target;
  /** For the menu. */
  pluginId?: string;
  className?: string;
}

const DECLARED = "Extension points";
const EXTENSIONS = "Extensions";

/** A node's id is the path to it. */
function idUnder(parentId: string, part: string): string {
  return `${parentId}\n${part}`;
}

export function rootsOf({ plugins, points }: Outline, mode: Mode): Node[] {
  if (mode === "points") return [...points.values()].map(pointWithExtensions);
  return [...plugins.values()].map((plugin) => {
    const node = pluginNode(idUnder("", plugin.info.id), plugin);
    if (mode === "plugins") {
      return { ...node, count: plugin.info.extensions.length, children: contentsOf(node.id, plugin, points) };
    }
    return { ...node, children: dependencyGroupsOf(node.id, plugin) };
  });
}

/** The ids from a root down to the node that stands for a target. */
export function pathTo({ plugin, point, extension }: Target, mode: Mode, outline: Outline): string[] {
  const declarer = outline.points.get(point ?? "")?.declarations[0]?.declared_by_plugin_id;
  let parts = [plugin];
  if (mode === "points") parts = extension ? [point, plugin && idUnder(plugin, extension)] : [point];
  else if (mode === "plugins" && extension) parts = [plugin, EXTENSIONS, point, extension];
  else if (mode === "plugins" && point) parts = [declarer, DECLARED, point];
  const ids: string[] = [];
  for (const part of parts) {
    if (!part) return [];
    ids.push(idUnder(ids.at(-1) ?? "", part));
  }
  return ids;
}

function pluginNode(id: string, plugin: Plugin): Node {
  const { id: pluginId, name, activation } = plugin.info;
  const status = activation ? [stateOf(plugin.info), activation.event] : [];
  const note = [...status, name !== pluginId && pluginId].filter(Boolean).join(" · ") || undefined;
  const text = [name, pluginId, ...status].join(" ").toLowerCase();
  return { id, look: lookOfPlugin(plugin), label: name, note, text, pluginId, target: { plugin: pluginId } };
}

function pointNode(parentId: string, point: Point, count: number): Node {
  const { name, declarations } = point;
  return {
    id: idUnder(parentId, name),
    look: lookOfPoint(point),
    label: name,
    text: name.toLowerCase(),
    count,
    target: { point: name },
    pluginId: declarations[0]?.declared_by_plugin_id,
    className: declarations[0]?.interface_or_bean_class,
  };
}

function extensionNode(id: string, extension: Extension, { namesPlugin = false } = {}): Node {
  const { name, className, plugin } = extension;
  const provider = namesPlugin ? plugin.info.name : "";
  // A class shows once: whole beside the extension's own id, or else as a name and its package.
  const rest = name ? className : className.slice(0, Math.max(0, className.lastIndexOf(".")));
  return {
    id,
    look: "extension",
    label: titleOf(extension),
    note: provider && rest ? `${provider} · ${rest}` : provider || rest,
    text: `${name} ${className} ${provider} ${namesPlugin ? plugin.info.id : ""}`.toLowerCase(),
    target: targetOf(extension),
    pluginId: plugin.info.id,
    className,
  };
}

function pointWithExtensions(point: Point): Node {
  const { interface_or_bean_class, implements: properties = [] } = point.declarations[0] ?? {};
  const note = [...properties.map(({ type }) => type), interface_or_bean_class].filter(Boolean).join(", ");
  const declarers = point.declarations.map(({ declared_by_plugin_id: id }) => id);
  const text = `${point.name} ${note} ${declarers.join(" ")}`.toLowerCase();
  const node = { ...pointNode("", point, point.extensions.length), note, text };
  const children = point.extensions.map((extension) => {
    const id = idUnder(node.id, idUnder(extension.plugin.info.id, extension.key));
    return extensionNode(id, extension, { namesPlugin: true });
  });
  return children.length > 0 ? { ...node, children } : node;
}

function group(
  parentId: string,
  label: string,
  pluginId: string,
  count: number,
  childrenOf: (id: string) => Node[],
): Node[] {
  if (count === 0) return [];
  const id = idUnder(parentId, label);
  return [{ id, look: "group", label, text: "", count, pluginId, children: childrenOf(id) }];
}

function contentsOf(id: string, plugin: Plugin, points: Outline["points"]): Node[] | undefined {
  const { id: pluginId, extensions } = plugin.info;
  const extended = (groupId: string): Node[] =>
    [...plugin.extensionsByPoint].flatMap(([name, own]) => {
      const point = points.get(name);
      if (!point) return [];
      const node = pointNode(groupId, point, own.length);
      return { ...node, children: own.map((item) => extensionNode(idUnder(node.id, item.key), item)) };
    });
  const groups = [
    ...group(id, DECLARED, pluginId, plugin.points.length, (groupId) =>
      plugin.points.map((point) => pointNode(groupId, point, point.extensions.length)),
    ),
    ...group(id, EXTENSIONS, pluginId, extensions.length, extended),
  ];
  return groups.length > 0 ? groups : undefined;
}

type Direction = "dependencies" | "dependents";

function dependencyGroupsOf(id: string, plugin: Plugin): Node["children"] {
  const dependencyGroup = (label: string, direction: Direction): Node[] =>
    group(id, label, plugin.info.id, plugin[direction].length, (groupId) =>
      plugin[direction].map((dependency) => dependencyNode(groupId, dependency, direction, [plugin])),
    ).map((node) => ({ ...node, startsOpen: true }));
  if (plugin.dependencies.length + plugin.dependents.length === 0) return undefined;
  return () => [
    ...dependencyGroup("Depends on", "dependencies"),
    ...dependencyGroup("Needed by", "dependents"),
  ];
}

/** It opens onto the next dependencies in the same direction, until they come back to a plugin above. */
function dependencyNode(
  parentId: string,
  dependency: Dependency,
  direction: Direction,
  above: Plugin[],
): Node {
  const id = idUnder(parentId, dependency.id);
  const { plugin } = dependency;
  const remarks = remarksOn(dependency);
  if (!plugin)
    return {
      id,
      look: lookOfDependency(dependency),
      label: dependency.id,
      note: remarks,
      text: "",
      pluginId: dependency.id,
    };
  const node = pluginNode(id, plugin);
  const isCycle = above.includes(plugin);
  const note = [isCycle && "cycle", remarks, node.note].filter(Boolean).join(" · ");
  if (isCycle || plugin[direction].length === 0) return { ...node, note };
  const children = (): Node[] =>
    plugin[direction].map((next) => dependencyNode(id, next, direction, [...above, plugin]));
  return { ...node, note, children };
}
