import { PortholeError } from "../kernel/errors";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { Client } from "./client";
import { asPlainText } from "./print";

export const RUN_ARGUMENT = "a name, an id, or the start of an id";
const MAX_LISTED = 5;

/** A name means its running process or, without one, its latest run. Those of this directory come first. */
export async function findRun(client: Client, reference: string): Promise<ProcessInfo> {
  const search = async (includeTerminated: boolean): Promise<ProcessInfo[]> => {
    const request = { include_terminated: includeTerminated, query: reference, max_results: 1000 };
    return reference === "" ? [] : (await client.call("list_processes", request)).processes;
  };
  // A run that has lasted may be older than all of the newest page.
  const [alive, newest] = await Promise.all([search(false), search(true)]);
  const running = alive.filter(({ name, status }) => name === reference && status === "RUNNING");
  const past = newest.filter(({ name }) => name === reference);

  // Names are unique only within a project.
  const nearestFirst = [
    ({ working_directory }: ProcessInfo) => isWithin(working_directory, process.cwd()),
    ({ working_directory }: ProcessInfo) => isWithin(process.cwd(), working_directory),
    () => true,
  ];
  const byName = nearestFirst.flatMap((isThere) => [
    running.filter(isThere),
    past.filter(isThere).slice(0, 1),
  ]);
  const matches =
    byName.find((runs) => runs.length > 0) ??
    newest.filter(({ process_id }) => process_id.startsWith(reference.toLowerCase()));

  const [only] = matches;
  if (only && matches.length === 1) return only;
  if (!only)
    throw new PortholeError("not_found", `No process matches "${reference}". See \`porthole ps -a\`.`);
  const choices = matches
    .slice(0, MAX_LISTED)
    .map(({ process_id, working_directory }) => `\n  ${process_id}  in ${asPlainText(working_directory)}`);
  throw new PortholeError(
    "conflict",
    `"${reference}" matches ${matches.length} processes. Name one by its id:${choices.join("")}`,
  );
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}
