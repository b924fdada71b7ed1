import { type ComponentProps, createContext, type MouseEvent, type ReactNode, use } from "react";
import { toast } from "sonner";
import type { Client } from "../api/client";
import { useClient, useFrontConnection } from "../api/provider";
import { InPalette } from "./in-palette";

interface Views {
  paths: string[];
  preload: (client: Client, href: string) => void;
}

/** The views that this document can show in place of the open one. A guest's page has none. */
export const ViewsContext = createContext<Views>({ paths: [], preload: () => {} });

interface LinkProps extends ComponentProps<"a"> {
  href: string;
  /** For the palette, where the children are not plain text. */
  label?: string;
}

/** A link within the dashboard. Its view is fetched once it is pointed at, and not as soon as it is on screen. */
export function Link({ href, label, onPointerEnter, onClick, children, ...rest }: LinkProps): ReactNode {
  const client = useClient();
  const views = use(ViewsContext);
  const navigate = useNavigate();
  return (
    <InPalette label={label}>
      <a
        {...rest}
        href={href}
        onPointerEnter={(event) => {
          views.preload(client, href);
          onPointerEnter?.(event);
        }}
        onClick={(event) => {
          onClick?.(event);
          if (event.defaultPrevented || opensElsewhere(event)) return;
          event.preventDefault();
          navigate(href);
        }}
      >
        {children}
      </a>
    </InPalette>
  );
}

function opensElsewhere({
  metaKey,
  ctrlKey,
  shiftKey,
  altKey,
  currentTarget,
}: MouseEvent<HTMLAnchorElement>): boolean {
  return metaKey || ctrlKey || shiftKey || altKey || currentTarget.target !== "";
}

/**
 * Goes where a `Link` would. It only changes the address, which `CurrentView` follows. Next's router would ask the
 * server for the page, then for its code, and only then let it ask for its data.
 */
export function useNavigate(): (href: string, step?: "push" | "replace") => void {
  const client = useClient();
  const views = use(ViewsContext);
  const serverIsAway = useFrontConnection() === "reconnecting";
  return (href, step = "push") => {
    const target = new URL(href, location.href);
    const opensInPlace =
      target.origin === location.origin && [location.pathname, ...views.paths].includes(target.pathname);
    if (!opensInPlace) return location.assign(href);
    if (serverIsAway)
      return void toast.error("That cannot be opened until the server is back.", { id: "server-away" });
    views.preload(client, href);
    const isSamePlace = target.href === location.href;
    history[step === "push" && !isSamePlace ? "pushState" : "replaceState"](null, "", href);
  };
}

/** Ask at the moment of acting: the address changes at once, and the view on screen only follows. */
export function isAt(path: string): boolean {
  return location.pathname === path;
}
