/** Gets an element ready for the mouse or the keyboard. The events themselves come from the browser. */
import type { Point } from "../schemas";
import { focusedElement, is, labelsOf, lineageOf } from "./dom";
import { roleOf } from "./facts";

const CONTROL_ROLES =
  /^(button|link|tab|option|treeitem|menuitem\w*|checkbox|radio|switch|combobox|textbox)$/;

export function reveal(element: Element): void {
  // Chromium's own method, which leaves alone what is already in view.
  (element as Element & { scrollIntoViewIfNeeded(): void }).scrollIntoViewIfNeeded();
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}

/** The middle of the part that is in the viewport. A link that wraps has several boxes, and a gap between. */
export function middleOf(element: Element): Point {
  const boxes = [...element.getClientRects()];
  const box = boxes.find(({ width, height }) => width > 0 && height > 0) ?? element.getBoundingClientRect();
  return {
    x: (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2,
    y: (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2,
  };
}

/** A click on any of these counts as one on the element: itself, the control that it is part of, its labels. */
export function standInsOf(element: Element): Element[] {
  const control = lineageOf(element).find((up) => CONTROL_ROLES.test(roleOf(up) ?? ""));
  return [element, ...(control ? [control] : []), ...labelsOf(element)];
}

/** Returns whether the focus is now on the element or inside it. */
export function focus(element: Element): boolean {
  const hasFocus = (): boolean => {
    const focused = focusedElement();
    return focused !== undefined && (lineageOf(focused).includes(element) || focused === controlOf(element));
  };
  if (hasFocus()) return true;
  (element as HTMLElement).focus();
  if (!hasFocus()) return false;
  moveCaretToEnd(focusedElement() as HTMLElement);
  return true;
}

/** A select whose list is open. One that the page styles as `base-select` draws its list in the page. */
export function isOpenDropdown(element: Element): boolean {
  // Inside :is(), a browser that does not know :open matches nothing, and does not throw.
  return is(element, "select:is(:open)") && getComputedStyle(element).appearance !== "base-select";
}

function controlOf(element: Element): Element | null | undefined {
  return (element as Partial<HTMLLabelElement>).control;
}

function moveCaretToEnd(field: HTMLElement): void {
  if (field.isContentEditable || is(field, "input, textarea"))
    getSelection()?.modify("move", "forward", "documentboundary");
}

/** Resolves once the document has not changed for `quietMs`, or else after `maxMs`. */
export function settle(quietMs: number, maxMs: number): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      observer.disconnect();
      clearTimeout(quiet);
      clearTimeout(limit);
      resolve();
    };
    let quiet = setTimeout(finish, quietMs);
    const limit = setTimeout(finish, maxMs);
    const observer = new MutationObserver(() => {
      clearTimeout(quiet);
      quiet = setTimeout(finish, quietMs);
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
}
