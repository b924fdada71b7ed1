import type { EventEmitter } from "node:events";
import pLimit from "p-limit";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { ChatRecord } from "./chat-row";
import { EngineError } from "./engine";
import { type Timeline, TIMELINE_LIMIT } from "./timeline";
import { STOPPED } from "./transcript";

/** A chat has at most one turn at a time, which goes on whether or not anyone is watching. */
export class ChatTurns {
  #turn?: { abort: AbortController; done: Promise<void> };
  #isClosed = false;
  /** Whatever may begin a turn, or needs there to be none, goes through here. */
  readonly inOrder = pLimit(1);

  constructor(
    private readonly chat: {
      changes: EventEmitter;
      record: ChatRecord;
      set(changes: Partial<ChatRecord>): Promise<void>;
    },
    /** Called in order after each turn. It says whether it has begun another. */
    private readonly goOn: (hasFailed: boolean) => Promise<boolean>,
  ) {}

  /** Aborts when the present turn ends. Undefined between turns. */
  get signal(): AbortSignal | undefined {
    return this.#turn?.abort.signal;
  }

  /** It stays so from one turn to the next that was waiting for it. */
  get isBusy(): boolean {
    return this.chat.record.state === "working";
  }

  /** No turn can begin meanwhile. */
  whileIdle<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.inOrder(() => {
      if (!this.isBusy) return work();
      throw new PortholeError("conflict", "The agent is still working. Wait for it, or stop it first.");
    });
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
      else if (abort.signal.aborted) timeline.add({ kind: "notice", text: STOPPED });
      abort.abort();
      this.#turn = undefined;
      await Promise.all([timeline.flush(), this.inOrder(() => this.#end(Boolean(failure)))]);
    };
    if (!this.#isClosed) this.#turn = { abort, done: run() };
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
    this.#isClosed = true;
    turn?.abort.abort();
    await turn?.done;
  }

  async #end(hasFailed: boolean): Promise<void> {
    if (!this.#isClosed && (await this.goOn(hasFailed))) return;
    await this.chat.set({ state: hasFailed ? "error" : "idle", updatedTime: Date.now() });
  }
}
