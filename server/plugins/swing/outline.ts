/** Components as an XPath sees them. */
import type { Component, Reading } from "./components";
import type { XNode } from "./xpath/nodes";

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

export const ATTRIBUTE_NAMES = Object.keys(ATTRIBUTES);

/** Every name by which a search knows its class, the nearest simple name first. */
function classNamesOf({ class: own, class_hierarchy }: Component): string[] {
  return [...class_hierarchy, own.slice(own.lastIndexOf(".") + 1), own];
}

export function valuesOf(component: Component, attribute: string): string[] {
  return [ATTRIBUTES[attribute]?.(component) ?? []].flat().map(String);
}

/** A reading in document order, under a root whose children are the windows. */
export class Outline {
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
