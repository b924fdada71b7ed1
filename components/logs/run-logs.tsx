import type { ReactNode } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { isAlive } from "@/shared/run-filter";
import { useMay } from "../api/caller";
import { ErrorsView } from "./errors-view";
import { LogsView } from "./logs-view";

/** A run's Logs or Errors tab. */
export function RunLogs({ run, tab }: { run: ProcessInfo; tab: "logs" | "errors" }): ReactNode {
  const { process_id, managed_by: manager } = run;
  const stackId = useMay()("stack_list") && manager?.type === "stack" ? manager.id : undefined;
  const View = tab === "logs" ? LogsView : ErrorsView;
  return <View subject={{ input: { process_id }, isLive: isAlive(run), stackId }} />;
}
