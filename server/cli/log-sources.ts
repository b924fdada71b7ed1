/** What the words after `porthole logs` mean. */
import { isCurrent } from "../../shared/run-filter";
import { unlessNotFound } from "../kernel/errors";
import { ofProjectAt } from "../plugins/processes/run-names";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { ServiceInfo, StackInfo } from "../plugins/stacks/schemas";
import { RUN_TAG } from "../system/marks";
import type { Client } from "./client";
import { findRun, findRunAnywhere } from "./find-run";
import { findStacks, servicesNamed, stackWith } from "./find-stack";
import { placeOf } from "./place";
import { shortId } from "./print";

export interface LogSource {
  name: string;
  /** A service may not have had a run yet. */
  processId?: string;
  /** For a service. */
  stackId?: string;
}

/** A name means this project's process or, failing that, a service's replicas or a service that has yet to run. */
export async function sourcesNamed(client: Client, words: string[]): Promise<LogSource[]> {
  const ofWord = async (word: string): Promise<LogSource[]> => {
    const run = await findRun(client, word).catch(unlessNotFound);
    if (run) return [ofRun(run)];
    const stack = stackWith(await stacksHere(client), word);
    const names = stack ? servicesNamed(stack, word) : [];
    const services = stack?.services.filter(({ name }) => names.includes(name)) ?? [];
    if (!stack || services.length === 0) return [ofRun(await findRunAnywhere(client, word))];
    return services.map((service) => ofService(stack, service));
  };
  const sources = (await Promise.all(words.map(ofWord))).flat();
  return [...new Map(sources.map((source) => [source.processId ?? source.name, source])).values()];
}

/** The services of this directory's stacks, and this project's other running processes. With neither, all that is running. */
export async function sourcesHere(client: Client): Promise<LogSource[]> {
  const stacks = await stacksHere(client);
  const { processes } = await client.call("list_processes", { max_results: 1000 });
  // A terminal with no name is someone's shell. This command may be running in one, and would then follow itself.
  const isShell = (run: ProcessInfo): boolean =>
    run.process_id === process.env[RUN_TAG] || (run.show_in_terminal && run.name === undefined);
  const running = processes.filter((run) => isCurrent(run) && !isShell(run)).toReversed();
  const services = stacks.flatMap((stack) => stack.services.map((service) => ofService(stack, service)));
  const others = running.filter((run) => !stacks.some(({ stack_id }) => stack_id === run.managed_by?.id));
  const here = [...services, ...others.filter(ofProjectAt(await placeOf(client))).map(ofRun)];
  if (here.length > 0) return here;
  if (running.length === 0)
    throw new Error("Nothing is running. Name a past run: `porthole ps -a` lists them.");
  console.error("Nothing runs in this project, so this is all that is running.");
  return running.map(ofRun);
}

/** The stacks plugin may be disabled. */
function stacksHere(client: Client): Promise<StackInfo[]> {
  return findStacks(client).catch(() => []);
}

function ofService({ stack_id }: StackInfo, { name, process_id }: ServiceInfo): LogSource {
  return { name, processId: process_id, stackId: stack_id };
}

function ofRun({ process_id, name = shortId(process_id), managed_by: manager }: ProcessInfo): LogSource {
  return { name, processId: process_id, stackId: manager?.type === "stack" ? manager.id : undefined };
}
