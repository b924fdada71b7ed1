import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { PortholeError } from "../../../kernel/errors";
import type { CallPolicy } from "../../../kernel/points";
import type { CallContext, Tool } from "../../../kernel/tool";
import { PATIENCE_MS } from "../protocol";
import type { Visitors } from "./visitors";

/**
 * A change that came through the hub runs only once the hub has answered a question that was asked after it was
 * admitted. Whatever was taken back meanwhile, such as its token, its role or the call itself, has ended it by then.
 */
export class Confirmations implements CallPolicy {
  readonly name = "hub's confirmation";
  /** The number of the latest question, which each beat repeats. */
  asked = 0;
  /** Whether the hub has said that it answers them. */
  areOffered = false;
  #answered = 0;
  readonly #answers = new EventEmitter<{ answer: [] }>().setMaxListeners(0);

  constructor(
    private readonly visitors: Visitors,
    private readonly beat: () => void,
  ) {}

  get isWaiting(): boolean {
    return this.#answers.listenerCount("answer") > 0;
  }

  async check(tool: Tool, _input: unknown, { caller, door, signal }: CallContext): Promise<void> {
    // A person's keys never wait for an approval, and those that come late are dropped.
    const areKeys = door === "stream" && caller.kind === "person";
    if (tool.effect === "read" || areKeys || !this.areOffered || !this.visitors.isVouchedFor(caller)) return;

    const question = (this.asked += 1);
    const timeout = AbortSignal.timeout(PATIENCE_MS);
    const waiting = AbortSignal.any([signal, timeout]);
    queueMicrotask(this.beat);
    while (this.#answered < question && !signal.aborted && !timeout.aborted)
      await once(this.#answers, "answer", { signal: waiting }).catch(() => {});
    // A connection that the answer has closed takes a turn to abort its call.
    await setImmediate();
    signal.throwIfAborted();
    if (this.#answered >= question && this.visitors.isVouchedFor(caller)) return;
    throw new PortholeError(
      "unavailable",
      "The hub did not confirm this call, so it was not run. Send it again, with a new request id if it had one.",
    );
  }

  answer(question: number): void {
    this.#answered = Math.max(this.#answered, question);
    this.#answers.emit("answer");
  }
}
