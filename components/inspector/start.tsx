import { useQuery } from "@tanstack/react-query";
import { Globe, LayoutDashboard, type LucideIcon, SquareTerminal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ToolInputs, ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { detailOf, iconOf, useAttachIde, useRunningIdes } from "../ides/use-running-ides";
import { Button, PlainButton } from "../ui/button";
import { FormError, Input } from "../ui/field";
import { IconButton } from "../ui/icon-button";
import { Section } from "../ui/section";
import { Segmented } from "../ui/segmented";
import { DASHBOARD_PAGE, usePlace } from "./place";
import { closeLabelOf, PAGE_ICONS, titleOf, useAttach, useDetach, usePages } from "./use-pages";

const KINDS = { url: "Address", cdp_url: "Running browser" };
const HINTS = {
  url: "A port or a URL. It opens in a browser on the box, so localhost is the box.",
  cdp_url: "Chromium or an Electron app that was started with --remote-debugging-port.",
};
const ON_LOOPBACK = /^(127\.|::1$|::$|0\.0\.0\.0$|\*$)/;

type Port = ToolOutputs["host_list_ports"]["ports"][number];

/** What can be inspected. */
export function Start(): ReactNode {
  const { show, showProcess } = usePlace();
  const [kind, setKind] = useState<keyof typeof KINDS>("url");
  const [address, setAddress] = useState("");
  const [target, setTarget] = useState("");
  const attach = useAttach();
  const open = (input: ToolInputs["ui_attach"]): void =>
    attach.mutate(input, { onSuccess: ({ page_id }) => show(page_id) });

  const submit = (): void => {
    const full = /^:?\d+(\/|$)/.test(address.trim())
      ? `localhost:${address.trim().replace(/^:/, "")}`
      : address;
    open(kind === "url" ? { url: full } : { cdp_url: full, target: target.trim() || undefined });
  };
  const openPort = ({ process_id, port, address: ip }: Port): void =>
    process_id
      ? showProcess(process_id, port)
      : open({ url: `${ip.startsWith("127.") ? ip : "localhost"}:${port}` });

  return (
    <div className="h-full overflow-y-auto">
      <div className="mx-auto flex max-w-2xl flex-col gap-7 px-4 py-6 md:py-12">
        <Section
          title="Inspect a page"
          description="See a UI that runs on the box, with no port forwarding."
          actions={<Segmented label="What to inspect" value={kind} options={KINDS} onChange={setKind} />}
        >
          <form
            onSubmit={(event) => {
              event.preventDefault();
              if (!attach.isPending) submit();
            }}
            className="flex flex-col gap-2"
          >
            <div className="flex gap-1.5">
              <Input
                required
                aria-label={kind === "url" ? "Address" : "Debugging address"}
                placeholder={kind === "url" ? "localhost:3000" : "localhost:9222"}
                value={address}
                onChange={(event) => setAddress(event.target.value)}
                className="font-mono"
              />
              {kind === "cdp_url" && (
                <Input
                  aria-label="Part of the tab's title or URL"
                  placeholder="Tab (optional)"
                  value={target}
                  onChange={(event) => setTarget(event.target.value)}
                  className="max-w-36"
                />
              )}
              <Button type="submit" variant="primary" aria-disabled={attach.isPending}>
                {attach.isPending ? "Opening…" : "Open"}
              </Button>
            </div>
            <p className="text-xs text-muted">{HINTS[kind]}</p>
            {attach.error && <FormError>{attach.error.message}</FormError>}
          </form>
        </Section>
        <OpenPages />
        <RunningIdes />
        <Ports onOpen={openPort} />
      </div>
    </div>
  );
}

function OpenPages(): ReactNode {
  const { show } = usePlace();
  const { data, error } = usePages();
  const detach = useDetach();
  const pages = data?.pages ?? [];
  return (
    <List title="Pages" note={error?.message}>
      {pages.every(({ kind }) => kind !== "dashboard") && (
        <Row
          icon={LayoutDashboard}
          title="This dashboard"
          detail="As you see it, in a browser of its own"
          onOpen={() => show(DASHBOARD_PAGE)}
        />
      )}
      {pages.map((page) => (
        <Row
          key={page.page_id}
          icon={PAGE_ICONS[page.kind]}
          title={titleOf(page)}
          detail={page.url}
          onOpen={() => show(page.page_id)}
        >
          <IconButton
            icon={X}
            label={closeLabelOf(page, titleOf(page))}
            onClick={() => detach(page.page_id)}
          />
        </Row>
      ))}
    </List>
  );
}

/** Those that are attached and have a window are among the pages. A VS Code is inspected by its port, as any web page is. */
function RunningIdes(): ReactNode {
  const { show } = usePlace();
  const pageIds = usePages().data?.pages.map(({ page_id }) => page_id) ?? [];
  const ides =
    useRunningIdes().data?.ides.filter(
      ({ kind, ide_id = "" }) => kind !== "vscode" && !pageIds.includes(ide_id),
    ) ?? [];
  const attach = useAttachIde(({ page_id, name }) =>
    page_id ? show(page_id) : toast.info(`${name} has no window. The Explorer shows its health.`),
  );
  if (ides.length === 0) return null;
  return (
    <List title="Running IDEs and JVMs">
      {ides.map((ide) => (
        <Row
          key={ide.pid}
          icon={iconOf(ide)}
          title={ide.name}
          detail={detailOf(ide)}
          onOpen={() => attach(ide)}
          verb={ide.attached ? undefined : "Attach"}
        />
      ))}
    </List>
  );
}

function Ports({ onOpen }: { onOpen: (port: Port) => void }): ReactNode {
  const { data, error } = useQuery(useClient().tools.host_list_ports.queryOptions({}, { staleTime: 0 }));
  const reachable = data?.ports.filter(({ address }) => ON_LOOPBACK.test(address)) ?? [];
  const ports = [...new Map(reachable.map((held) => [held.port, held])).values()].toSorted(
    (a, b) => Number(!a.process_id) - Number(!b.process_id),
  );
  const emptiness = data
    ? "Nothing listens on loopback. Launch a dev server, and it appears here."
    : "Looking…";
  return (
    <List title="Listening on the box" note={error?.message ?? (ports.length === 0 ? emptiness : undefined)}>
      {ports.map((held) => (
        <Row
          key={held.port}
          icon={held.process_id ? SquareTerminal : Globe}
          title={`:${held.port} ${held.run_name ?? held.name ?? ""}`}
          detail={held.command ?? (held.name ? "" : "Another user's process")}
          onOpen={() => onOpen(held)}
        />
      ))}
    </List>
  );
}

function List({ title, note, children }: { title: string; note?: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h2 className="mb-1.5 text-xs font-medium text-muted">{title}</h2>
      <ul aria-label={title} className="divide-y overflow-hidden rounded-lg border">
        {children}
        {note && <li className="px-3 py-2 text-muted">{note}</li>}
      </ul>
    </div>
  );
}

interface RowProps {
  icon: LucideIcon;
  title: string;
  detail: string;
  /** What opening it does, where that is more than to show it. */
  verb?: string;
  onOpen: () => void;
  children?: ReactNode;
}

function Row({ icon: Icon, title, detail, verb, onOpen, children }: RowProps): ReactNode {
  return (
    <li className="flex items-center pr-1 hover:bg-panel">
      <PlainButton
        onClick={onOpen}
        className="flex h-9 min-w-0 grow cursor-pointer items-center gap-2 rounded-lg px-3 text-left"
      >
        <Icon className="size-3.5 shrink-0 text-muted" />
        <span className="max-w-2/3 shrink-0 truncate font-medium">{title}</span>{" "}
        <span className="truncate text-xs text-muted">{detail}</span>{" "}
        {verb && <span className="ml-auto shrink-0 text-xs text-accent">{verb}</span>}
      </PlainButton>
      {children}
    </li>
  );
}
