import { PortholeError } from "../../../kernel/errors";
import type { NatsSession } from "../nats-session";
import { type Beat, BEAT_MS, boxReply, decode, encode, type HubMessage, subjects } from "../protocol";
import type { HubChannel, Request } from "./channel";

/** After this, a ping is taken to be lost and not just slow. */
const PING_TIMEOUT_MS = 4000;
/** More than two clocks drift apart in a beat. */
const DRIFT_MS = 2;
const NO_BYTES = Buffer.alloc(0);

let lastRequestId = 0;

/** The hub's requests to one instance of one box. */
export class Line {
  readonly channels = new Set<HubChannel>();
  /** The hub's credentials that have called the box, and that it takes to be in force. */
  readonly credentialIds = new Set<string>();
  #revocationSubject?: string;
  /** By reply subject. */
  readonly #requests = new Map<string, Request>();
  #ping?: { subject: string; time: number; isAnswered?: boolean };
  /** What to add to the steady clock for the box's own. */
  #clockOffset = -Infinity;
  readonly #probes = new Map<string, (isAlive: boolean) => void>();

  constructor(
    private readonly nats: NatsSession,
    private readonly hubInstance: string,
    readonly name: string,
    readonly instance: string,
  ) {}

  hear({ clock = 0, credential_ids = [] }: Beat): void {
    // The beat that was quickest on its way is nearest to the truth.
    this.#clockOffset = Math.max(this.#clockOffset - DRIFT_MS, clock - performance.now());
    for (const id of credential_ids) this.credentialIds.add(id);
  }

  get roomBytes(): number {
    return this.nats.roomBytes;
  }

  boxTime(): number {
    return Math.round(performance.now() + this.#clockOffset);
  }

  confirm(question: number, roster: string): void {
    this.tell({ type: "confirm", question, roster, channels: this.#channelIds() });
  }

  tell(message: HubMessage | Buffer, reply?: string): void {
    const bytes = Buffer.isBuffer(message) ? message : encode(message);
    const problem = this.nats.publish(subjects.toBox(this.name, this.instance), bytes, reply);
    // No answer will come, however often it is repeated.
    if (problem && reply) queueMicrotask(() => this.receive(reply, encode({ problem })));
  }

  /** Returns the reply subject. */
  ask(request: Request): string {
    const subject = subjects.reply(this.name, this.hubInstance, String(++lastRequestId));
    this.#requests.set(subject, request);
    this.tell(request.message, subject);
    return subject;
  }

  forget(subject: string | undefined): void {
    if (subject) this.#requests.delete(subject);
  }

  receive(subject: string, data: Uint8Array): void {
    // An empty reply is NATS saying that the box is not connected. It may be back in a moment.
    if (data.length === 0 && subject === this.#ping?.subject) this.#ping.time = -Infinity;
    if (data.length === 0) return this.#probes.get(subject)?.(false);
    const request = this.#requests.get(subject);
    this.#requests.delete(subject);
    const { head = { problem: "Its answer was not understood." }, bytes = NO_BYTES } =
      decode(boxReply, data) ?? {};
    request?.onReply(head, bytes);
  }

  /** Whether the instance answers now. */
  probe(timeoutMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (isAlive: boolean): void => {
        clearTimeout(timer);
        this.forget(subject);
        this.#probes.delete(subject);
        resolve(isAlive);
      };
      const timer = setTimeout(() => settle(false), timeoutMs);
      const subject = this.ask({
        message: encode({ type: "ping", channels: [] }),
        onReply: () => settle(true),
      });
      this.#probes.set(subject, settle);
    });
  }

  /**
   * Keeps the channels open, and repeats what may have been lost. Messages keep their order, so a request that
   * has no answer when a later ping has one is not merely slow, and a slow link is not filled with repeats.
   */
  ping({ now = false } = {}): void {
    // A box also beats for each change that it wants confirmed.
    const gapMs = this.#ping?.isAnswered ? BEAT_MS / 2 : PING_TIMEOUT_MS;
    const isTooSoon = this.#ping && performance.now() - this.#ping.time < gapMs;
    if (this.channels.size === 0 || (isTooSoon && !now)) return;
    this.forget(this.#ping?.subject);
    const earlier = [...this.#requests];
    const onReply = (): void => {
      if (this.#ping) this.#ping.isAnswered = true;
      for (const [subject, request] of earlier)
        if (this.#requests.has(subject)) this.tell(request.repeat?.() ?? request.message, subject);
    };
    const message = encode({ type: "ping", channels: this.#channelIds() });
    this.#ping = { subject: this.ask({ message, onReply }), time: performance.now() };
  }

  /** Ends what these credentials have left on the box. They stay in `credentialIds` until it has answered. */
  revoke(ids: string[]): void {
    if (ids.length === 0) return;
    this.forget(this.#revocationSubject);
    this.#revocationSubject = this.ask({
      message: encode({ type: "revoke", credential_ids: ids }),
      onReply: () => {
        for (const id of ids) this.credentialIds.delete(id);
      },
    });
  }

  /** With `unansweredOnly`, streams that are under way are left to resume. */
  cut(cause: string, { unansweredOnly = false } = {}): void {
    const message = `The box ${this.name} ${cause}. It may have run the call.`;
    const hint = "Repeat it with the same x-request-id, and it will not run twice.";
    for (const channel of this.channels) {
      if (!unansweredOnly || !channel.hasAnswer)
        channel.destroy(new PortholeError("unavailable", message, { hint }));
    }
  }

  #channelIds(): string[] {
    return [...this.channels].map(({ id }) => id);
  }
}
