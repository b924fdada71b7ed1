import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { HealthReport, UsageSample } from "../../protocol/health";
import { clock, PULSE, type Span } from "./thread";

const SAMPLE_MS = 2000;
const MAX_SAMPLES = 900;
/** Over less than this, a rate would be mostly noise. */
const SHORTEST_RATE_MS = 250;

type Figures = Omit<UsageSample, "gc_percent">;
type Totals = Omit<HealthReport, "isStalled" | "freezes" | "freezes_total" | "errors">;

interface Mark {
  clock: number;
  cpuMs: number;
}

/** The host's use of the box. Its memory, CPU and threads are the whole process's, which any thread can read. */
export class Usage {
  readonly #samples: (Span & { gcMs: number; figures: Figures })[] = [];
  /** Where the last sample began, and where the next one does. */
  #marks: [Mark, Mark] = [mark(), mark()];
  #nextGcMs = 0;
  #gcCount = 0;
  #gcMs = 0;

  constructor(private readonly read: (place: number) => number) {}

  resume(): void {
    this.#marks = [mark(), mark()];
    this.#nextGcMs = 0;
  }

  sampleIfDue(): void {
    const [, since] = this.#marks;
    if (clock() - since.clock < SAMPLE_MS) return;
    try {
      const figures = this.#measure(since);
      this.#samples.push({ start: since.clock, end: clock(), gcMs: this.#nextGcMs, figures });
    } catch {
      // The host is out of descriptors, or there is no /proc. Whoever asks for a report is told.
    }
    if (this.#samples.length > MAX_SAMPLES) this.#samples.shift();
    this.#marks = [since, mark()];
    this.#nextGcMs = 0;
  }

  /** Those of a stall come after it, and belong to samples that have been taken meanwhile. */
  addCollections(collections: Span[]): void {
    const earliest = collections[0]?.start ?? Infinity;
    for (const sample of this.#samples)
      if (sample.end > earliest) sample.gcMs += overlapOf(sample, collections);
    this.#nextGcMs += overlapOf({ start: this.#marks[1].clock, end: Infinity }, collections);
    this.#gcCount += collections.length;
    this.#gcMs += overlapOf({ start: 0, end: Infinity }, collections);
  }

  async report(samples: number): Promise<Totals> {
    const [earlier, later] = this.#marks;
    const since = clock() - later.clock >= SAMPLE_MS / 2 ? later : earlier;
    const missingMs = since.clock + SHORTEST_RATE_MS - clock();
    if (missingMs > 0) await delay(missingMs);
    const { time: _time, ...now } = this.#measure(since);
    return {
      ...now,
      heap_max_bytes: this.read(PULSE.heapMaxBytes),
      gc_count: this.#gcCount,
      gc_ms: Math.round(this.#gcMs),
      samples: this.#samples
        .slice(Math.max(0, this.#samples.length - samples))
        .map(({ start, end, gcMs, figures }) => ({ ...figures, gc_percent: percentOf(gcMs, end - start) })),
    };
  }

  #measure(since: Mark): Figures {
    const now = mark();
    return {
      time: Date.now(),
      memory_bytes: process.memoryUsage.rss(),
      heap_bytes: this.read(PULSE.heapBytes),
      cpu_percent: percentOf(now.cpuMs - since.cpuMs, now.clock - since.clock),
      threads: Number(/^Threads:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1]),
    };
  }
}

function mark(): Mark {
  const { user, system } = process.cpuUsage();
  return { clock: clock(), cpuMs: (user + system) / 1000 };
}

const percentOf = (part: number, whole: number): number => Math.round((1000 * part) / whole) / 10;

/** How much of `span` the others cover. They do not overlap each other. */
export function overlapOf(span: Span, others: Span[]): number {
  return others.reduce(
    (sum, { start, end }) => sum + Math.max(0, Math.min(end, span.end) - Math.max(start, span.start)),
    0,
  );
}
