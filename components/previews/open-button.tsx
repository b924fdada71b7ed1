import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowUpRight, ChevronDown, Link2, Share2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Fragment, type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { PreviewInfo } from "@/server/plugins/previews/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { usePorts } from "../monitor/use-ports";
import { ShareDialog } from "../sharing/share-dialog";
import { type Command, useCommands } from "../shell/commands";
import { buttonClass } from "../ui/button-class";
import { copyComingText } from "../ui/clipboard";
import { MENU } from "../ui/menu-class";
import { openInNewTab } from "./open-link";

/** Shows once the run listens on a port: a link to its app, and a menu to share that or to open its other ports. */
export function OpenButton({ processId }: { processId: string }): ReactNode {
  const { tools, urls } = useClient();
  const may = useMay();
  const listening = usePorts(processId);
  const ports = may("preview_open") ? listening : [];
  const [shared, setShared] = useState<PreviewInfo>();
  const opening = useMutation(
    tools.preview_open.mutationOptions({ onError: ({ message }) => toast.error(message) }),
  );

  const commandsFor = (port: number): (Command & Required<Pick<Command, "icon">>)[] => {
    const input = { process_id: processId, port };
    const open = (): void => openInNewTab(urls.openPath(processId, port));
    const copy = (): void => {
      const address = opening.mutateAsync(input).then(({ url }) => url);
      // The mutation shows its own error.
      copyComingText(address, "Address").catch(() => {});
    };
    const share = {
      label: `Share the app on port ${port}…`,
      icon: Share2,
      run: () => opening.mutate(input, { onSuccess: setShared }),
    };
    return [
      { label: `Open the app on port ${port}`, icon: ArrowUpRight, run: open },
      { label: `Copy the address of port ${port}`, icon: Link2, run: copy },
      ...(may("share_create") ? [share] : []),
    ].map((command) => ({ ...command, id: `run.preview:${command.label}`, group: "This run" }));
  };
  useCommands(ports.flatMap(commandsFor));

  return (
    <>
      {ports.length > 0 && (
        <div className="flex">
          <a
            href={urls.openPath(processId, ports.length === 1 ? ports[0] : undefined)}
            target="_blank"
            rel="noreferrer"
            className={clsx(buttonClass("secondary"), "rounded-r-none")}
          >
            <ArrowUpRight />
            Open
          </a>
          <DropdownMenu.Root modal={false}>
            <DropdownMenu.Trigger
              aria-label="Ports and sharing"
              className={clsx(buttonClass("secondary"), "-ml-px rounded-l-none px-1!")}
            >
              <ChevronDown className="text-muted" />
            </DropdownMenu.Trigger>
            <DropdownMenu.Portal>
              <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className={MENU.content}>
                {ports.map((port, index) => (
                  <Fragment key={port}>
                    {index > 0 && <DropdownMenu.Separator className={MENU.separator} />}
                    {commandsFor(port).map(({ id, label, icon: Icon, run }) => (
                      <DropdownMenu.Item key={id} onSelect={run} className={MENU.item}>
                        <Icon />
                        {label}
                      </DropdownMenu.Item>
                    ))}
                  </Fragment>
                ))}
              </DropdownMenu.Content>
            </DropdownMenu.Portal>
          </DropdownMenu.Root>
        </div>
      )}
      {shared && (
        <ShareDialog
          title={`Share ${shared.name}`}
          target={{ previewId: shared.preview_id }}
          onClose={() => setShared(undefined)}
        />
      )}
    </>
  );
}
