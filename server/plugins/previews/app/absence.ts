import { readTail } from "../../../output/pages";
import type { TrackedRun } from "../../processes/plugin";
import type { StacksApi } from "../../stacks/plugin";
import type { Notice } from "../notice-page";
import type { Preview } from "../preview";

const TAIL = { offset: 0, maxBytes: 16 * 1024, format: "text", streams: ["stdout", "stderr"] } as const;
const TAIL_LINES = 40;
const STARTING_MS = 60_000;
const RELOADS = "This page reloads when the app is back.";

/** Why a preview leads nowhere. Only with `withOutput` does it tell more than the app's state. */
export async function absenceOf(preview: Preview, stacks: StacksApi, withOutput: boolean): Promise<Notice> {
  const { port, run: followed } = preview.record;
  if (!followed) {
    const text = `The program that an admin added is not listening. No other is reached on its port. ${RELOADS}`;
    return { status: 503, title: `Port ${port} is closed`, text, waits: true };
  }
  const run = await preview.run();
  const state = stateOf(run, stacks.serviceOf(followed.managedBy)?.isComing ?? false);
  const listening =
    port === undefined ? "It has not opened a port yet." : `It is not listening on port ${port}.`;
  return {
    status: 503,
    title: `${run?.state.label.name ?? "The app"} ${state}`,
    text: `${run?.state.end ? endOf(run) : listening} ${RELOADS}`,
    output: withOutput && run ? outputOf(run) : undefined,
    waits: true,
  };
}

function stateOf(run: TrackedRun | undefined, isComing: boolean): string {
  const { status, end_reason, stop_cause, stopping, start_time = 0 } = run?.info ?? {};
  if (status === "RUNNING" && !stopping)
    return isComing || Date.now() - start_time < STARTING_MS ? "is starting" : "runs, but does not listen";
  const hasCrashed = status === "FAILED" && (end_reason !== "stopped" || stop_cause !== undefined);
  if (hasCrashed) return isComing ? "has crashed, and is starting again" : "has crashed";
  return isComing ? "is starting" : "has stopped";
}

function endOf({ info: { end_reason, exit_code, signal } }: TrackedRun): string {
  if (end_reason === "exited") return `It ended with the exit code ${exit_code}.`;
  return end_reason === "signaled" ? `It was ended by ${signal}.` : "It is not running.";
}

function outputOf(run: TrackedRun): string {
  const { stdout, stderr } = readTail(run.log(), { ...TAIL, streams: [...TAIL.streams] }, TAIL_LINES);
  return [stdout, stderr]
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join("\n");
}
