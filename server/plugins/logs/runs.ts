import { z } from "zod";
import type { Caller, Resource } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { type Processes, processId, type ProcessInfo, processResource } from "../processes/plugin";
import { serviceName, stackId, stackResource, type StacksApi } from "../stacks/plugin";
import { Source } from "./source";

/** How many runs before this one are looked at to tell whether an error is new. */
const EARLIER_RUNS = 5;

/** The input that says whose output is meant. */
export const subject = z.strictObject({
  process_id: processId.optional(),
  stack_id: stackId.optional(),
  services: z.array(serviceName).max(1000).optional(),
});

type Subject = z.infer<typeof subject> & { latest_runs?: boolean };

export function namedSubject({ process_id, stack_id }: Subject): Resource[] {
  return [
    ...(process_id === undefined ? [] : [processResource(process_id)]),
    ...(stack_id === undefined ? [] : [stackResource(stack_id)]),
  ];
}

/** Finds the logs that an input means. */
export class Runs {
  constructor(
    private readonly processes: Processes,
    private readonly stacks: StacksApi,
  ) {}

  /** A run's, or those of a stack's kept runs, newest first. */
  async sourcesOf({ process_id, stack_id, services, latest_runs }: Subject): Promise<Source[]> {
    if (process_id !== undefined && stack_id === undefined && services === undefined)
      return [await this.sourceOf(process_id)];
    if (process_id !== undefined || stack_id === undefined)
      throw new PortholeError(
        "invalid_input",
        "Give either process_id, or stack_id with any of its services.",
      );

    const latest = this.stacks.latestRunsOf(stack_id);
    const unknown = services?.find((name) => !latest.has(name));
    if (unknown !== undefined) {
      const known = [...latest.keys()].join(", ");
      throw new PortholeError(
        "not_found",
        `The stack has no service ${JSON.stringify(unknown)}. It has ${known}.`,
      );
    }
    const ids = latest_runs ? [...latest.values()].filter((id) => id !== undefined) : undefined;
    const runs = await this.#list({ managedBy: { id: stack_id }, ids });
    return runs
      .map((run) => this.#source(run))
      .filter(({ service = "" }) => services?.includes(service) ?? true);
  }

  async sourceOf(id: string): Promise<Source> {
    return this.#source((await this.processes.get(id)).info);
  }

  /** The last runs that a restart has replaced with this one: those of its service, or of its name. */
  async before({ run }: Source, caller: Caller): Promise<Source[]> {
    const { managed_by: managedBy, name, project = run.working_directory } = run;
    // A share link tells of no other run.
    if (caller.scope || (!managedBy && name === undefined)) return [];
    const runs = await this.#list(
      managedBy?.type === "stack" || !name ? { managedBy } : { named: { name, project } },
    );
    const next = runs.findIndex(({ process_id }) => process_id === run.process_id) + 1;
    return runs.slice(next, next + EARLIER_RUNS).map((earlier) => this.#source(earlier));
  }

  async #list(criteria: Omit<Parameters<Processes["list"]>[0], "max_results">): Promise<ProcessInfo[]> {
    const runs: ProcessInfo[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.processes.list({
        ...criteria,
        include_terminated: true,
        max_results: 500,
        cursor,
      });
      runs.push(...page.processes);
      cursor = page.next_cursor;
    } while (cursor);
    return runs;
  }

  #source(run: ProcessInfo): Source {
    return new Source(run, this.processes.homeDirectory);
  }
}
