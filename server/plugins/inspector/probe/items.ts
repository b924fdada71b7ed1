/** The web's trees, lists, tables, tabs and combo boxes: HTML's own, and those that ARIA roles declare. */
import { clipped } from "../../../../shared/clipped";
import type { Item, Point, WidgetType } from "../schemas";
import type { Items, Paging } from "../target";
import { boundsOf, childrenOf, drawnNodes, is, isElement, isRendered, isText, lineageOf } from "./dom";
import { accessibleNameOf, isEnabled, roleOf, shownText } from "./facts";

const MAX_SELECTION = 100;
const MAX_TEXT_LENGTH = 2000;
const LABEL_INSET_PX = 4;
const CONTROLS = "a[href], button, select, textarea, [role=button], [role=link]";

/** By the widget's role: its type, and the role of its items. */
const WIDGETS: Record<string, [WidgetType, RegExp]> = {
  combobox: ["comboBox", /^option$/],
  listbox: ["list", /^option$/],
  list: ["list", /^listitem$/],
  menu: ["list", /^menuitem/],
  tree: ["tree", /^treeitem$/],
  treegrid: ["tree", /^row$/],
  tablist: ["tabbedPane", /^tab$/],
  table: ["table", /^row$/],
  grid: ["table", /^row$/],
};

const isGroup = (element: Element): boolean => is(element, "ul, ol, [role=group]");
const isOn = (element: Element, state: string): boolean => element.getAttribute(`aria-${state}`) === "true";

export class Widget {
  readonly type: WidgetType;
  readonly elements: Element[];
  readonly #depths: number[];

  constructor(private readonly root: Element) {
    const [type, itemRole] = WIDGETS[roleOf(root) ?? ""] ?? ["unsupported"];
    this.type = type;
    this.elements = itemRole ? this.#collect(itemRole) : [];
    const items = new Set(type === "tree" ? this.elements : []);
    // A tree is either nested, or flat with a level on each row.
    this.#depths = [...items].map(
      (element) =>
        (Number(element.getAttribute("aria-level")) ||
          lineageOf(element).filter((up) => items.has(up)).length) - 1,
    );
  }

  page({ offset, limit }: Paging): Items {
    const indexes = [...this.elements.keys()];
    const selected = indexes.filter((index) => isSelected(this.elements[index] as Element));
    const closed = this.type === "comboBox" && !this.isNative && !isOn(this.root, "expanded");
    const total = this.elements.length;
    const declared =
      this.root.getAttribute("aria-rowcount") ?? this.elements[0]?.getAttribute("aria-setsize");
    return {
      widget_type: this.type,
      items: indexes.slice(offset, offset + limit).map((index) => this.itemAt(index)),
      total,
      selection: selected.slice(0, MAX_SELECTION).map((index) => this.itemAt(index)),
      closed,
      warnings: [
        ...(closed && total === 0 ? ["It has no items while it is closed. ui_select_item opens it."] : []),
        ...(Number(declared) > total + 1
          ? [`The page draws ${total} of ${declared}. Scroll for the rest.`]
          : []),
      ],
    };
  }

  itemAt(index: number): Item {
    const element = this.elements[index] as Element;
    const depth = this.#depths[index] ?? 0;
    const text = itemTextOf(element);
    const path = this.type === "tree" ? [text] : [];
    for (let above = index - 1, level = depth; above >= 0 && level > 0; above -= 1) {
      if ((this.#depths[above] ?? 0) >= level) continue;
      level = this.#depths[above] ?? 0;
      path.unshift(itemTextOf(this.elements[above] as Element));
    }
    return {
      index,
      text,
      selected: isSelected(element),
      enabled: isEnabled(element) && isEnabled(this.root) && !(this.isNative && is(this.root, "[readonly]")),
      path,
      depth,
      expanded: isOn(element, "expanded"),
      leaf: !element.hasAttribute("aria-expanded"),
    };
  }

  /** The browser draws the options of a select or a datalist outside the page, where no click reaches. */
  get isNative(): boolean {
    return is(this.root, "select, input[list]");
  }

  chooseOption(index: number): void {
    const { value } = this.elements[index] as HTMLOptionElement;
    if (is(this.root, "select")) (this.root as HTMLSelectElement).selectedIndex = index;
    // Through the prototype, since React ignores a change that went through its own setter.
    else Reflect.set(HTMLInputElement.prototype, "value", value, this.root);
    for (const type of ["input", "change"])
      this.root.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }

  #collect(itemRole: RegExp): Element[] {
    const { root, type } = this;
    if (is(root, "select")) return [...(root as HTMLSelectElement).options];
    if (is(root, "input[list]")) return [...((root as HTMLInputElement).list?.options ?? [])];
    const within = (parent: Element): Element[] =>
      childrenOf(parent).flatMap((child) => {
        if (type !== "comboBox" && !isRendered(child)) return [];
        if (!itemRole.test(roleOf(child) ?? "")) return within(child);
        if (isHeaderRow(child)) return [];
        return type === "tree" ? [child, ...within(child)] : [child];
      });
    const ids = ["aria-controls", "aria-owns"].flatMap((name) => root.getAttribute(name)?.split(/\s+/) ?? []);
    const popups = ids.flatMap((id) => (root.getRootNode() as Document).getElementById(id) ?? []);
    return [...new Set([root, ...(type === "comboBox" ? popups : [])].flatMap(within))];
  }
}

/**
 * Where to click, from the item's corner: the start of its first text. Its middle may be a child's row, or a button
 * that deletes it. A control's text comes last, for an item that is only a link.
 */
export function labelPointOf(element: Element): Point {
  const item = boundsOf(element);
  const pointsIn = (parent: Element, isLeftOut: (part: Element) => boolean): Point[] =>
    [...drawnNodes(parent)].flatMap((node) => {
      if (isElement(node)) return isRendered(node) && !isLeftOut(node) ? pointsIn(node, isLeftOut) : [];
      if (!isText(node) || node.data.trim() === "") return [];
      const range = document.createRange();
      range.selectNode(node);
      const [line] = range.getClientRects();
      if (!line) return [];
      const x = line.x + Math.min(line.width / 2, LABEL_INSET_PX) - item.x;
      const y = line.y + line.height / 2 - item.y;
      return x >= 0 && y >= 0 && x < item.width && y < item.height ? { x, y } : [];
    });
  const [point] = [
    ...pointsIn(element, (part) => isGroup(part) || is(part, CONTROLS)),
    ...pointsIn(element, isGroup),
  ];
  return point ?? { x: -1, y: -1 };
}

function isSelected(element: Element): boolean {
  return is(element, "option:checked") || isOn(element, "selected") || isOn(element, "checked");
}

function cellsOf(row: Element): Element[] {
  return childrenOf(row).flatMap((child) =>
    /cell$|header$/.test(roleOf(child) ?? "") ? child : cellsOf(child),
  );
}

function isHeaderRow(element: Element): boolean {
  const cells = roleOf(element) === "row" ? cellsOf(element) : [];
  return cells.length > 0 && cells.every((cell) => is(cell, "th:not([scope=row]), [role=columnheader]"));
}

function itemTextOf(element: Element): string {
  if (is(element, "option"))
    return (element as HTMLOptionElement).label || (element as HTMLOptionElement).value;
  const cells = roleOf(element) === "row" ? cellsOf(element) : [];
  const texts = (cells.length > 0 ? cells : [element]).map(
    (part) => shownText(part, isGroup) || (accessibleNameOf(part) ?? ""),
  );
  return clipped(texts.join(" | "), MAX_TEXT_LENGTH);
}
