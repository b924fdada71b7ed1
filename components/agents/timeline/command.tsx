import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { TimelineItem } from "@/server/plugins/agents/schemas";
import { TextBlock } from "./text-block";

/** A command that an ACP agent ran by itself, so that there is no run to show. */
export function isOwnCommand({ tool_kind, tool_name, process_ids, diffs }: TimelineItem): boolean {
  return tool_kind === "execute" && !tool_name && !process_ids?.length && !diffs?.length;
}

export function CommandEnd({ item: { exit_code, signal } }: { item: TimelineItem }): ReactNode {
  if (exit_code === undefined && !signal) return undefined;
  return (
    <span className={clsx("ml-auto shrink-0 text-xs", exit_code || signal ? "text-danger" : "text-muted")}>
      {signal ? `Ended by ${signal}` : `Exit code ${exit_code}`}
    </span>
  );
}

export function CommandDetails({ item: { input, output, status } }: { item: TimelineItem }): ReactNode {
  if (!output) {
    const isOver = status !== "pending" && status !== "in_progress";
    return (
      <>
        {input && <TextBlock label="Input" text={input} />}
        <p className="text-xs text-muted">{isOver ? "No output." : "No output yet."}</p>
      </>
    );
  }
  return (
    <>
      <TextBlock label={status === "pending" ? "Details" : "Output"} fromEnd text={output.trimEnd()} />
      {input && (
        <details>
          <summary className="mb-1 w-fit cursor-pointer text-xs text-muted">Input</summary>
          <TextBlock label="Input" text={input} />
        </details>
      )}
    </>
  );
}
