import { isAbsolute, resolve } from "node:path";
import type { Command } from "commander";
import { describeProject, type ProjectLabel, stackTitle } from "../../shared/project-label";
import { describeState, describeWait, hasFailed, isAlive } from "../../shared/run-filter";
import { isActive, isMoving, isUp } from "../../shared/service-states";
import type { ProcessInfo } from "../plugins/processes/schemas";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { defineCommand, parseCount } from "./command";
import { connect } from "./connect";
import { previewLinks } from "./preview-links";
import { asPlainText, type Cell, printJson, printTable, shortId, type Tone } from "./print";
import { describeGone } from "./stack-progress";

const HEADINGS = ["ID", "NAME", "STATE", "PID", "TIME", "PROJECT", "BY", "COMMAND"];
const DURATION_UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

type PsFilter = ProjectLabel & { folder?: string };

interface PsFlags {
  all?: boolean;
  limit: number;
  project?: string;
  branch?: string;
  json?: boolean;
}

export function psCommand(): Command {
  return defineCommand("ps", "List processes, newest first.", [
    ["ps", "what is running"],
    ["ps -a -n 10", "the last ten runs"],
    ["ps --branch fix-cart", "what one worktree runs"],
    ["ps --json", "for a script"],
  ])
    .option("-a, --all", "include past runs")
    .option("-n, --limit <count>", "list at most this many", parseCount(1, 1000), 100)
    .option(
      "--project <name>",
      "only this project's, as NAME or NAME@BRANCH; or a directory, for its checkout",
    )
    .option("--branch <name>", "only those launched on this git branch")
    .option("--json", "print JSON")
    .action(async ({ all = false, limit, project, branch, json }: PsFlags, command: Command) => {
      const client = connect(command, { project: undefined });
      const filter = filterFor(client, project, branch);
      const listing = await client.call("list_processes", {
        ...filter,
        include_terminated: all,
        max_results: limit,
      });
      if (json) return printJson(listing);
      const none =
        (project ?? branch) === undefined
          ? withTypedFlags("Nothing is running. Try `porthole run COMMAND`.")
          : withTypedFlags("No process matches. `porthole ps -a` shows each one's project and branch.");
      if (listing.processes.length === 0) console.log(none);
      else await printRuns(client, listing.processes);
      if (listing.next_cursor) console.error("There are more. Raise --limit to see them.");
      for (const line of await troubledServices(client, filter)) console.error(asPlainText(line));
    });
}

/** A slash after an @ is a branch's, as in shop@fix/cart. */
function filterFor(client: Client, project?: string, branch?: string): PsFilter {
  if (project === undefined || !/^\.{1,2}$|^[^@]*\//.test(project)) return { project_name: project, branch };
  if (client.isRemote && !isAbsolute(project))
    throw new Error(
      "For another box, `ps --project` takes the project's name, or an absolute directory there.",
    );
  return { folder: resolve(project), branch };
}

/** A service between two runs is in no row, and one that fails its probe looks well in its own. */
async function troubledServices(client: Client, filter: PsFilter): Promise<string[]> {
  // The stacks plugin may be disabled.
  const { stacks } = await client.call("stack_list", filter).catch(() => ({ stacks: [] }));
  return stacks
    .filter(({ services }) => services.some(isActive))
    .flatMap((stack) =>
      stack.folder_gone
        ? describeGone(stack)
        : stack.services
            .filter(
              (service) =>
                service.reason && (isUp(service) || isMoving(service) || service.state === "failed"),
            )
            .map(
              ({ name, state, crash_loop, reason }) =>
                `${name} in ${stackTitle(stack)} (${crash_loop ? "crash loop" : state}): ${reason}`,
            ),
    );
}

async function printRuns(client: Client, runs: ProcessInfo[]): Promise<void> {
  const links = await previewLinks(
    client,
    runs.filter(isAlive).map(({ process_id }) => process_id),
  );
  const open = runs.map(({ process_id }) => links.get(process_id)?.join(" "));
  const rows = [HEADINGS, ...runs.map(toRow)];
  const column = ["OPEN", ...open.map((urls) => urls || "-")];
  // The command comes last, since that is the column that is cut to fit.
  printTable(open.some(Boolean) ? rows.map((row, place) => row.toSpliced(-1, 0, column[place] ?? "")) : rows);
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
    describeProject(run) || "-",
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
