import { type KeyboardEvent, type PointerEvent, useLayoutEffect, useRef } from "react";
import type { Command } from "./commands";

/**
 * Props for the palette's menu, which keep the highlight on the best match until the user moves it. By itself cmdk
 * goes to the top only when the search changes, and many matches come from the server after that.
 */
export function useBestMatchHighlight(search: string, found: Command[]) {
  const menu = useRef<HTMLDivElement>(null);
  const isChosen = useRef(false);
  const order = found.map(({ id }) => id).join("\n");

  useLayoutEffect(() => {
    isChosen.current = false;
  }, [search]);
  useLayoutEffect(() => {
    if (isChosen.current && menu.current?.querySelector("[aria-selected=true]")) return;
    isChosen.current = false;
    // Unlike a controlled value, its own key also has cmdk scroll there and tell a screen reader.
    const goToTop = new window.KeyboardEvent("keydown", { key: "Home", bubbles: true });
    queueMicrotask(() => menu.current?.dispatchEvent(goToTop));
  }, [order]);

  return {
    ref: menu,
    onKeyDown({ key }: KeyboardEvent): void {
      if (["ArrowDown", "ArrowUp", "End"].includes(key)) isChosen.current = true;
    },
    onPointerMove({ target }: PointerEvent): void {
      if (target instanceof Element && target.closest("[role=option]")) isChosen.current = true;
    },
  };
}
