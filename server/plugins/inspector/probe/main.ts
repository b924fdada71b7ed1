/** The probe runs inside each inspected document. It is bundled by itself, and takes only types from the rest of the server. */
import type { ErrorCode } from "../../../kernel/errors";
import type { ComponentInfo, Point } from "../schemas";
import type { NameQuery, Paging, PropertyQuery, TreeQuery, XpathQuery } from "../target";
import { BRIEF, describe } from "./describe";
import { boundsOf, elementAt, focusedElement, is, isVisible, lineageOf } from "./dom";
import { isEnabled } from "./facts";
import { focus, isOpenDropdown, middleOf, reveal, settle, standInsOf } from "./input";
import { labelPointOf, Widget } from "./items";
import { forgetPasswords, isPassword } from "./passwords";
import { propertiesOf } from "./properties";
import { Refusal, Registry } from "./registry";
import { findByName } from "./search";
import { cssSelectorOf, xpathOf } from "./selectors";
import { foldedChildrenOf, readTree } from "./tree";
import { findByXpath } from "./xpath";

interface WhichItem {
  id: string;
  index: number;
  text: string;
}

function methodsOf(registry: Registry) {
  const idsOf = (elements: Element[]): string[] => elements.map((element) => registry.idOf(element));
  const brief = (element: Element): ComponentInfo =>
    describe(registry, element, foldedChildrenOf(element), BRIEF);
  const found = (elements: Element[], { offset, limit }: Paging) => ({
    matches: elements.slice(offset, offset + limit).map(brief),
    total: elements.length,
  });

  return {
    tree: (query: TreeQuery) => readTree(registry, query),

    findByName: (query: NameQuery & Paging) => found(findByName(query), query),

    findByXpath(query: XpathQuery & Paging) {
      const elements = findByXpath(query.xpath);
      const shown = query.includeInvisible ? elements : elements.filter(isVisible);
      return { ...found(shown, query), hidden: elements.length - shown.length };
    },

    findAt({ x, y }: Point) {
      const element = elementAt(x, y);
      return element ? lineageOf(element).map(brief) : [];
    },

    lineage: ({ id }: { id: string }) => lineageOf(registry.get(id)).map(brief),

    properties(query: PropertyQuery & { id: string }) {
      const element = registry.get(query.id);
      return {
        component: describe(registry, element, [], BRIEF),
        properties: propertiesOf(element, query),
        selectors: { css: cssSelectorOf(element), xpath: xpathOf(element) },
      };
    },

    items: ({ id, ...paging }: Paging & { id: string }) => new Widget(registry.get(id)).page(paging),

    /** Undefined if the item at that index has another text by now. */
    findItem({ id, index, text }: WhichItem) {
      const widget = new Widget(registry.get(id));
      const element = widget.elements[index];
      const item = element && widget.itemAt(index);
      if (!element || item?.text !== text) return undefined;
      const aim = { component_id: registry.idOf(element), ...labelPointOf(element) };
      return { item, aim, isNative: widget.isNative, isInPopup: widget.type === "comboBox" };
    },

    chooseOption: ({ id, index }: WhichItem) => new Widget(registry.get(id)).chooseOption(index),

    /** Scrolls it into view, and says where it then is. */
    reveal({ id }: { id: string }) {
      const element = registry.get(id);
      reveal(element);
      return {
        visible: isVisible(element),
        enabled: isEnabled(element),
        bounds: boundsOf(element),
        middle: middleOf(element),
        standInIds: idsOf(standInsOf(element)),
        lineageIds: idsOf(lineageOf(element)),
      };
    },

    focus: ({ id }: { id: string }) => focus(registry.get(id)),

    focused() {
      const element = focusedElement();
      if (!element) return undefined;
      const isFrame = is(element, "iframe, frame, object");
      return { id: registry.idOf(element), isFrame, isOpenDropdown: isOpenDropdown(element) };
    },

    /** For the server to conceal. It goes no further. */
    focusedPassword() {
      const focused = focusedElement();
      return focused && isPassword(focused) ? focused.value : undefined;
    },

    /** Where the document of a frame element is drawn. */
    placeFrame(_input: object, element?: Element) {
      if (!element?.isConnected) return undefined;
      const { x, y, width } = boundsOf(element);
      const { paddingLeft, paddingTop } = getComputedStyle(element);
      const scale = width / (element as HTMLElement).offsetWidth || 1;
      return {
        hostId: registry.idOf(element),
        visible: isVisible(element),
        x: x + (element.clientLeft + Number.parseFloat(paddingLeft)) * scale,
        y: y + (element.clientTop + Number.parseFloat(paddingTop)) * scale,
        scale,
      };
    },

    settle: ({ quietMs, maxMs }: { quietMs: number; maxMs: number }) => settle(quietMs, maxMs),
  };
}

export type ProbeMethods = ReturnType<typeof methodsOf>;

/** `prefix` starts every component id of the document. */
export type ProbeReply = { prefix: string; value?: unknown; error?: { code: ErrorCode; message: string } };

/** Takes and gives JSON text, which crosses to the server several times faster than objects do. */
export type Probe = (method: keyof ProbeMethods, input: string, element?: Element) => Promise<string>;

export function createProbe(prefix: string): Probe {
  const methods = methodsOf(new Registry(prefix));
  return async (method, input, element) => {
    try {
      const value: unknown = await methods[method](JSON.parse(input) as never, element);
      return JSON.stringify({ prefix, value } satisfies ProbeReply);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ prefix, error: { code: error.code, message: error.message } });
    } finally {
      forgetPasswords();
    }
  };
}
