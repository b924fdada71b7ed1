import { useMutation } from "@tanstack/react-query";
import { CircleStop, Play, RotateCw, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { isActive } from "@/shared/service-states";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { IconButton } from "../ui/icon-button";
import { useRemoval } from "./use-removal";
import { showError } from "./use-starts";

export function StackActions({ stack }: { stack: StackInfo }): ReactNode {
  const { tools } = useClient();
  const { stack_id, services, needs_choice, folder_gone } = stack;

  const starting = useMutation(tools.stack_control.mutationOptions({ onError: showError }));
  const stopping = useMutation(tools.stack_down.mutationOptions({ onError: showError }));
  const { remove, isRemoving } = useRemoval(stack_id);
  const restarting = useMutation(tools.stack_control.mutationOptions({ onError: showError }));

  const isUp = services.some(isActive);
  const hasMoreToStart = services.some(({ state }) => ["stopped", "failed", "skipped"].includes(state));
  const busy = starting.isPending || restarting.isPending;
  const actions = [
    {
      verb: "Start",
      icon: Play,
      shown: !needs_choice && !folder_gone && (!isUp || hasMoreToStart),
      disabled: busy || stopping.isPending,
      run: () => starting.mutate({ stack_id, action: "start" }),
    },
    {
      verb: "Stop",
      icon: CircleStop,
      shown: isUp,
      disabled: stopping.isPending || restarting.isPending,
      run: () => stopping.mutate({ stack_id }),
    },
    {
      verb: "Restart",
      icon: RotateCw,
      shown: isUp && !folder_gone,
      disabled: busy || stopping.isPending,
      run: () => restarting.mutate({ stack_id, action: "restart" }),
    },
  ].filter(({ shown }) => shown);
  useCommands(
    actions.map(({ verb, icon, run }) => ({
      id: `stack.${verb}`,
      group: "This stack",
      label: `${verb} the stack`,
      icon,
      run,
    })),
  );

  return (
    <div className="flex shrink-0 items-center gap-1.5 @max-xl:order-last @max-xl:w-full">
      {actions.map(({ verb, icon, disabled, run }) => (
        <Button key={verb} icon={icon} aria-label={`${verb} the stack`} disabled={disabled} onClick={run}>
          {verb}
        </Button>
      ))}
      {!isUp && (
        <IconButton
          icon={Trash2}
          label="Remove from the list"
          disabled={busy || isRemoving}
          onClick={remove}
        />
      )}
    </div>
  );
}
