import type { StackInfo } from "@/server/plugins/stacks/schemas";
import type { Client } from "./client";
import { amend, refresh } from "./refresh";
import type { RunChanges } from "./run-lists";

/** Applies a stack's new state, which is null once it has been removed. */
export function applyStackChange({ cache, tools }: Client, stackId: string, stack: StackInfo | null): void {
  amend(cache, tools.stack_list.queryKey({}), (data) => {
    const place = data.stacks.findIndex(({ stack_id }) => stack_id === stackId);
    return {
      stacks: data.stacks.toSpliced(place < 0 ? data.stacks.length : place, 1, ...(stack ? [stack] : [])),
    };
  });
}

export function refreshServiceRuns({ cache, tools }: Client, changes: RunChanges): void {
  if ([...changes.values()].some((run) => !run || run.managed_by))
    void refresh(cache, tools.stack_list_runs.pathFilter());
}
