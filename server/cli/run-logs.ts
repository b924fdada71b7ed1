/** The two ways in which `porthole logs` shows a run: by itself, byte for byte, or merged with others. */
import { describeState } from "../../shared/run-filter";
import { Follower } from "../client/follower";
import { isShortOf } from "../output/pages";
import type { Client } from "./client";
import { LineMerger } from "./line-merger";
import type { LogSource } from "./log-sources";
import { asPlainText } from "./print";
import { explainLoss, notify, Printer } from "./printer";

export const TAIL_BYTES = 4 * 1024 * 1024;

export interface LogsFlags {
  follow?: boolean;
  lines?: number;
}

export interface RunShower {
  /** Starts on the run that each source has now. */
  showFirst(source: LogSource & { processId: string }): Promise<void>;
  /** A run that has come since, from its start. */
  showLater(name: string, processId: string): Promise<void>;
}

export function showAlone(client: Client, { follow, lines }: LogsFlags): RunShower {
  let hasShown = false;
  const show = async (process_id: string, range: { offset: number; until?: number }): Promise<void> => {
    hasShown = true;
    const printer = new Printer();
    await new Follower(client, process_id, range, printer).follow();
    if (printer.hasDroppedOutput) await reportLoss(client, process_id);
    const run = await client.call("get_process", { process_id });
    if (run.stop_cause) notify(asPlainText(`it was stopped. ${run.stop_cause}`));
    if (follow && run.managed_by) notify(`this run has ended (${describeState(run)})`);
  };
  return {
    async showFirst({ processId: process_id }) {
      const request = { process_id, tail_lines: lines || 1, max_bytes: lines ? TAIL_BYTES : 1 };
      const tail = await client.call("read_process_output", request);
      const { stdout, stderr, next_offset: end } = tail;
      if (lines) {
        process.stdout.write(stdout);
        process.stderr.write(stderr);
        if (tail.dropped_bytes) await reportLoss(client, process_id);
        else if (end > TAIL_BYTES && isShortOf(lines, tail)) {
          notify(
            "--lines looks only at the last 4 MB, so earlier lines are missing. Leave it out to get all",
          );
          process.exitCode = 1;
        }
      }
      await show(process_id, { offset: lines === undefined ? 0 : end, until: follow ? undefined : end });
    },
    showLater(_name, processId) {
      notify(hasShown ? "restarted" : "started");
      return show(processId, { offset: 0 });
    },
  };
}

export async function showMerged(
  client: Client,
  sources: LogSource[],
  { follow, lines }: LogsFlags,
): Promise<RunShower> {
  const merger = new LineMerger(sources.map(({ name }) => name));
  const backlogs = new Map<string, { from: number; to: number }>();
  for (const { processId } of sources)
    if (processId) backlogs.set(processId, await backlogOf(client, processId, lines));

  const show = async (name: string, process_id: string, { from, to } = { from: 0, to: 0 }): Promise<void> => {
    const feed = merger.open(name, follow ? to : Infinity);
    const options = { offset: from, until: follow ? undefined : to, times: true };
    const exit = await new Follower(client, process_id, options, feed).follow();
    const run = follow && exit ? await client.call("get_process", { process_id }) : undefined;
    feed.close(run && [describeState(run), run.stop_cause].filter(Boolean).join(". "));
    if (feed.hasDroppedOutput) await reportLoss(client, process_id);
  };
  return {
    showFirst: ({ name, processId }) => show(name, processId, backlogs.get(processId)),
    showLater: show,
  };
}

/** Where a run's last lines, or all of them, lie in its output so far. */
async function backlogOf(
  client: Client,
  process_id: string,
  lines?: number,
): Promise<{ from: number; to: number }> {
  const request = { process_id, include_line_offsets: true, max_bytes: lines ? undefined : 1024 };
  let page = await client.call("read_process_history", request);
  const to = page.kept_to;
  if (lines === undefined) return { from: 0, to };
  for (
    let wanted = lines;
    wanted > 0;
    page = await client.call("read_process_history", { ...request, offset: page.from })
  ) {
    const starts = page.blocks.flatMap(({ text, line_offsets = [] }) =>
      line_offsets.slice(0, text.replace(/\n$/, "").split("\n").length),
    );
    const from = starts.at(-wanted);
    if (from !== undefined) return { from, to };
    if (page.from <= page.kept_from) return { from: 0, to };
    wanted -= starts.length;
  }
  return { from: to, to };
}

async function reportLoss(client: Client, processId: string): Promise<void> {
  await explainLoss(client, processId);
  process.exitCode = 1;
}
