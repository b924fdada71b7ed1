import { RUN_TAG } from "../../system/marks";
import { type ProcessEntry, processTable } from "../../system/process-table";
import { sharedLook } from "../../system/shared-look";
import { createSocketTable, type ListeningSocket } from "../../system/sockets";
import { isShared } from "../../system/tree";
import type { TrackedRun } from "./tracked-run";

export interface OwnedProcess extends ProcessEntry {
  /** The run whose stop would end it. */
  run?: TrackedRun;
  /** The id of the run that it came from. A shared daemon has one too, though no stop ends it. */
  origin?: string;
}

export interface HeldPort extends ListeningSocket {
  holder?: OwnedProcess;
}

export interface Look {
  sockets: ListeningSocket[];
  /** They are read when they are first asked for. */
  processes(): Map<number, OwnedProcess>;
}

/**
 * Tells which run each of the box's processes and ports belongs to. It follows the rules of the runner's
 * `findMembers`, but for all runs in one pass, and reads a process's environment only once.
 */
export class Census {
  readonly sockets = createSocketTable();
  #previous = new Map<number, OwnedProcess>();
  #firstSeen = new Map<string, number>();

  constructor(
    private readonly aliveRuns: () => TrackedRun[],
    private readonly spare: () => readonly string[],
  ) {}

  /** Every process, by pid. */
  processes(): Map<number, OwnedProcess> {
    const all = new Map<number, OwnedProcess>(processTable.list().map((entry) => [entry.pid, entry]));
    const runs = this.aliveRuns();
    this.#traceOrigins(all, runs);

    const runsById = new Map(runs.map((run) => [run.id, run]));
    const spared = new Set<OwnedProcess>();
    const placed = new Set<OwnedProcess>();
    const place = (entry: OwnedProcess): void => {
      if (placed.has(entry)) return;
      placed.add(entry);
      const parent = all.get(entry.parent);
      if (parent) place(parent);
      if (!runsById.has(entry.origin ?? "")) entry.origin = parent?.origin ?? entry.origin;
      const run = runsById.get(entry.origin ?? "");
      if (!run) return;
      const hasDetached = entry.session !== run.state.pid;
      if (hasDetached && ((parent && spared.has(parent)) || isShared(entry, this.spare()))) spared.add(entry);
      else entry.run = run;
    };
    for (const entry of all.values()) place(entry);
    this.#previous = all;
    return all;
  }

  listening(): ListeningSocket[] {
    const sockets = this.sockets.list();
    const now = Date.now();
    this.#firstSeen = new Map(sockets.map(({ id }) => [id, this.#firstSeen.get(id) ?? now]));
    return sockets;
  }

  /** Reading the sockets takes milliseconds however few there are, so the many services of a stack share a look. */
  readonly look = sharedLook((): Look => {
    const sockets = this.listening();
    let processes: Map<number, OwnedProcess> | undefined;
    return { sockets, processes: () => (processes ??= this.processes()) };
  });

  /** The ids of the sockets of the latest listing that are known to have been open at a time. */
  openAt(time: number): string[] {
    return [...this.#firstSeen].flatMap(([id, firstSeen]) => (firstSeen <= time ? id : []));
  }

  /** Whether a socket is known to have been open at a time. */
  wasOpenAt({ id }: ListeningSocket, time: number): boolean {
    return (this.#firstSeen.get(id) ?? Infinity) <= time;
  }

  /** List the sockets before the processes, or a new server's socket may be seen without the server. */
  withHolders(sockets: ListeningSocket[], processes: Map<number, OwnedProcess>): HeldPort[] {
    const pids = this.sockets.holders(sockets, [...processes.values()]);
    return sockets.map((socket) => ({ ...socket, holder: processes.get(pids.get(socket.id) ?? -1) }));
  }

  #traceOrigins(all: Map<number, OwnedProcess>, runs: TrackedRun[]): void {
    // Once a run has ended, its leader's pid may come to lead another session.
    const sessions = new Map(runs.filter(({ state }) => !state.end).map(({ id, state }) => [state.pid, id]));
    const leftovers = new Map(
      runs.flatMap(({ id, state }) => state.leftoverPids.map((pid) => [pid, id] as const)),
    );
    const strangers: number[] = [];
    for (const entry of all.values()) {
      const before = this.#previous.get(entry.pid);
      const known = before?.start === entry.start ? before : undefined;
      entry.origin = sessions.get(entry.session) ?? leftovers.get(entry.pid) ?? known?.origin;
      if (!known && !entry.origin) strangers.push(entry.pid);
    }
    if (strangers.length === 0) return;
    for (const [pid, tag] of processTable.variableOf(strangers, RUN_TAG)) {
      const entry = all.get(pid);
      if (entry) entry.origin = tag;
    }
  }
}
