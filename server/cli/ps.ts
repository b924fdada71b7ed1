import type { Command } from "commander";
import { describeState, describeWait, hasFailed } from "../../shared/run-filter";
import { isActive, isMoving, isUp } from "../../shared/service-states";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { Client } from "./client";
import { defineCommand, parseCount } from "./command";
import { connect } from "./connect";
import { asPlainText, type Cell, printJson, printTable, shortId, type Tone } from "./print";

const HEADINGS = ["ID", "NAME", "STATE", "PID", "TIME", "BY", "COMMAND"];
const DURATION_UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

interface PsFlags {
  all?: boolean;
  limit: number;
  json?: boolean;
}

export function psCommand(): Command {
  return defineCommand("ps", "List processes, newest first.", [
    ["ps", "what is running"],
    ["ps -a -n 10", "the last ten runs"],
    ["ps --json", "for a script"],
  ])
    .option("-a, --all", "include past runs")
    .option("-n, --limit <count>", "list at most this many", parseCount(1, 1000), 100)
    .option("--json", "print JSON")
    .action(async ({ all = false, limit, json }: PsFlags, command: Command) => {
      const client = connect(command);
      const listing = await client.call("list_processes", { include_terminated: all, max_results: limit });
      if (json) return printJson(listing);
      if (listing.processes.length === 0) console.log("Nothing is running. Try `porthole run COMMAND`.");
      else printTable([HEADINGS, ...listing.processes.map(toRow)]);
      if (listing.next_cursor) console.error("There are more. Raise --limit to see them.");
      for (const line of await troubledServices(client)) console.error(asPlainText(line));
    });
}

/** A service between two runs is in no row, and one that fails its probe looks well in its own. */
async function troubledServices(client: Client): Promise<string[]> {
  // The stacks plugin may be disabled.
  const { stacks } = await client.call("stack_list", {}).catch(() => ({ stacks: [] }));
  return stacks
    .filter(({ services }) => services.some(isActive))
    .flatMap((stack) =>
      stack.services
        .filter(
          (service) => service.reason && (isUp(service) || isMoving(service) || service.state === "failed"),
        )
        .map(
          ({ name, state, crash_loop, reason }) =>
            `${name} in ${stack.name} (${crash_loop ? "crash loop" : state}): ${reason}`,
        ),
    );
}

function toRow(run: ProcessInfo): Cell[] {
  return [
    shortId(run.process_id),
    run.name ?? "-",
    {
      text: [describeState(run), run.leftover_pids && `${run.leftover_pids.length} left`, describeWait(run)]
        .filter(Boolean)
        .join(", "),
      tone: toneOf(run),
    },
    String(run.pid),
    describeDuration((run.end_time ?? Date.now()) - run.start_time),
    run.started_by.name,
    run.command,
  ];
}

function toneOf(run: ProcessInfo): Tone {
  if (run.status === "RUNNING") return run.stopping ? "yellow" : "green";
  return hasFailed(run) ? "red" : "dim";
}

function describeDuration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds / 1000);
  const [unit, size] = DURATION_UNITS.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
