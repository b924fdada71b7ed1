import { computeAccessibleDescription } from "dom-accessibility-api";
import { clipped } from "../../../../shared/clipped";
import type { Property } from "../schemas";
import type { PropertyQuery } from "../target";
import { attributesOf, interfacesOf } from "./describe";
import { focusedElement, is, isVisible } from "./dom";
import { accessibleNameOf, isEnabled, nameOf, roleOf, textOf, toolTipOf } from "./facts";
import { withoutPasswords } from "./passwords";

const MAX_LENGTH = 2000;
const STATES = [
  "checked",
  "selected",
  "expanded",
  "pressed",
  "current",
  "invalid",
  "required",
  "busy",
  "level",
];
const STYLES = `display position z-index margin border-width padding overflow color background-color opacity
  visibility font-family font-size font-weight line-height cursor pointer-events`.split(/\s+/);

type Values = Record<string, string | number | boolean | null | undefined>;

export function propertiesOf(element: Element, query: PropertyQuery): Property[] {
  return [
    ...listed("", basicsOf(element)),
    ...(query.includeAccessibleContext ? listed("accessible.", accessibleContextOf(element)) : []),
    ...(query.includeClientProperties ? attributesOf(element, MAX_LENGTH) : []),
    ...(query.includeClientProperties ? listed("style.", stylesOf(element)) : []),
  ];
}

function basicsOf(element: Element): Values {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  const overflows = clientHeight > 0 && (scrollWidth > clientWidth || scrollHeight > clientHeight);
  return {
    interface: interfacesOf(element)[0],
    name: nameOf(element),
    text: textOf(element),
    tool_tip_text: toolTipOf(element),
    visible: isVisible(element),
    enabled: isEnabled(element),
    focused: focusedElement() === element,
    checked: is(element, "[type=checkbox], [type=radio]") ? is(element, ":checked") : undefined,
    validation_message: (element as Partial<HTMLInputElement>).validationMessage,
    scroll: overflows ? `${scrollLeft}, ${scrollTop} in ${scrollWidth} × ${scrollHeight}` : undefined,
  };
}

function accessibleContextOf(element: Element): Values {
  const description = computeAccessibleDescription(element, { computedStyleSupportsPseudoElements: true });
  return {
    role: roleOf(element),
    name: accessibleNameOf(element),
    description: withoutPasswords(element, description),
    focusable: ((element as Partial<HTMLElement>).tabIndex ?? -1) >= 0,
    ...Object.fromEntries(STATES.map((state) => [state, element.getAttribute(`aria-${state}`)])),
  };
}

function stylesOf(element: Element): Values {
  const style = getComputedStyle(element);
  return Object.fromEntries(STYLES.map((name) => [name, style.getPropertyValue(name)]));
}

function listed(prefix: string, values: Values): Property[] {
  return Object.entries(values)
    .map(([name, value]) => ({ name: prefix + name, value: clipped(String(value ?? ""), MAX_LENGTH) }))
    .filter(({ value }) => value !== "");
}
