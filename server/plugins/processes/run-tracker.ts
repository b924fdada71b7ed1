import { rm } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { PortholeError } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { TerminalSize } from "../../output/format";
import { endTimeOf, type Hello, type Notice, outputDirectory } from "../../runner/protocol";
import type { Home } from "../../store/home";
import { Readers } from "./readers";
import { infoFor, type RunState, toInfo } from "./run-state";
import type { RunStore } from "./run-store";
import { RunWriter } from "./run-writer";
import { RunnerConnection } from "./runner-connection";
import { type ProcessEvent, processResource, type Supervision } from "./schemas";
import { TrackedRun } from "./tracked-run";

const SETTLE_WAIT_MS = 1000;

/**
 * The state manager. The runner's word about a run is stored, and only then shown to waiters and
 * dashboards, so that nobody is told something which a crash could take back.
 */
export class RunTracker {
  readonly runner: RunnerConnection;
  readonly readers: Readers;
  /** How much output has been announced since the server started. */
  bytesSeen = 0;
  runsSeen = 0;
  /** By run, what its supervisor says of it. It is no part of the run's row. */
  readonly supervised = new Map<string, Supervision>();
  /** The runs that the runner still answers for. */
  readonly #live = new Map<string, TrackedRun>();
  readonly #writer: RunWriter;
  #pinned = new Set<string>();

