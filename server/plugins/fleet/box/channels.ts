import { LRUCache } from "lru-cache";
import type { Admit, Entrance } from "../../../access/passages";
import { toPortholeError } from "../../../kernel/errors";
import type { Logger } from "../../../kernel/logger";
import { BEAT_MS, type Opening, PATIENCE_MS } from "../protocol";
import { BoxChannel } from "./channel";
import type { Repeats } from "./repeats";
import type { Visitors } from "./visitors";

const MAX_CLOSED_IDS = 10_000;

/** The hub's open connections to this box. */
export class Channels implements Entrance {
  readonly name = "fleet";
  readonly #open = new Map<string, BoxChannel>();
  /** A request that arrives late must not open one of these again, and so run a call twice. */
  readonly #closedIds = new LRUCache<string, true>({ max: MAX_CLOSED_IDS });
  readonly #sweep = setInterval(() => this.#closeAbandoned(), BEAT_MS);
  open!: Entrance["open"];
  /** A hub may call before the gateway has started. */
  readonly #gateway = new Promise<Admit>((resolve) => (this.open = resolve));

  constructor(
    private readonly boxName: string,
    private readonly visitors: Visitors,
    private readonly repeats: Repeats,
    private readonly log: Logger,
  ) {}

  get areOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Undefined if it has been closed. */
  use(id: string, opening?: Opening): BoxChannel | undefined {
    if (opening && !this.#open.has(id) && !this.#closedIds.has(id)) {
      const channel = new BoxChannel();
      this.#open.set(id, channel);
      void this.#serve(channel, opening);
    }
    const channel = this.#open.get(id);
    if (channel) channel.lastHeard = performance.now();
    return channel;
  }

  close(id: string): void {
    this.#open.get(id)?.connection.destroy();
    this.#open.delete(id);
    this.#closedIds.set(id, true);
  }

  /** The others are of an earlier hub, or their closing was lost. */
  keepOnly(ids: string[]): void {
    const wanted = new Set(ids);
    for (const id of this.#open.keys()) if (!wanted.has(id)) this.close(id);
  }

  closeAll(): void {
    clearInterval(this.#sweep);
    this.keepOnly([]);
  }

  async #serve(channel: BoxChannel, { as, base_url: baseUrl }: Opening): Promise<void> {
    try {
      const identity = await this.visitors.identify(as);
      const admit = await this.#gateway;
      if (channel.connection.destroyed) return;
      admit(channel.connection, {
        identity,
        baseUrl,
        relayQuery: { host: this.boxName },
        callOnce: (tool, input, context) => this.repeats.call(tool, input, context),
      });
    } catch (error) {
      this.log.error({ err: error }, "A hub's caller could not be admitted");
      channel.refuse(toPortholeError(error).message);
    }
  }

  #closeAbandoned(): void {
    for (const [id, { lastHeard }] of this.#open)
      if (performance.now() - lastHeard > PATIENCE_MS) this.close(id);
  }
}
