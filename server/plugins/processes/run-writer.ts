import { nothingChanged, troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import { diskBytesOf } from "../../output/format";
import { outputDirectory } from "../../runner/protocol";
import type { Home } from "../../store/home";
import { WriteQueue } from "../../store/write-queue";
import type { RunState } from "./run-state";
import type { RunStore } from "./run-store";

/** Stores the states of runs in order. While the database refuses, they wait, and are tried again. */
export class RunWriter {
  readonly #writes = new WriteQueue(() => this.#saveUnstored().catch(this.#report));
  readonly #unstored = new Map<string, RunState>();
  /** Why the database last refused a run. */
  #trouble = "";

  constructor(
    private readonly home: Home,
    private readonly store: RunStore,
    private readonly log: Logger,
    private readonly onStoredLate: (state: RunState) => void,
  ) {}

  /** The states that the database has not taken yet, oldest first. */
  unstored(): RunState[] {
    return [...this.#unstored.values()];
  }

  enqueue(work: () => Promise<void>): void {
    this.#writes.add(work).catch(this.#report);
  }

  /** Resolves once all that is queued so far is done. */
  drained(): Promise<void> {
    return this.#writes.drained();
  }

  close(): Promise<void> {
    return this.#writes.close();
  }

  /** For queued work. False if the state has to wait; until then the runner keeps it, and would tell a later server. */
  async save(state: RunState): Promise<boolean> {
    try {
      if (!this.#writes.isFlushDue) {
        const bytes = state.settled ? diskBytesOf(outputDirectory(this.home.root, state.id)) : 0;
        await this.store.save(state, bytes);
        this.#unstored.delete(state.id);
        return true;
      }
    } catch (error) {
      const trouble = troubleIn(error);
      if (!trouble) throw error;
      this.#trouble = trouble;
      if (this.#unstored.size === 0) this.log.error({ err: error }, "Runs cannot be stored for now");
      this.#writes.flushLater();
    }
    this.#unstored.set(state.id, state);
    return false;
  }

  /** A change to a row that is still to be written would miss it, or be undone by it. */
  async requireStored(id: string): Promise<void> {
    if (!this.#unstored.has(id)) return;
    await this.#writes.flush();
    if (this.#unstored.has(id)) throw nothingChanged(this.#trouble);
  }

  readonly #report = (error: unknown): void =>
    this.log.error({ err: error }, "Could not store the state of a run");

  async #saveUnstored(): Promise<void> {
    for (const state of this.#unstored.values()) {
      if (!(await this.save(state))) return;
      this.onStoredLate(state);
    }
  }
}
