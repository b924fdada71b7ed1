import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Command as Menu } from "cmdk";
import { Check, ChevronsUpDown, Server } from "lucide-react";
import { usePathname } from "next/navigation";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { HostInfo } from "@/server/plugins/fleet/schemas";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { containsWords } from "@/shared/words";
import { HostIcon, HostState } from "./host-state";
import { isChosen, urlsOn, useHosts } from "./use-hosts";

const MAX_LISTED = 50;

/** Names the box that the dashboard shows. On a hub, it also chooses another. */
export function HostPicker({ className }: { className: string }): ReactNode {
  const { data: info } = useQuery(useClient().tools.host_get_info.queryOptions({}));
  const { data: fleet } = useHosts();
  if (fleet?.fleet_role === "hub") return <Picker hosts={fleet.hosts} className={className} />;
  if (!info || !fleet) return null;
  return (
    <span title={`Porthole ${info.version}`} className={clsx(className, "min-w-0")}>
      <Server />
      <span className="truncate">{fleet.fleet_role === "box" ? fleet.hosts[0]?.name : info.name}</span>
    </span>
  );
}

function Picker({ hosts, className }: { hosts: HostInfo[]; className: string }): ReactNode {
  const { host: chosen } = useClient();
  const [navigate, pathname] = [useNavigate(), usePathname()];
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState("");
  // The view stays, and what was chosen in it goes, since its ids mean nothing on another box.
  const choose = (host: HostInfo): void => {
    setOpen(false);
    if (!isChosen(host, chosen)) navigate(urlsOn(host).view(pathname));
  };
  useCommands([
    {
      id: "host.pick",
      group: "Hosts",
      label: "Switch host…",
      icon: Server,
      key: "h",
      run: () => setOpen(true),
    },
  ]);
  const name = chosen ?? hosts[0]?.name;
  const found = hosts.filter((host) => containsWords(host.name, search));

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        aria-label={`Host: ${name}`}
        className={clsx(
          className,
          "-mx-1 h-full min-w-0 cursor-pointer px-2 font-medium",
          chosen ? "bg-accent-fill text-on-accent" : "text-ink hover:bg-hover",
        )}
      >
        <Server />
        <span className="truncate">{name}</span>
        <ChevronsUpDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Switch host"
          side="top"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 w-80 max-w-[100vw-1rem] rounded-lg border border-line-strong bg-raised shadow-lg"
        >
          <Menu label="Find a host" shouldFilter={false} vimBindings={false} loop>
            <Menu.Input
              value={search}
              onValueChange={setSearch}
              placeholder="Find a host…"
              className="h-9 w-full border-b px-3 outline-none"
            />
            <Menu.Empty className="p-4 text-center text-muted">No host has that name.</Menu.Empty>
            <Menu.List label="Hosts" className="max-h-72 overflow-y-auto p-1">
              {found.slice(0, MAX_LISTED).map((host) => (
                <Menu.Item
                  key={host.name}
                  value={host.name}
                  onSelect={() => choose(host)}
                  className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 aria-selected:bg-selected pointer-coarse:h-10"
                >
                  <HostIcon host={host} />
                  <span className="truncate">{host.name}</span>
                  {isChosen(host, chosen) && (
                    <Check role="img" aria-label="Shown" className="size-3.5 text-accent" />
                  )}
                  <span className="ml-auto shrink-0 text-xs text-muted">
                    <HostState host={host} />
                  </span>
                </Menu.Item>
              ))}
            </Menu.List>
            {found.length > MAX_LISTED && (
              <p className="border-t px-3 py-1.5 text-xs text-muted">
                And {found.length - MAX_LISTED} more. Type to narrow the list.
              </p>
            )}
          </Menu>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
