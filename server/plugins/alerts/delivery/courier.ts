import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { newId } from "../../../kernel/ids";
import { pagePath } from "../links";
import type { Notes } from "../notes";
import type { Alert, DeliveryInfo, Message, TestOutcome } from "../schemas";
import type { AlertRecord, AlertStore } from "../store";
import { DeliveryError } from "./post";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const LONGEST_ASKED_WAIT_MS = 15 * 60_000;
/** An alert that has waited this long is no longer sent. */
export const MAX_WAIT_MS = 24 * 3600 * 1000;
/** These refuse the message itself, which would then hold up the rest for nothing. */
const FINAL_STATUSES = [400, 413, 422];

export interface Receiver {
  id: string;
  /** Asked again before each attempt. */
  wants(alert: Alert): boolean;
  send(message: Message, signal: AbortSignal): Promise<void>;
}

/** Takes one receiver through the log, in order and at its own pace. */
export class Courier {
  readonly #stop = new AbortController();
  #status: Omit<DeliveryInfo, "waiting"> = {};

  constructor(
    private readonly receiver: Receiver,
    private readonly store: AlertStore,
    /** By receiver, the sequence of the last alert that it is done with. */
    private readonly places: Notes<number>,
    private readonly onStatus: () => void,
  ) {
    places.set(receiver.id, places.get(receiver.id) ?? store.lastSequence);
    // Only a stop ends it.
    this.#run(this.#stop.signal).catch(() => {});
  }

  get info(): DeliveryInfo {
    return { ...this.#status, waiting: this.#ahead().filter((alert) => this.#isDue(alert)).length };
  }

  test(): Promise<TestOutcome> {
    return this.tellNow("test", "This is a test of Porthole's alerts");
  }

  /** Says something about the receiver itself, in one attempt, ahead of whatever waits. */
  async tellNow(type: Message["type"], title: string): Promise<TestOutcome> {
    const path = pagePath("/settings", { section: "alerts" });
    const failure = await this.#attempt({ id: newId(), type, time: Date.now(), title, path });
    return { success: !failure, error_message: failure?.message };
  }

  /** Its place is kept for the next server. */
  stop(): void {
    this.#stop.abort();
  }

  async #run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      const [next] = this.#ahead();
      if (!next) {
        await once(this.store, "stored", { signal });
        continue;
      }
      const failure = this.#isDue(next) ? await this.#attempt(next) : undefined;
      signal.throwIfAborted();
      if (failure && !FINAL_STATUSES.includes(failure.status ?? 0)) {
        const backOffMs = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures++);
        const askedMs = Math.min(LONGEST_ASKED_WAIT_MS, failure.retryAfterMs);
        await setTimeout(Math.max(backOffMs, askedMs), undefined, { signal });
      } else {
        failures = 0;
        this.places.set(this.receiver.id, next.sequence);
      }
    }
  }

  async #attempt(message: Message): Promise<DeliveryError | undefined> {
    try {
      await this.receiver.send(message, this.#stop.signal);
      this.#status = { sent_time: Date.now() };
      return undefined;
    } catch (error) {
      const failure =
        error instanceof DeliveryError
          ? error
          : new DeliveryError("No request could be made of its address.");
      this.#status = { ...this.#status, problem: failure.message };
      return failure;
    } finally {
      this.onStatus();
    }
  }

  #ahead(): AlertRecord[] {
    const place = this.places.get(this.receiver.id) ?? Infinity;
    return this.store.alerts.filter(({ sequence }) => sequence > place);
  }

  #isDue(alert: AlertRecord): boolean {
    return Date.now() - alert.addedTime < MAX_WAIT_MS && this.receiver.wants(alert);
  }
}
