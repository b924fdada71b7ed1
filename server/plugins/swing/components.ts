/** What the probe says of components, and what the tools make of it. */
import { z } from "zod";
import { clipped } from "../../../shared/clipped";
import { bounds, type ComponentInfo, property } from "../inspector/plugin";

const BRIEF_LENGTH = 200;
const optionalText = z.string().optional();

const node = z.object({
  id: z.string(),
  class: z.string(),
  name: optionalText,
  accessible_name: optionalText,
  accessible_role: optionalText,
  bounds,
  visible: z.boolean(),
  enabled: z.boolean(),
  text: optionalText,
  tool_tip_text: optionalText,
  action_id: optionalText,
  properties: z.array(property).default([]),
  children: z.array(z.string()),
});

export const reading = z
  .object({
    nodes: z.array(node),
    classes: z.record(z.string(), z.object({ hierarchy: z.array(z.string()), plugin_id: optionalText })),
    root_ids: z.array(z.string()),
    truncated: z.boolean(),
  })
  .transform(({ nodes, classes, ...rest }) => {
    const byClass = new Map(
      Object.entries(classes).map(([name, { hierarchy, plugin_id }]) => [
        name,
        { class_hierarchy: hierarchy.map(simpleNameOf).filter(Boolean), plugin_id },
      ]),
    );
    const withClass = (one: z.output<typeof node>) => ({
      ...one,
      ...(byClass.get(one.class) ?? { class_hierarchy: [], plugin_id: undefined }),
    });
    return { ...rest, nodes: nodes.map(withClass) };
  });

export type Reading = z.output<typeof reading>;
export type Component = Reading["nodes"][number];

/** As in Java: an inner class goes by its own name, and an anonymous one has none. */
function simpleNameOf(binaryName: string): string {
  return (binaryName.split(/[.$]/).at(-1) ?? "").replace(/^\d+/, "");
}

/** The nearest first. */
export function ancestorsOf({ nodes }: Reading, id: string): Component[] {
  const parents = new Map(nodes.flatMap((parent) => parent.children.map((child) => [child, parent])));
  const ancestors: Component[] = [];
  for (let up = parents.get(id); up; up = parents.get(up.id)) ancestors.push(up);
  return ancestors;
}

export function infoOf({ action_id, ...component }: Component, maxLength = BRIEF_LENGTH): ComponentInfo {
  const brief = (text: string): string => clipped(text, maxLength);
  const { name, accessible_name, text, tool_tip_text, properties } = component;
  const all = action_id ? [{ name: "action_id", value: action_id }, ...properties] : properties;
  return {
    ...component,
    name: name && brief(name),
    accessible_name: accessible_name && brief(accessible_name),
    text: text && brief(text),
    tool_tip_text: tool_tip_text && brief(tool_tip_text),
    properties: all.map((one) => ({ name: one.name, value: brief(one.value) })),
  };
}
