import { useMutation } from "@tanstack/react-query";
import { AppWindow, Check, ChevronDown, FolderMinus, FolderPlus, ListTree } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useOpenIde } from "../ides/use-open-ide";
import { detailOf, iconOf, useRunningIdes } from "../ides/use-running-ides";
import { type Command, useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { formatCount } from "../ui/format";
import { MENU } from "../ui/menu-class";
import { AddIdeDialog } from "./add-ide-dialog";
import { OWN_IDE, toIde, usePlace } from "./place";

/** Its name, and as much more as it takes to tell it from the others. */
export function distinctName(ide: IdeInfo, ides: IdeInfo[]): string {
  const { ide_id, name, version, path, extensions_path, pid } = ide;
  const namesakes = ides.filter(
    (other) => other.ide_id !== ide_id && other.name === name && (pid || !other.pid),
  );
  if (namesakes.length === 0) return name;
  if (pid) return `${name} (pid ${pid})`;
  if (extensions_path && namesakes.some((other) => other.path === path))
    return `${name} (${extensions_path})`;
  return version && namesakes.every((other) => other.version !== version)
    ? `${name} ${version}`
    : `${name} (${path})`;
}

export function IdePicker({ ide, ides }: { ide?: IdeInfo; ides: IdeInfo[] }): ReactNode {
  const { tools } = useClient();
  const { go } = usePlace();
  const [adding, setAdding] = useState(false);
  const may = useMay();
  const remove = useMutation(
    tools.arch_remove_ide.mutationOptions({
      onSuccess() {
        go(toIde(OWN_IDE));
        toast.success("Removed from the list. Its files stay.");
      },
      onError: ({ message }) => void toast.error(message),
    }),
  );

  const actions: Command[] = [];
  if (may("arch_add_ide")) {
    actions.push({
      id: "ide.add",
      group: "Actions",
      label: "Add an IDE by path…",
      icon: FolderPlus,
      run: () => setAdding(true),
    });
    if (ide?.origin === "added") {
      const run = (): void => remove.mutate({ ide_id: ide.ide_id });
      actions.push({
        id: "ide.remove",
        group: "Actions",
        label: `Remove “${ide.name}” from the list`,
        icon: FolderMinus,
        run,
      });
    }
  }
  const { open: openIde, dialog } = useOpenIde((ideId, view) => go({ ...toIde(ideId), view }));
  const running = useRunningIdes();
  const attachments = (running.data?.ides ?? [])
    .filter(({ attached, windows }) => (attached ? windows?.length === 0 : may("ide_attach")))
    .map((one): Command => ({
      id: `ide.attach.${one.pid}`,
      group: "Actions",
      label: `${one.attached ? "Connect a window of" : "Attach to"} ${one.name} (${detailOf(one)})`,
      icon: iconOf(one),
      run: () => openIde(one),
    }));
  const trees = (running.data?.ides ?? [])
    .filter(({ kind }) => kind === "vscode")
    .map(({ name, pid }): Command => ({
      id: `ide.processes.${pid}`,
      group: "Actions",
      label: `Show the processes of ${name} (pid ${pid})`,
      icon: ListTree,
      run: () => go({ ...toIde(OWN_IDE), pid }),
    }));
  actions.unshift(...attachments, ...trees);
  useCommands(actions);

  const name = ide ? distinctName(ide, ides) : "Choose one";
  return (
    <>
      <DropdownMenu.Root modal={false} onOpenChange={(open) => open && void running.refetch()}>
        <DropdownMenu.Trigger asChild>
          <Button
            icon={AppWindow}
            aria-label={`IDE: ${name}`}
            className="max-w-96 min-w-0 shrink! max-sm:flex-1 sm:min-w-52"
          >
            <span className="grow truncate text-left">{name}</span>
            <ChevronDown className="text-muted" />
          </Button>
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content align="start" sideOffset={4} collisionPadding={8} className={MENU.content}>
            <DropdownMenu.RadioGroup value={ide?.ide_id} onValueChange={(id) => go(toIde(id))}>
              {ides.map((option) => (
                <Option key={option.ide_id} ide={option} />
              ))}
            </DropdownMenu.RadioGroup>
            {actions.length > 0 && <DropdownMenu.Separator className={MENU.separator} />}
            {actions.map(({ id, label, icon: Icon, run }) => (
              <DropdownMenu.Item key={id} onSelect={run} className={MENU.item}>
                <Icon />
                {label}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {dialog}
      {adding && <AddIdeDialog ides={ides} onClose={() => setAdding(false)} />}
    </>
  );
}

/** A window's name is its workspace's, so its product goes with the version. */
export function versionOf({ window, version }: IdeInfo): string {
  return [window?.product, version].filter(Boolean).join(" ");
}

function whereaboutsOf({ pid, window, path = "This server", extensions_path }: IdeInfo): string {
  if (pid) return [`Running, pid ${pid}`, ...(window?.folders ?? [])].join(" · ");
  return extensions_path ? `With ${extensions_path}` : path;
}

function Option({ ide }: { ide: IdeInfo }): ReactNode {
  const status = {
    pending: "",
    indexing: "Indexing…",
    failed: "Unreadable",
    ready: `${formatCount(ide.plugins_count ?? 0, "plugin")} ${ide.counts}`,
  }[ide.state];
  return (
    <DropdownMenu.RadioItem value={ide.ide_id} textValue={ide.name} className={`group ${MENU.item}`}>
      <Check className="invisible group-aria-checked:visible" />
      <span className="min-w-0 grow">
        <span className="flex items-baseline gap-2">
          <span className="truncate font-medium">{ide.name}</span>{" "}
          <span className="flex-1 truncate text-xs text-muted">{versionOf(ide)}</span>{" "}
          <span className={`shrink-0 text-xs ${ide.state === "failed" ? "text-danger" : "text-muted"}`}>
            {status}
          </span>
        </span>{" "}
        <span className="block truncate text-xs text-muted">{whereaboutsOf(ide)}</span>
      </span>
    </DropdownMenu.RadioItem>
  );
}
