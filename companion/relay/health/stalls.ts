import { setTimeout as delay } from "node:timers/promises";
import type { StallReport } from "../../protocol/health";
import { functionOf, Glimpses, textOf } from "./glimpses";
import type { Owners } from "./owners";
import { BEAT_MS, clock, type Frame, type Span } from "./thread";
import { overlapOf } from "./usage";

const STALL_MS = 500;
/** Looking begins earlier, so that the shortest stall has a stack too. */
const SUSPECT_MS = 200;
/** If the relay's own timer is later than this, the whole process was stopped or starved. */
const LATE_MS = 150;
const LOOKS = { everyMs: 100, laterEveryMs: 1000, laterFrom: 50 };
const MAX_STALLS = 100;
const MAX_PLACES = 20;

/** A time without a beat, which becomes a stall if it lasts. */
interface Silence extends Span {
  beat: number;
  startTime: number;
  /** The part in which the relay did not run either. */
  excusedMs: number;
  gcMs: number;
  /** For each extension, or "" for none: the functions that it was seen in, each with one of its stacks. */
  seen: Map<string, Map<string, { ms: number; frames: Frame[] }>>;
  isFollowed: boolean;
}

/** Finds the times at which the host's thread was held, and who held it. */
export class Stalls {
  readonly #stalls: Silence[] = [];
  #silence?: Silence;
  #lastCheck = 0;
  #isWatching = false;

  constructor(
    private readonly lastBeat: () => number,
    private readonly owners: Owners,
  ) {}

  get total(): number {
    return this.#stalls.length;
  }

  get isStalled(): boolean {
    return this.#silence !== undefined && this.#stalls.at(-1) === this.#silence;
  }

  /** A stall that has outlasted Porthole's absence goes on. Of any other silence, nothing more is known. */
  resume(): void {
    Glimpses.prepare().catch(() => {});
    this.#isWatching = true;
    this.#lastCheck = clock();
    if (!this.isStalled || this.#silence?.beat !== this.lastBeat()) this.#silence = this.#begin(clock());
  }

  pause(): void {
    this.#isWatching = false;
  }

  /** To be called every `BEAT_MS`. */
  check(): void {
    const silence = this.#silence;
    if (!silence) return;
    const [now, beat] = [clock(), this.lastBeat()];
    const hasEnded = beat !== silence.beat;
    const wasAway = now - this.#lastCheck > BEAT_MS + LATE_MS;
    const end = hasEnded ? beat : now;
    if (wasAway) silence.excusedMs += Math.max(0, end - Math.max(this.#lastCheck, silence.start));
    silence.end = end;
    this.#lastCheck = now;

    if (lengthOf(silence) >= STALL_MS && !this.isStalled) this.#stalls.push(silence);
    if (this.#stalls.length > MAX_STALLS) this.#stalls.shift();
    if (hasEnded) this.#silence = this.#begin(wasAway ? now : beat);
    // Without an inspector, a stall is still recorded, with no stack.
    else if (lengthOf(silence) >= SUSPECT_MS && !silence.isFollowed) this.#follow(silence).catch(() => {});
  }

  addCollections(collections: Span[]): void {
    // The news may be here before the check that finds a stall to have ended.
    for (const silence of new Set([...this.#stalls.slice(-2), this.#silence])) {
      if (!silence) continue;
      const end = silence === this.#silence ? Infinity : silence.end;
      silence.gcMs += overlapOf({ start: silence.start, end }, collections);
    }
  }

  /** Newest first. */
  list(offset: number, limit: number, stackDepth: number): StallReport[] {
    return [...this.#stalls]
      .reverse()
      .slice(offset, offset + limit)
      .map((stall) => {
        const byOwner = [...stall.seen].map(([pluginId, places]) => {
          const ms = [...places.values()].reduce((sum, place) => sum + place.ms, 0);
          return { pluginId, ms, frames: longest([...places.values()])?.frames ?? [] };
        });
        const { pluginId = "", frames = [] } = longest(byOwner) ?? {};
        return {
          start_time: stall.startTime,
          duration_ms: Math.round(lengthOf(stall)),
          ongoing: stall === this.#silence,
          gc_ms: Math.round(Math.min(stall.gcMs, lengthOf(stall))),
          stack: frames.slice(0, stackDepth).map(textOf),
          plugin_id: pluginId || undefined,
        };
      });
  }

  /** The thread may have been free until the next beat was due. */
  #begin(since: number): Silence {
    const start = since + BEAT_MS;
    const startTime = Math.round(Date.now() + start - clock());
    const beat = this.lastBeat();
    return { beat, start, end: start, startTime, excusedMs: 0, gcMs: 0, seen: new Map(), isFollowed: false };
  }

  async #follow(silence: Silence): Promise<void> {
    silence.isFollowed = true;
    const glimpses = new Glimpses();
    try {
      let since = clock() - LOOKS.everyMs;
      for (let look = 0; this.#isWatching && this.lastBeat() === silence.beat; look += 1) {
        // A native call is seen only as it returns, and then counts for all the time that the look has waited.
        this.#note(silence, (await glimpses.take()) ?? [], clock() - since);
        since = clock();
        await delay(look < LOOKS.laterFrom ? LOOKS.everyMs : LOOKS.laterEveryMs);
      }
    } finally {
      glimpses.close();
      silence.isFollowed = false;
    }
  }

  #note({ seen }: Silence, frames: Frame[], ms: number): void {
    const { pluginId = "", frame = frames[0] } = this.owners.culpritIn(frames) ?? {};
    if (!frame) return;
    const places = seen.get(pluginId) ?? new Map<string, { ms: number; frames: Frame[] }>();
    const [first = ""] = places.keys();
    const key = places.size < MAX_PLACES || places.has(functionOf(frame)) ? functionOf(frame) : first;
    const place = places.get(key) ?? { ms: 0, frames };
    place.ms += ms;
    seen.set(pluginId, places.set(key, place));
  }
}

const lengthOf = ({ start, end, excusedMs }: Silence): number => end - start - excusedMs;

function longest<Timed extends { ms: number }>(all: Timed[]): Timed | undefined {
  return all.find(({ ms }) => all.every((other) => other.ms <= ms));
}
