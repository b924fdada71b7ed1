import { PortholeError } from "../../../kernel/errors";
import type { Processes } from "../../processes/plugin";
import type { Stack } from "../stack";
import type { LogEntry } from "./entries";
import { RunTail } from "./run-tail";

/** What one reading takes in all, and the least that it gives a run. */
const BYTES = { total: 256 * 1024, least: 512 };
const LINES = { total: 2000, least: 2 };
/** How far back among a service's runs a reading goes: less far in a large stack. */
const RUNS = { total: 200, most: 5 };

/** One viewer's place in the output of a stack's services, across their restarts. */
export class MergedLog {
  readonly #tails = new Set<RunTail>();
  readonly #seen = new Map<string, { stamp: string; runId?: string }>();

  constructor(
    private readonly stack: Stack,
    private readonly processes: Processes,
    private readonly includes: (service: string) => boolean,
  ) {}

  /** What is new since the last reading, in time order. A flood takes only the room that the others leave. */
  async read(): Promise<LogEntry[]> {
    await this.#findRuns();
    const tails = [...this.#tails];
    const maxBytes = fairShare(
      tails.map((tail) => tail.unreadBytes),
      BYTES,
    );
    const peeked = tails.map((tail) => ({ tail, unread: tail.peek(maxBytes) }));
    const maxLines = fairShare(
      peeked.map(({ unread }) => unread.lineEnds.length),
      LINES,
    );
    const entries = peeked.flatMap(({ tail, unread }) => tail.take(unread, maxLines));
    for (const tail of tails) if (tail.isFinished) this.#tails.delete(tail);
    return entries.toSorted((a, b) => a.time - b.time);
  }

  async #findRuns(): Promise<void> {
    const services = [...this.stack.services].filter(([name]) => this.includes(name));
    const depth = Math.max(1, Math.min(RUNS.most, Math.floor(RUNS.total / services.length)));
    for (const [name, { record }] of services) {
      // A run's id is known before the run exists, so each later step is a reason to look again.
      const stamp = [record.runId, record.state, record.progress].join();
      const seen = this.#seen.get(name);
      if (!record.runId || record.runId === seen?.runId || stamp === seen?.stamp) continue;
      const newest = await this.#followRunsAfter(name, seen?.runId, depth);
      this.#seen.set(name, { stamp, runId: newest ?? seen?.runId });
    }
  }

  /** Resolves with the newest one's id. */
  async #followRunsAfter(
    service: string,
    lastId: string | undefined,
    depth: number,
  ): Promise<string | undefined> {
    const managedBy = { id: this.stack.id, part: service };
    const list = await this.processes.list({
      managedBy,
      include_terminated: true,
      max_results: depth + 1,
    });
    const ids = list.processes.map((run) => run.process_id);
    const known = ids.indexOf(lastId ?? "");
    const unseen = known < 0 ? ids : ids.slice(0, known);

    for (const [place, id] of unseen.slice(0, depth).toReversed().entries()) {
      try {
        this.#tails.add(
          new RunTail(await this.processes.get(id), service, place === 0 && unseen.length > depth),
        );
      } catch (error) {
        // It may have been removed since it was listed.
        if (!(error instanceof PortholeError) || error.code !== "not_found") throw error;
      }
    }
    return unseen[0];
  }
}

/** The greatest cap on each demand that keeps their sum within the total. */
function fairShare(demands: number[], { total, least }: { total: number; least: number }): number {
  let left = total;
  for (const [place, demand] of demands.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (demands.length - place));
    if (demand > share) return Math.max(least, share);
    left -= demand;
  }
  return total;
}
