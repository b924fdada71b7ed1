import { matcherFor } from "../../../../shared/text-matcher";
import type { NameQuery, SearchField } from "../target";
import { allElements, isVisible } from "./dom";
import { accessibleNameOf, textOf, toolTipOf } from "./facts";

const FIELDS = {
  name: (element) => ["id", "name", "data-testid"].map((name) => element.getAttribute(name)),
  text: (element) => [textOf(element)],
  accessible_name: (element) => [accessibleNameOf(element)],
  tool_tip_text: (element) => [toolTipOf(element)],
  class_name: (element) => [element.localName, ...element.classList],
} satisfies Record<SearchField, (element: Element) => (string | null | undefined)[]>;

export function findByName(query: NameQuery): Element[] {
  const passes = matcherFor(query);
  return allElements(query.includeInvisible).filter(
    (element) =>
      (query.includeInvisible || isVisible(element)) &&
      query.searchIn.some((field) => FIELDS[field](element).some((value) => value && passes(value))),
  );
}
