import type { Command } from "commander";
import { isShortOf } from "../output/pages";
import { Client } from "./client";
import { defineCommand, homeOf, parseCount } from "./command";
import { findRunAnywhere, RUN_ARGUMENT } from "./find-run";
import { explainLoss, Follower, notify } from "./follower";
import { asPlainText } from "./print";

const TAIL_BYTES = 4 * 1024 * 1024;

interface LogsFlags {
  follow?: boolean;
  lines?: number;
}

export function logsCommand(): Command {
  return defineCommand("logs", "Print a run's output: stdout to stdout, and stderr to stderr.", [
    ["logs web", "all that it has printed"],
    ["logs -f -n 20 web", "the last 20 lines, and what follows"],
  ])
    .argument("<process>", RUN_ARGUMENT)
    .option("-f, --follow", "keep printing until the run ends")
    .option(
      "-n, --lines <count>",
      "start with only the last lines of each stream, as plain text",
      parseCount(0, TAIL_BYTES),
    )
    .action(async (reference: string, { follow, lines }: LogsFlags, command: Command) => {
      const client = new Client(homeOf(command));
      const found = await findRunAnywhere(client, reference);
      const { process_id } = found;
      const request = { process_id, tail_lines: lines || 1, max_bytes: lines ? TAIL_BYTES : 1 };
      const tail = await client.call("read_process_output", request);
      const { stdout, stderr, next_offset: end } = tail;
      if (lines) {
        process.stdout.write(stdout);
        process.stderr.write(stderr);
      }
      const range = { offset: lines === undefined ? 0 : end, until: follow ? undefined : end };
      const follower = new Follower(client, process_id, range);
      const hasEnded = await follower.follow();
      if (follower.hasLostOutput || (lines && tail.dropped_bytes)) {
        await explainLoss(client, process_id);
        process.exitCode = 1;
      } else if (lines && end > TAIL_BYTES && isShortOf(lines, tail)) {
        notify("--lines looks only at the last 4 MB, so earlier lines are missing. Leave it out to get all");
        process.exitCode = 1;
      }
      const run = follow && hasEnded ? await client.call("get_process", { process_id }) : found;
      if (run.stop_cause) notify(asPlainText(`it was stopped. ${run.stop_cause}`));
      if (follow && run.managed_by?.type === "stack")
        notify("this run of the service has ended. `porthole ps` says whether it restarts");
    });
}
