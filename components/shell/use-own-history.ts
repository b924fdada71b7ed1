import { useEffect } from "react";

/**
 * Next.js notes in each entry of the history which page it was showing. After a reload in another view, Back would have
 * it fetch that page for an address that is not its own. Any page can show any view, so it is told of this one instead.
 * Call it in the first render, so that it hears of Back before Next.js does.
 */
export function useOwnHistory(): void {
  useEffect(() => {
    const state: unknown = history.state;
    const retell = (event: PopStateEvent): void => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      History.prototype.replaceState.call(history, state, "");
      dispatchEvent(new PopStateEvent("popstate", { state }));
    };
    addEventListener("popstate", retell);
    return () => removeEventListener("popstate", retell);
  }, []);
}
