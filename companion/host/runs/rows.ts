/** Which of the box's runs and stacks belong to this workspace. */
import { basename } from "node:path";
import { stackTitle } from "../../../shared/project-label";
import type { Api } from "../../../server/client/api";
import type { ProcessInfo } from "../../../server/plugins/processes/schemas";
import type { ServiceInfo, StackInfo } from "../../../server/plugins/stacks/schemas";
import { RUN_TAG } from "../../../server/system/marks";
import { isWithin, realOrSame } from "../../../server/system/paths";
import { isCurrent, SUPERVISED_RUN } from "../../../shared/run-filter";
import { workspaceFolders } from "../window-facts";

const MAX_ALIVE = 1000;
const MAX_ENDED = 10;
const MAX_QUERY_LENGTH = 200;

/** `key` stays the same when the run is restarted. */
export interface RunRow {
  kind: "run";
  key: string;
  run: ProcessInfo;
}

export interface ServiceRow {
  kind: "service";
  key: string;
  stack: StackInfo;
  service: ServiceInfo;
}

export interface StackRow {
  kind: "stack";
  key: string;
  stack: StackInfo;
  services: ServiceRow[];
}

export type Row = RunRow | ServiceRow | StackRow;
export type TerminalRow = RunRow | ServiceRow;

export async function listRows(api: Api): Promise<Row[]> {
  const typed = workspaceFolders();
  const folders = [...new Set([...typed, ...(await Promise.all(typed.map(realOrSame)))])];
  const isHere = (path: string): boolean => folders.some((folder) => isWithin(path, folder));

  const [{ stacks }, ...listings] = await Promise.all([
    api.call("stack_list", {}),
    api.call("list_processes", { max_results: MAX_ALIVE }),
    ...folders.map((folder) =>
      api.call("list_processes", { only: "ended", query: folder.slice(-MAX_QUERY_LENGTH) }),
    ),
  ]);
  const runs = listings
    .flatMap(({ processes }) => processes)
    .filter(
      ({ working_directory, managed_by }) =>
        (!managed_by || managed_by.type === SUPERVISED_RUN) && isHere(working_directory),
    )
    // Its Stop button would close the editor itself.
    .filter(({ process_id }) => process_id !== process.env[RUN_TAG]);
  return [...stacks.filter(({ file }) => isHere(file)).map(stackRow), ...runRows(runs)];
}

function stackRow(stack: StackInfo): StackRow {
  const services = stack.services.map((service): ServiceRow => {
    return { kind: "service", key: `${stack.stack_id} ${service.name}`, stack, service };
  });
  return { kind: "stack", key: stack.stack_id, stack, services };
}

/** Those that are alive, and then the latest run of each command that is not. */
function runRows(listed: ProcessInfo[]): RunRow[] {
  const runs = [...new Map(listed.map((run) => [run.process_id, run])).values()];
  const rows = runs
    .sort((a, b) => b.start_time - a.start_time)
    .map((run): RunRow => ({ kind: "run", key: `${run.working_directory} ${run.name ?? run.command}`, run }));
  const alive = rows.filter(({ run }) => isCurrent(run));
  const keys = new Set(alive.map(({ key }) => key));
  return [...alive, ...rows.filter(({ key }) => !keys.has(key) && keys.add(key)).slice(0, MAX_ENDED)];
}

export function withTerminals(rows: Row[]): TerminalRow[] {
  return rows.flatMap((row): TerminalRow[] => (row.kind === "stack" ? row.services : [row]));
}

export function processIdOf(row: TerminalRow): string | undefined {
  return row.kind === "run" ? row.run.process_id : row.service.process_id;
}

export function titleOf(row: Row): string {
  if (row.kind === "run") return (row.run.name ?? row.run.command).replaceAll(/\s+/g, " ").slice(0, 200);
  return row.kind === "service"
    ? row.service.name
    : stackTitle({ ...row.stack, name: row.stack.name || basename(row.stack.file) });
}
