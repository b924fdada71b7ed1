import { isAbsolute } from "node:path";
import { PortholeError } from "../kernel/errors";
import type { ProcessInfo } from "../plugins/processes/schemas";
import { isWithin } from "../system/paths";
import type { Client } from "./client";
import { type Place, placeOf } from "./place";
import { asPlainText } from "./print";

export const RUN_ARGUMENT = "a name, an id, or the start of an id";
const MAX_LISTED = 5;
/** A shorter word, such as "db", is more likely a name that some id happens to start with. */
const MIN_ID_START_ELSEWHERE = 4;

/** For a command that changes a run. A name means this project's running process or, without one, its latest run. */
export async function findRun(client: Client, reference: string): Promise<ProcessInfo> {
  const { meant, elsewhere } = await search(client, reference);
  if (meant.length > 0 || elsewhere.length === 0) return theOnly(meant, reference);
  const way = client.isRemote ? "name it with --project" : "go there";
  throw new PortholeError(
    "not_found",
    `This project has no process "${reference}". To act on another project's, ${way} or give its id:${listOf(elsewhere)}`,
  );
}

/** For a command that only shows a run, which may be another project's if this one has none of that name. */
export async function findRunAnywhere(client: Client, reference: string): Promise<ProcessInfo> {
  const { meant, elsewhere } = await search(client, reference);
  if (meant.length > 0) return theOnly(meant, reference);
  const run = theOnly(elsewhere, reference);
  console.error(`This project has no process "${reference}", so this is the one in ${directoryOf(run)}.`);
  return run;
}

async function search(
  client: Client,
  reference: string,
): Promise<{ meant: ProcessInfo[]; elsewhere: ProcessInfo[] }> {
  const list = async (includeTerminated: boolean): Promise<ProcessInfo[]> => {
    const request = { include_terminated: includeTerminated, query: reference, max_results: 1000 };
    return reference === "" ? [] : (await client.call("list_processes", request)).processes;
  };
  // A run that has lasted may be older than all of the newest page.
  const [alive, newest, place] = await Promise.all([list(false), list(true), placeOf(client)]);
  const running = alive.filter(({ name, status }) => name === reference && status === "RUNNING");
  const past = newest.filter(({ name }) => name === reference);
  /** A running process in any of the places comes before a past one in the nearest. */
  const namedIn = (places: ((run: ProcessInfo) => boolean)[]): ProcessInfo[] => {
    const going = places.map((isThere) => running.filter(isThere));
    const latest = places.map((isThere) => past.filter(isThere).slice(0, 1));
    return [...going, ...latest].find((runs) => runs.length > 0) ?? [];
  };

  const here = place.directory;
  const isOurs = ofProjectAt(place);
  const nearestFirst = [
    (run: ProcessInfo) => isOurs(run) && isWithin(run.working_directory, here),
    (run: ProcessInfo) => isOurs(run) && isWithin(here, run.working_directory),
    isOurs,
  ];
  const byName = namedIn(nearestFirst);
  if (byName.length > 0) return { meant: byName, elsewhere: [] };

  const elsewhere = namedIn([() => true]);
  const byId = newest.filter(
    (run) =>
      run.process_id.startsWith(reference.toLowerCase()) &&
      (reference.length >= MIN_ID_START_ELSEWHERE || (elsewhere.length === 0 && isOurs(run))),
  );
  return { meant: byId, elsewhere };
}

/** Tells whether a run belongs to the project of a place. */
export function ofProjectAt(place: Place): (run: ProcessInfo) => boolean {
  const verdicts = new Map<string, boolean>();
  const isOurFolder = (folder: string): boolean => {
    if (!verdicts.has(folder)) verdicts.set(folder, isAbsolute(folder) && place.isOfProject(folder));
    return verdicts.get(folder) === true;
  };
  return (run) => [run.working_directory, run.project ?? ""].some(isOurFolder);
}

function theOnly(matches: ProcessInfo[], reference: string): ProcessInfo {
  const [only] = matches;
  if (only && matches.length === 1) return only;
  if (!only)
    throw new PortholeError("not_found", `No process matches "${reference}". See \`porthole ps -a\`.`);
  throw new PortholeError(
    "conflict",
    `"${reference}" matches ${matches.length} processes. Name one by its id:${listOf(matches)}`,
  );
}

function listOf(runs: ProcessInfo[]): string {
  return runs
    .slice(0, MAX_LISTED)
    .map((run) => `\n  ${run.process_id}  in ${directoryOf(run)}`)
    .join("");
}

/** A service's directory is shown as written, and may be only a variable. */
function directoryOf({ working_directory: directory, project }: ProcessInfo): string {
  return asPlainText(isAbsolute(directory) ? directory : (project ?? directory));
}
