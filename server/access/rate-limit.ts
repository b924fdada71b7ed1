import { LRUCache } from "lru-cache";

const MAX_KEYS = 10_000;

/** Allows each key so many uses in a window that starts with its first. */
export class RateLimit {
  readonly #windows: LRUCache<string, { used: number }>;

  constructor(
    private readonly limit: number,
    windowMs: number,
  ) {
    this.#windows = new LRUCache({ max: MAX_KEYS, ttl: windowMs });
  }

  /** Counts a use, and returns how many there now are past the limit. */
  use(key: string): number {
    const window = this.#windows.get(key) ?? { used: 0 };
    this.#windows.set(key, window, { noUpdateTTL: true });
    window.used += 1;
    return Math.max(0, window.used - this.limit);
  }

  isSpent(key: string): boolean {
    return (this.#windows.get(key)?.used ?? 0) >= this.limit;
  }

  /** Takes back a use that turned out to be legitimate. */
  refund(key: string): void {
    const window = this.#windows.get(key);
    if (window) window.used -= 1;
  }

  secondsLeft(key: string): number {
    return Math.max(1, Math.ceil(this.#windows.getRemainingTTL(key) / 1000));
  }
}
