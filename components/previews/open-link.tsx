import { ArrowUpRight } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { usePorts } from "../monitor/use-ports";

/** More than these are in the menu of the run's own page. */
const MAX_LINKS = 2;

export const SMALL_LINK =
  "inline-flex h-7 shrink-0 cursor-pointer items-center gap-0.5 rounded-md px-2 text-xs font-medium text-accent hover:bg-hover hover:underline";

interface OpenLinkProps {
  processId: string;
  port: number;
  /** The run's. */
  name?: string;
  showsPort?: boolean;
}

export function openInNewTab(path: string): void {
  window.open(path, "_blank", "noopener");
}

/** Opens the app on a run's port in a new tab. Only those who may open it see the link. */
export function OpenLink({ processId, port, name, showsPort }: OpenLinkProps): ReactNode {
  const { urls } = useClient();
  if (!useMay()("preview_open")) return null;
  const label = `Open :${port}${name ? ` of ${name}` : ""}`;
  return (
    <a
      href={urls.openPath(processId, port)}
      target="_blank"
      rel="noreferrer"
      aria-label={label}
      className={SMALL_LINK}
    >
      {showsPort ? `Open :${port}` : "Open"}
      <ArrowUpRight className="size-3" />
    </a>
  );
}

export function OpenLinks({ processId, name }: Omit<OpenLinkProps, "port">): ReactNode {
  const ports = usePorts(processId);
  return ports
    .slice(0, MAX_LINKS)
    .map((port) => (
      <OpenLink key={port} processId={processId} port={port} name={name} showsPort={ports.length > 1} />
    ));
}

/** A row of a listbox can hold no control, so this is for the pointer only. The run's header has the real link. */
export function PortInRow({ processId, port }: OpenLinkProps): ReactNode {
  const { urls } = useClient();
  if (!useMay()("preview_open")) return `:${port}`;
  const open = (event: MouseEvent): void => {
    event.stopPropagation();
    openInNewTab(urls.openPath(processId, port));
  };
  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/no-static-element-interactions -- See above.
    <span title={`Open port ${port}`} onClick={open} className="text-accent hover:underline">
      :{port}
      <ArrowUpRight className="inline size-3" />
    </span>
  );
}
