/** Which run a name or the start of an id means. Tools and the command line choose alike. */
import { isAbsolute } from "node:path";
import { isWithin } from "../../system/paths";
import type { Place } from "../../system/project";
import type { ProcessInfo } from "./schemas";

/** A shorter word, such as "db", is more likely a name that some id happens to start with. */
export const MIN_ID_START = 4;

export type ListRuns = (request: {
  include_terminated: boolean;
  query: string;
  max_results: number;
}) => Promise<{ processes: ProcessInfo[] }>;

export interface Candidates {
  /** More than one makes the reference ambiguous. */
  meant: ProcessInfo[];
  /** Other projects' runs of that name. */
  elsewhere: ProcessInfo[];
}

/** A name means this project's running process or, without one, its latest run. */
export async function runsCalled(reference: string, place: Place, listRuns: ListRuns): Promise<Candidates> {
  const list = async (includeTerminated: boolean): Promise<ProcessInfo[]> => {
    const request = { include_terminated: includeTerminated, query: reference, max_results: 1000 };
    return reference === "" ? [] : (await listRuns(request)).processes;
  };
  // A run that has lasted may be older than all of the newest page.
  const [alive, newest] = await Promise.all([list(false), list(true)]);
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
  const byId = [...new Map([...alive, ...newest].map((run) => [run.process_id, run])).values()].filter(
    (run) =>
      run.process_id.startsWith(reference.toLowerCase()) &&
      (reference.length >= MIN_ID_START || (elsewhere.length === 0 && isOurs(run))),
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

/** A service's directory is shown as written, and may be only a variable. */
export function directoryOf({ working_directory: directory, project }: ProcessInfo): string {
  return isAbsolute(directory) ? directory : (project ?? directory);
}
