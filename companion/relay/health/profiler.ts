import { setTimeout as delay } from "node:timers/promises";
import { PortholeError } from "../../../server/kernel/errors";
import type { HotFunction, ProfileReport } from "../../protocol/health";
import type { Input } from "../../protocol/messages";
import { functionOf, Glimpses, locationOf, nameOf } from "./glimpses";
import type { Owners } from "./owners";
import { clock, type Frame, type Span } from "./thread";
import { overlapOf } from "./usage";

/** Uneven, so that the looks do not fall in step with a timer of an extension's. */
const PAUSE_MS = { least: 2, most: 10 };
/** How long past its end a profile waits for a native call to return, and so to show whose it was. */
const OVERTIME_MS = 2000;
const MAX_AT_ONCE = 4;

/** The time since the look before. It has no frames if the stack could not be read. */
type Look = Span & { frames?: Frame[] };

/** Samples the stack of the host's thread. It ends with its session, so nothing can be left running. */
export class Profiler {
  /** For each profile that is being taken, the garbage collections since it began. */
  readonly #running = new Set<Span[][]>();

  constructor(private readonly owners: Owners) {}

  addCollections(collections: Span[]): void {
    for (const batches of this.#running) batches.push(collections);
  }

  async profile({ durationMs, functions }: Input<"profile">, signal: AbortSignal): Promise<ProfileReport> {
    if (this.#running.size >= MAX_AT_ONCE)
      throw new PortholeError(
        "rate_limited",
        `${MAX_AT_ONCE} profiles of this window are being taken. Try again when one has ended.`,
      );
    const batches: Span[][] = [];
    this.#running.add(batches);
    try {
      const looks = await lookFor(durationMs, signal);
      return this.#sum(looks, batches.flat(), functions);
    } finally {
      this.#running.delete(batches);
    }
  }

  #sum(looks: Look[], collections: Span[], functionsEach: number): ProfileReport {
    const rest = { idle: 0, gc: 0, ide: 0, unknown: 0 };
    const byPlugin = new Map<string, Map<string, HotFunction>>();
    for (const { frames, ...span } of looks) {
      const gcMs = overlapOf(span, collections);
      const ms = span.end - span.start - gcMs;
      rest.gc += gcMs;
      const culprit = frames && this.owners.culpritIn(frames);
      if (!culprit) {
        rest[frames ? (frames.length > 0 ? "ide" : "idle") : "unknown"] += ms;
        continue;
      }
      const functions = byPlugin.get(culprit.pluginId) ?? new Map<string, HotFunction>();
      const { pluginId, frame } = culprit;
      const hot = functions.get(functionOf(frame)) ?? {
        name: nameOf(frame),
        location: locationOf(frame),
        time_ms: 0,
      };
      hot.time_ms += ms;
      byPlugin.set(pluginId, functions.set(functionOf(frame), hot));
    }
    return {
      duration_ms: Math.round((looks.at(-1)?.end ?? 0) - (looks[0]?.start ?? 0)),
      samples: looks.filter(({ frames }) => frames).length,
      idle_ms: Math.round(rest.idle),
      gc_ms: Math.round(rest.gc),
      ide_ms: Math.round(rest.ide),
      unknown_ms: Math.round(rest.unknown),
      plugins: [...byPlugin].map(([plugin_id, functions]) => ({
        plugin_id,
        time_ms: Math.round([...functions.values()].reduce((sum, { time_ms }) => sum + time_ms, 0)),
        functions: [...functions.values()]
          .sort((a, b) => b.time_ms - a.time_ms)
          .slice(0, functionsEach)
          .map((hot) => ({ ...hot, time_ms: Math.round(hot.time_ms) })),
      })),
    };
  }
}

async function lookFor(durationMs: number, signal: AbortSignal): Promise<Look[]> {
  const glimpses = new Glimpses();
  const close = (): void => glimpses.close();
  const overtime = setTimeout(close, durationMs + OVERTIME_MS);
  signal.addEventListener("abort", close);
  try {
    const looks: Look[] = [];
    const first = clock();
    for (let start = first; start < first + durationMs; start = looks.at(-1)?.end ?? start) {
      await delay(PAUSE_MS.least + Math.random() * (PAUSE_MS.most - PAUSE_MS.least), undefined, { signal });
      const frames = await glimpses.take();
      looks.push({ start, end: clock(), frames });
    }
    return looks;
  } finally {
    clearTimeout(overtime);
    signal.removeEventListener("abort", close);
    close();
  }
}
