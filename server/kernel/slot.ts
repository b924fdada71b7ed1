import pTimeout from "p-timeout";
import { messageOf } from "./errors";
import type { Release } from "./extensions";
import type { Logger } from "./logger";
import type { Plugin, PluginStatus } from "./plugin";

/** A plugin in the kernel, with its state. */
export interface Slot<Services> {
  plugin: Plugin<Services>;
  hostId?: string;
  state: PluginStatus["state"];
  problem?: string;
  /** Present while it starts or runs. */
  activation?: Activation;
}

/** All that one start of a plugin has registered. */
export class Activation {
  api: unknown;
  readonly topics: string[] = [];
  readonly #releases = new Set<Release>();
  #ended = false;

  constructor(
    readonly log: Logger,
    /** How long a release is waited for. */
    private readonly patienceMs: number | undefined,
  ) {}

  /** Takes charge of a release. What a plugin registers after its end is released at once. */
  own(release: Release): Release {
    const releaseOnce: Release = () => (this.#releases.delete(releaseOnce) ? release() : undefined);
    this.#releases.add(releaseOnce);
    if (this.#ended) void this.end();
    return releaseOnce;
  }

  async end(): Promise<void> {
    this.#ended = true;
    for (const release of [...this.#releases].toReversed()) {
      try {
        await this.within(release());
      } catch (error) {
        this.log.error({ error: messageOf(error) }, "A plugin failed to release a resource");
      }
    }
  }

  async within<Result>(work: Result | Promise<Result>): Promise<Result> {
    const { patienceMs } = this;
    if (patienceMs === undefined) return work;
    const message = `It took more than ${patienceMs / 1000} s.`;
    return pTimeout(Promise.resolve(work), { milliseconds: patienceMs, message });
  }
}

export function statusOf<Services>({ plugin, activation, ...slot }: Slot<Services>): PluginStatus {
  const { id, name, version, description, dependsOn = [] } = plugin;
  const topics = [...new Set(activation?.topics)];
  return {
    id,
    name,
    version,
    description,
    dependsOn,
    ...slot,
    hasApi: activation?.api !== undefined,
    topics,
  };
}
