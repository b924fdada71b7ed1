import { useMutation } from "@tanstack/react-query";
import { CircleStop, Play, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { ServiceInfo } from "@/server/plugins/stacks/schemas";
import { isActive } from "@/shared/service-states";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { showError } from "./use-starts";

const START = { action: "start", verb: "Start", icon: Play } as const;
const STOP = { action: "stop", verb: "Stop", icon: CircleStop } as const;
const RESTART = { action: "restart", verb: "Restart", icon: RotateCw } as const;
const RUN_NOW = { ...RESTART, verb: "Run", icon: Play } as const;

interface ServiceActionsProps {
  stackId: string;
  service: ServiceInfo;
  /** Icons without words. */
  compact?: boolean;
}

export function ServiceActions({ stackId, service, compact = false }: ServiceActionsProps): ReactNode {
  const may = useMay();
  const control = useMutation(useClient().tools.stack_control.mutationOptions({ onError: showError }));
  const possible = isActive(service) ? [service.standby ? RUN_NOW : RESTART, STOP] : [START];
  const actions = (may("stack_control") ? possible : []).map(({ action, verb, icon }) => ({
    id: `service.${action}`,
    verb,
    icon,
    label: `${verb} ${service.name}`,
    run: () => control.mutate({ stack_id: stackId, service: service.name, action }),
  }));
  // Only the open service's are in the palette.
  useCommands(compact ? [] : actions.map((action) => ({ ...action, group: "This stack" })));
  if (actions.length === 0) return null;

  return (
    <div className={compact ? "flex shrink-0" : "flex shrink-0 gap-1.5"}>
      {actions.map(({ verb, icon, label, run }) => (
        <Button
          // Start and Stop are one button, so that it keeps the focus.
          key={String(verb === RESTART.verb || verb === RUN_NOW.verb)}
          variant={compact ? "icon" : "secondary"}
          icon={icon}
          title={compact ? verb : undefined}
          aria-label={label}
          onClick={run}
        >
          {!compact && verb}
        </Button>
      ))}
    </div>
  );
}
