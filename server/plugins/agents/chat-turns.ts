import type { EventEmitter } from "node:events";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { ChatRecord } from "./chat-row";
import { EngineError } from "./engine";
import { type Timeline, TIMELINE_LIMIT } from "./timeline";

/** A chat has at most one turn at a time, which goes on whether or not anyone is watching. */
export class ChatTurns {
  #turn?: { abort: AbortController; done: Promise<void> };
  #isReserved = false;

  constructor(
    private readonly chat: { changes: EventEmitter; set(changes: Partial<ChatRecord>): Promise<void> },
  ) {}

  /** Aborts when the present turn ends. Undefined between turns. */
  get signal(): AbortSignal | undefined {
    return this.#turn?.abort.signal;
  }

  requireIdle(): void {
    if (this.#turn || this.#isReserved)
      throw new PortholeError("conflict", "The agent is still working. Wait for it, or stop it first.");
  }

  /** No turn can begin meanwhile. */
  async exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isReserved = true;
    return work().finally(() => (this.#isReserved = false));
  }

  whileIdle<Result>(work: () => Promise<Result>): Promise<Result> {
    this.requireIdle();
    return this.exclusively(work);
  }

  /** Resolves once the turn's start is stored. The work goes on in the background. */
  begin(timeline: Timeline, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const abort = new AbortController();
    const stopIfFull = (): void => (timeline.isFull ? abort.abort() : undefined);
    const run = async (): Promise<void> => {
      let failure: unknown;
      this.chat.changes.on("item", stopIfFull);
      try {
        await work(abort.signal);
      } catch (error) {
        if (!abort.signal.aborted) failure = error;
      }
      this.chat.changes.off("item", stopIfFull);
      if (this.#turn?.abort !== abort) return;

      if (timeline.isFull)
        failure = new EngineError(
          `This chat has reached ${TIMELINE_LIMIT}, so the agent was stopped. Start a new one.`,
        );
      if (failure || abort.signal.aborted) timeline.cancelUnfinished();
      if (failure)
        timeline.add({
          kind: "error",
          text: messageOf(failure),
          output: failure instanceof EngineError ? failure.output : undefined,
        });
      else if (abort.signal.aborted) timeline.add({ kind: "notice", text: "Stopped." });
      abort.abort();
      this.#turn = undefined;
      await Promise.all([
        timeline.flush(),
        this.chat.set({ state: failure ? "error" : "idle", updatedTime: Date.now() }),
      ]);
    };
    this.#turn = { abort, done: run() };
    return this.chat.set({ state: "working", updatedTime: Date.now() });
  }

  /** Resolves once the turn is over. */
  async cancel(): Promise<void> {
    this.#turn?.abort.abort();
    await this.#turn?.done;
  }

  /** Ends the turn and records nothing, so it stays `working` on disk, and the next server says so. */
  async abandon(): Promise<void> {
    const turn = this.#turn;
    this.#turn = undefined;
    turn?.abort.abort();
    await turn?.done;
  }
}
