import { ChevronDown, ScanSearch } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { usePorts } from "../monitor/use-ports";
import { useCommands } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { Button } from "../ui/button";
import { MENU } from "../ui/menu-class";
import { Tooltip } from "../ui/tooltip";

/** Shows once the run listens on a port. */
export function InspectButton({ processId }: { processId: string }): ReactNode {
  const { urls } = useClient();
  const navigate = useNavigate();
  const ports = usePorts(processId);
  const inspect = (port: number): void =>
    navigate(urls.inspectorPath({ process: processId, port: String(port) }));
  useCommands(
    ports.map((port) => ({
      id: `run.inspect:${port}`,
      group: "This run",
      label: `Inspect the page on port ${port}`,
      icon: ScanSearch,
      run: () => inspect(port),
    })),
  );

  const [first] = ports;
  if (first === undefined) return null;
  if (ports.length === 1) {
    return (
      <Tooltip label={`See the page on port ${first}`}>
        <Button icon={ScanSearch} onClick={() => inspect(first)}>
          Inspect
        </Button>
      </Tooltip>
    );
  }
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button icon={ScanSearch}>
          Inspect
          <ChevronDown className="text-muted" />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="start" sideOffset={4} collisionPadding={8} className={MENU.content}>
          {ports.map((port) => (
            <DropdownMenu.Item key={port} onSelect={() => inspect(port)} className={MENU.item}>
              Port {port}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
