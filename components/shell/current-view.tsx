"use client";

import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { PAGES } from "./pages";

/** The view that the address names. `children` is the one at `path`, which came with the page. */
export function CurrentView({ path, children }: { path: string; children: ReactNode }): ReactNode {
  // The server gives the same page for these spellings.
  const pathname = usePathname().replace(/(\.html|\/)$/, "");
  const { title, View } = PAGES[pathname] ?? {};
  useEffect(() => {
    if (title) document.title = `${title} · Porthole`;
  }, [title]);
  const [hasMoved, setHasMoved] = useState(false);
  if (pathname !== path && !hasMoved) setHasMoved(true);

  return (
    <>
      {View && pathname !== path ? <View /> : children}
      <p aria-live="polite" className="sr-only">
        {hasMoved && `${title} · Porthole`}
      </p>
    </>
  );
}
