import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { HeldPort, Processes, TrackedRun } from "../processes/plugin";
import { Upstream } from "./app/upstream";
import { type Listeners, programOf } from "./listeners";
import { givenPortOf, portFor } from "./port-choice";
import type { PreviewRecord } from "./records";

/** A run that closes its port and runs on, as under nodemon, usually has it back by then. */
const RETURN_MS = 3000;

export interface PreviewParts {
  processes: Processes;
  listeners: Listeners;
  /** Stores its record, in the background. */
  save(preview: Preview): void;
}

/** One name, and the socket that it leads to now. */
export class Preview {
  readonly #closing = new AbortController();
  #upstream?: Upstream;
  #notedPorts: number[] = [];
  #missingSince?: number;
  #search?: Promise<Upstream | undefined>;

  constructor(
    readonly id: string,
    public record: PreviewRecord,
    private readonly parts: PreviewParts,
  ) {
    // Each open request listens.
    setMaxListeners(0, this.closed);
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  close(): void {
    this.#closing.abort();
  }

  run(): Promise<TrackedRun | undefined> {
    return this.parts.processes.find(this.record.run?.id);
  }

  /** Undefined while the app is down. A known one is not checked here, since each new connection checks it. */
  async upstream(): Promise<Upstream | undefined> {
    if (this.#upstream?.isGone === false) return this.#upstream;
    this.#search ??= this.#find().finally(() => (this.#search = undefined));
    return this.#search;
  }

  /** For when the socket may be open still, and yet no longer the preview's. */
  lookAgain(): void {
    this.#upstream = undefined;
  }

  follow({ id }: TrackedRun): void {
    if (this.record.run) this.#update({ run: { ...this.record.run, id, hadPort: false } });
    this.lookAgain();
  }

  /** Its run's ports must be known before one of them closes, or another may be taken for its successor. */
  async notePorts(ports: number[]): Promise<void> {
    if (isDeepStrictEqual(ports, this.#notedPorts)) return;
    this.#notedPorts = ports;
    this.lookAgain();
    await this.upstream();
  }

  /** Chooses among all the sockets that may be reached, and remembers the choice. `first` is for one that has no port yet. */
  choose(all: HeldPort[], run: TrackedRun | undefined, first?: number): HeldPort | undefined {
    const { port: last, program, run: followed } = this.record;
    if (!followed) return all.find((socket) => socket.port === last && programOf(socket) === program);
    if (run?.id !== followed.id) return undefined;

    const own = all.filter((socket) => this.parts.listeners.runIdOf(socket) === run.id);
    const held = [...new Set(own.map((socket) => socket.port))];
    const port = (last === undefined ? first : undefined) ?? portFor(this.record, run, held);
    const isMidRun = followed.hadPort === true && port !== last && port !== followed.awaitedPort;
    this.#missingSince = isMidRun ? (this.#missingSince ?? performance.now()) : undefined;
    if (port === undefined || performance.now() - (this.#missingSince ?? -Infinity) < RETURN_MS)
      return undefined;

    const awaited =
      last === undefined ? givenPortOf(run) : (followed.awaitedPort ?? (isMidRun ? last : undefined));
    // A run that has just started may not have opened its other ports yet.
    const otherPorts = held.length > 1 ? held.filter((one) => one !== port) : (followed.otherPorts ?? []);
    const seen = { otherPorts, wasGiven: port === givenPortOf(run), hadPort: true };
    this.#update({
      port,
      run: { ...followed, ...seen, awaitedPort: awaited === port ? undefined : awaited },
    });
    return own.find((socket) => socket.port === port);
  }

  async #find(): Promise<Upstream | undefined> {
    const { listeners } = this.parts;
    const listener = this.choose(await listeners.all(), await this.run());
    this.#upstream = listener && new Upstream(listener, listeners);
    return this.#upstream;
  }

  #update(changes: Partial<PreviewRecord>): void {
    const record = { ...this.record, ...changes };
    if (isDeepStrictEqual(record, this.record)) return;
    this.record = record;
    this.parts.save(this);
  }
}
