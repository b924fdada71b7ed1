import { PortholeError } from "../kernel/errors";
import { type Candidates, directoryOf, runsCalled } from "../plugins/processes/run-names";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { Client } from "./client";
import { placeOf } from "./place";
import { asPlainText } from "./print";

export const RUN_ARGUMENT = "a name, an id, or the start of an id";
const MAX_LISTED = 5;

/** For a command that changes a run. */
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
  console.error(
    `This project has no process "${reference}", so this is the one in ${asPlainText(directoryOf(run))}.`,
  );
  return run;
}

async function search(client: Client, reference: string): Promise<Candidates> {
  return runsCalled(reference, await placeOf(client), (request) => client.call("list_processes", request));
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
    .map((run) => `\n  ${run.process_id}  in ${asPlainText(directoryOf(run))}`)
    .join("");
}
