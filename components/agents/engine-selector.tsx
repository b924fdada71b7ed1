import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Settings2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import type { EngineInfo } from "@/server/plugins/agents/schemas";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { MENU } from "../ui/menu-class";
import { useConfiguring } from "./configure/use-configuring";
import { StatusMark, statusWords } from "./status-mark";

export function useEngines(options?: { staleTime: number }): EngineInfo[] | undefined {
  return useQuery(useClient().tools.agent_list_engines.queryOptions({}, options)).data?.engines;
}

interface EngineSelectorProps {
  value: string | undefined;
  onChange: (engineId: string) => void;
  disabled?: boolean;
}

/** The models, the ACP agents, and the way to configure both. */
export function EngineSelector({ value, onChange, disabled }: EngineSelectorProps): ReactNode {
  // An agent's program is installed with no event to say so.
  const engines = useEngines({ staleTime: 0 }) ?? [];
  const [, setConfiguring] = useConfiguring();
  const current = engines.find(({ engine_id }) => engine_id === value);
  const groups = ["llm", "acp"]
    .map((kind) => engines.filter((engine) => engine.kind === kind))
    .filter((group) => group.length > 0);
  const name = current?.name ?? value ?? "No engine";

  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button aria-label={`Engine: ${name}`} disabled={disabled} className="max-w-48">
          {current && <StatusMark status={current.status} />}
          <span className="truncate">{name}</span>
          <ChevronDown />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content align="start" sideOffset={4} className={MENU.content}>
        {groups.map((group) => (
          <DropdownMenu.RadioGroup key={group[0]?.kind} value={value} onValueChange={onChange}>
            {group.map((engine) => (
              <DropdownMenu.RadioItem
                key={engine.engine_id}
                value={engine.engine_id}
                title={engine.problem}
                className={`${MENU.item} aria-checked:font-semibold`}
              >
                <StatusMark status={engine.status} />
                <span className="grow truncate">{engine.name}</span>
                <span aria-hidden className="pl-4 text-xs font-normal text-muted">
                  {statusWords(engine.status)}
                </span>
              </DropdownMenu.RadioItem>
            ))}
            <DropdownMenu.Separator className={MENU.separator} />
          </DropdownMenu.RadioGroup>
        ))}
        <DropdownMenu.Item className={MENU.item} onSelect={() => setConfiguring(true)}>
          <Settings2 />
          Configure ACP…
        </DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