  constructor(
    readonly home: Home,
    private readonly store: RunStore,
    private readonly publish: (event: ProcessEvent) => void,
    private readonly log: Logger,
  ) {
    const listener = {
      onHello: (hello: Hello) => this.#reconcile(hello),
      onNotice: (notice: Notice) => this.#onNotice(notice),
    };
    this.#writer = new RunWriter(home, store, log, ({ id, settled }) => {
      if (settled) this.#release(id);
    });
    this.runner = new RunnerConnection(home, listener, log);
    this.readers = new Readers(this.runner);
  }

  async start(): Promise<void> {
    this.#pinned = new Set(await this.store.pinnedIds());
    await this.runner.connect();
    await this.stored();
    this.runner.retireIfOutdated();
  }

  async close(): Promise<void> {
    this.runner.close();
    await this.#writer.close();
  }

  /** Resolves once all that the runner has said so far is stored and shown. */
  stored(): Promise<void> {
    return this.#writer.drained();
  }

  live(): TrackedRun[] {
    return [...this.#live.values()];
  }

  /** The runs that are going, or whose children still are. */
  alive(): TrackedRun[] {
    return this.live().filter(({ state }) => !state.end || state.leftoverPids.length > 0);
  }

  /** States that stand in for their rows, while the database refuses them. */
  unstored(): RunState[] {
    return this.#writer.unstored();
  }

  find(id: string): TrackedRun | undefined {
    return this.#live.get(id);
  }

  async get(id: string): Promise<TrackedRun> {
    const live = this.#live.get(id);
    if (live) return live;
    const state = this.unstored().find((waiting) => waiting.id === id) ?? (await this.store.find(id));
    if (state) return this.#track(state);
    const meant = this.live().find(({ info }) => String(info.pid) === id);
    const hint = meant
      ? `That is the pid of the process ${meant.id}. Use that id.`
      : "list_processes with include_terminated shows the ids and names.";
    throw new PortholeError("not_found", `There is no process with the id ${JSON.stringify(id)}.`, { hint });
  }

  async setPinned(id: string, pinned: boolean): Promise<TrackedRun> {
    const run = await this.get(id);
    await this.#writer.requireStored(id);
    await this.store.setPinned(id, pinned);
    if (pinned) this.#pinned.add(id);
    else this.#pinned.delete(id);
    run.update({ ...run.state, pinned });
    this.#announce(run);
    return run;
  }

  showSupervision(id: string, supervision: Supervision | undefined): void {
    if (isDeepStrictEqual(supervision, this.supervised.get(id))) return;
    if (supervision) this.supervised.set(id, supervision);
    else this.supervised.delete(id);
    const show = (run: TrackedRun): void => {
      run.update({ ...run.state, supervision: this.supervised.get(id) });
      this.#announce(run);
    };
    const live = this.#live.get(id);
    if (live) return show(live);
    this.get(id).then(show, (error: unknown) => this.log.debug({ err: error }, "A supervised run has gone"));
  }

  async removeEnded(id: string): Promise<void> {
    const run = await this.get(id);
    if (run.state.end && this.supervised.has(id))
      throw new PortholeError("conflict", "The run is waiting to run again. Stop it first.");
    // Just after its end, the runner is still looking for children that outlived it.
    const patience = AbortSignal.timeout(SETTLE_WAIT_MS);
    while (run.state.end && !run.state.settled && !patience.aborted)
      await run.changed(patience).catch(() => {});
    if (!run.state.settled)
      throw new PortholeError(
        "conflict",
        "The run, or something that it started, is still running. Stop it first.",
      );
    if (this.#pinned.has(id)) throw new PortholeError("conflict", "The run is pinned. Unpin it first.");
    await this.remove([id]);
  }

  async remove(ids: string[]): Promise<void> {
    for (const id of ids) await this.#writer.requireStored(id);
    // The rows go first, so that a database which refuses leaves the runs whole.
    await this.store.remove(ids);
    await this.removeLogs(ids);
    for (const id of ids) {
      this.publish({
        type: "process.removed",
        resource: processResource(id),
        audience: { role: "viewer" },
        data: null,
      });
    }
  }

  async removeLogs(ids: string[]): Promise<void> {
    for (const id of ids) await rm(outputDirectory(this.home.root, id), { recursive: true, force: true });
  }

  #announce({ id, state }: TrackedRun): void {
    this.publish({
      type: "process.changed",
      resource: processResource(id),
      audience: { role: "viewer" },
      data: toInfo(state),
      dataFor: (caller) => infoFor(caller, state),
    });
  }

  #track(state: RunState): TrackedRun {
    const supervision = this.supervised.get(state.id);
    return new TrackedRun({ ...state, supervision }, outputDirectory(this.home.root, state.id));
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "run") return this.#accept(notice.run as RunState);
    const run = this.#live.get(notice.id);
    if (run) this.#advance(run, notice.end, notice);
  }

  #advance(run: TrackedRun, outputEnd: number, size: TerminalSize): void {
    this.bytesSeen += outputEnd - run.state.outputEnd;
    run.advance(outputEnd, size);
  }

  #reconcile({ runs }: Hello): void {
    for (const run of runs.toSorted((a, b) => a.startTime - b.startTime)) this.#accept(run as RunState);

    // A run that even the journal has forgotten, as after a power cut, must not stay RUNNING.
    const known = new Set(runs.map(({ id }) => id));
    const orphans = this.live().filter(({ id }) => !known.has(id));
    this.#writer.enqueue(async () => {
      const stored = (await this.store.alive()).filter(({ id }) => !this.#live.has(id));
      for (const run of [...orphans, ...stored.map((state) => this.#track(state))]) {
        const end = run.state.end ?? { time: endTimeOf(run.state), reason: "lost" };
        const closed = { stopping: false, leftoverPids: [], outputClosed: true, settled: true };
        await this.#store(run, { ...run.state, ...closed, end, outputEnd: run.log().end }, true);
      }
    });
  }

  #accept(state: RunState): void {
    const known = this.#live.get(state.id);
    const run = known ?? this.#track(state);
    this.#live.set(run.id, run);
    if (!known) this.runsSeen += 1;
    if (state.reader) this.readers.add(run.id, state.reader);
    this.#advance(run, state.outputEnd, state);
    this.#writer.enqueue(() => this.#store(run, state, !known));
  }

  async #store(run: TrackedRun, state: RunState, isNew: boolean): Promise<void> {
    const inFull = (): RunState => ({
      ...state,
      pinned: this.#pinned.has(run.id),
      supervision: this.supervised.get(run.id),
    });
    const changed = isNew || !isDeepStrictEqual(toInfo(inFull()), run.info);
    let isStored = false;
    try {
      if (changed || state.settled) isStored = await this.#writer.save(inFull());
    } finally {
      run.update(inFull());
      if (changed) this.#announce(run);
    }
    if (state.settled && isStored) this.#release(run.id);
  }

  #release(id: string): void {
    this.#live.delete(id);
    // If this does not arrive, the run is reported and stored once more, which does no harm.
    this.runner.request("forget", { id }).catch(() => {});
    if (this.#live.size === 0) this.runner.retireIfOutdated();
  }
}
