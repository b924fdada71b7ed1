import { EventEmitter, once } from "node:events";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import type { TerminalSize } from "../../output/format";
import { LogReader } from "../../output/log-reader";
import { infoFor, type RunState, toInfo } from "./run-state";
import type { ProcessInfo } from "./schemas";

/** A run as the server knows it. Streams, downloads and tools all reach its output through this. */
export class TrackedRun {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #state: RunState;

  constructor(
    state: RunState,
    readonly logDirectory: string,
  ) {
    this.#state = state;
  }

  get id(): string {
    return this.#state.id;
  }

  get state(): RunState {
    return this.#state;
  }

  /** With any secrets in its command. What goes to a caller comes from `infoFor`. */
  get info(): ProcessInfo {
    return toInfo(this.#state);
  }

  infoFor(caller: Caller): ProcessInfo {
    return infoFor(caller, this.#state);
  }

  log(): LogReader {
    return new LogReader(this.logDirectory, { end: this.#state.outputEnd, closed: this.#state.outputClosed });
  }

  /** The log, for a caller that has named a place in it. */
  logFrom(offset: number): LogReader {
    const log = this.log();
    if (offset <= log.end) return log;
    const hint = "Use a next_offset of this run, or leave the offset out.";
    throw new PortholeError("invalid_input", `The offset ${offset} is past the output's end at ${log.end}.`, {
      hint,
    });
  }

  /** Resolves at the next output, resize or change of state. */
  async changed(signal?: AbortSignal): Promise<void> {
    await once(this.#changes, "change", { signal });
  }

  /** Calls back at each of those, until the function that it returns is called. */
  onChange(listener: () => void): () => void {
    this.#changes.on("change", listener);
    return () => void this.#changes.off("change", listener);
  }

  async ended(): Promise<void> {
    while (!this.#state.end) await this.changed();
  }

  advance(outputEnd: number, { cols, rows }: TerminalSize): void {
    this.#state = { ...this.#state, outputEnd, cols, rows };
    this.#changes.emit("change");
  }

  /** A state is stored before it is shown, so by now the output may be further on than it says. */
  update(state: RunState): void {
    const current = this.#state;
    this.#state = state;
    this.advance(Math.max(current.outputEnd, state.outputEnd), current);
  }
}
