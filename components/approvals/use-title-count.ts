import { useEffect } from "react";

/** Puts "(2) " before the tab's title, whichever view is open. */
export function useTitleCount(count: number): void {
  useEffect(() => {
    if (count === 0) return undefined;
    const prefix = `(${count}) `;
    const mark = (): void => {
      if (document.title && !document.title.startsWith(prefix)) document.title = prefix + document.title;
    };
    // Each view brings a title of its own.
    const observer = new MutationObserver(mark);
    observer.observe(document.head, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      observer.disconnect();
      if (document.title.startsWith(prefix)) document.title = document.title.slice(prefix.length);
    };
  }, [count]);
}
