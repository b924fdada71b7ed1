import { clipped } from "../../../../shared/clipped";
import type { ComponentInfo, Property } from "../schemas";
import type { Detail } from "../target";
import { boundsOf, isVisible } from "./dom";
import { accessibleNameOf, isEnabled, nameOf, roleOf, statesOf, textOf, toolTipOf } from "./facts";
import { HIDDEN, isPassword } from "./passwords";
import type { Registry } from "./registry";

export const BRIEF: Detail = { includeProperties: false, maxLength: 200 };

export function describe(
  registry: Registry,
  element: Element,
  children: Element[],
  { includeProperties, maxLength }: Detail,
): ComponentInfo {
  const brief = (text: string | null | undefined): string | undefined =>
    text ? clipped(text, maxLength) : undefined;
  return {
    id: registry.idOf(element),
    class: element.localName,
    class_hierarchy: interfacesOf(element),
    css_classes: brief(element.getAttribute("class")?.trim()),
    name: brief(nameOf(element)),
    accessible_name: brief(accessibleNameOf(element)),
    accessible_role: roleOf(element),
    bounds: boundsOf(element),
    visible: isVisible(element),
    enabled: isEnabled(element),
    states: statesOf(element),
    text: brief(textOf(element)),
    tool_tip_text: brief(toolTipOf(element)),
    properties: includeProperties ? attributesOf(element, maxLength) : [],
    children: children.map((child) => registry.idOf(child)),
  };
}

export function attributesOf(element: Element, maxLength: number): Property[] {
  return element.getAttributeNames().map((name) => {
    const value = element.getAttribute(name) ?? "";
    const isSecret = name === "value" && value !== "" && isPassword(element);
    return { name: `attribute.${name}`, value: isSecret ? HIDDEN : clipped(value, maxLength) };
  });
}

export function interfacesOf(element: Element): string[] {
  const names: string[] = [];
  let prototype = Object.getPrototypeOf(element) as object | null;
  while (prototype && prototype.constructor.name !== "Element") {
    if (prototype.constructor.name) names.push(prototype.constructor.name);
    prototype = Object.getPrototypeOf(prototype) as object | null;
  }
  return names;
}
