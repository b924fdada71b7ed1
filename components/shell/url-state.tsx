import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useEffect } from "react";

let isGuarded = false;

/** Lets its children keep state in the address. Mount it after hydration, when Next.js has wrapped `history`. */
export function UrlStateProvider({ children }: { children: ReactNode }): ReactNode {
  useEffect(() => {
    if (!isGuarded) guardAddress();
    isGuarded = true;
  }, []);
  return <NuqsAdapter>{children}</NuqsAdapter>;
}

/**
 * Next.js writes an address again once it has drawn it, even over a later one. A reload or the next change
 * would then start from the older state.
 */
function guardAddress(): void {
  const superseded = new Set<string>();
  for (const method of ["pushState", "replaceState"] as const) {
    const write = history[method].bind(history);
    history[method] = (state: object | null, unused, url) => {
      // Next.js marks the entries that it writes itself.
      if (!state || !("__NA" in state)) {
        superseded.add(location.href);
        return write(state, unused, url);
      }
      const { href } = new URL(url ?? "", location.href);
      if (method === "replaceState" && href !== location.href && superseded.has(href)) return;
      superseded.clear();
      write(state, unused, url);
    };
  }
}
