/** Turns what the probe has recorded into rates, culprits and deadlocks. */
import { z } from "zod";
import { processTable } from "../../system/process-table";
import { type HealthQuery, type IdeHealth, type IdeThread, WITHHELD_ERROR } from "../ides/plugin";

/** The platform is on every stack, so it is never the answer to "which plugin?". */
const PLATFORM_ID = "com.intellij";

const frames = z.array(z.object({ text: z.string(), plugin_id: z.string().optional() }));

const thread = z.object({
  id: z.number(),
  name: z.string(),
  lock: z.string().optional(),
  holder_id: z.number(),
  frames,
});

const sample = z.object({
  time: z.int(),
  uptime_ms: z.int(),
  heap_bytes: z.number(),
  threads: z.int(),
  gc_count: z.int(),
  gc_ms: z.int(),
  cpu_ms: z.int(),
});

export const healthReport = z.object({
  samples: z.tuple([sample], sample),
  heap_max_bytes: z.number(),
  has_ui: z.boolean(),
  freezes: z.array(
    z.object({
      start_time: z.int(),
      duration_ms: z.int(),
      ongoing: z.boolean().default(false),
      gc_ms: z.int(),
      threads: z.array(thread),
    }),
  ),
  deadlocked: z.array(thread),
  errors: z.array(z.object({ time: z.int(), message: z.string(), frames })),
});

type Report = z.output<typeof healthReport>;
type Thread = z.output<typeof thread>;

export function healthOf(pid: number, report: Report, query: HealthQuery): IdeHealth {
  const samples = ratesOf(report.samples);
  const { heap_bytes, threads, gc_count, gc_ms } = report.samples.at(-1) ?? report.samples[0];
  const paged = <Row>(oldestFirst: Row[]): Row[] =>
    oldestFirst.toReversed().slice(query.offset, query.offset + query.limit);
  const shown = (one: Thread): IdeThread => ({
    name: one.name,
    waits_for: one.lock,
    stack: one.frames.slice(0, query.stackDepth).map(({ text }) => text),
    plugin_id: culpritIn(one),
  });

  const deadlocks = cyclesIn(report.deadlocked).map((cycle) => ({ threads: cycle.map(shown) }));
  const logged = paged(report.errors).map((error) => ({
    time: error.time,
    message: query.withMessages ? error.message : WITHHELD_ERROR,
    plugin_id: culpritIn(error),
  }));
  return {
    memory_bytes: processTable.find(pid)?.residentBytes ?? 0,
    cpu_percent: samples.at(-1)?.cpu_percent ?? 0,
    heap_bytes,
    heap_max_bytes: report.heap_max_bytes,
    threads,
    gc_count,
    gc_ms,
    ui_thread: report.freezes.at(-1)?.ongoing ? "frozen" : report.has_ui ? "responsive" : "none",
    samples: query.samples > 0 ? samples : [],
    freezes: paged(report.freezes).map(({ threads: seen, ...freeze }) => {
      const [stuck, holder] = seen.map(shown);
      return {
        ...freeze,
        stack: stuck?.stack ?? [],
        plugin_id: stuck?.plugin_id ?? holder?.plugin_id,
        blocked_by: holder,
      };
    }),
    freezes_total: report.freezes.length,
    deadlocks,
    errors: [...deadlocks.map((deadlock) => errorOf(deadlock.threads)), ...logged],
  };
}

function ratesOf([first, ...rest]: Report["samples"]): IdeHealth["samples"] {
  return rest.map((now, place) => {
    const before = rest[place - 1] ?? first;
    const percent = (key: "cpu_ms" | "gc_ms"): number =>
      Math.round((1000 * (now[key] - before[key])) / Math.max(1, now.uptime_ms - before.uptime_ms)) / 10;
    const { time, heap_bytes, threads } = now;
    return { time, heap_bytes, threads, cpu_percent: percent("cpu_ms"), gc_percent: percent("gc_ms") };
  });
}

function culpritIn(stack: Pick<Thread, "frames">): string | undefined {
  return stack.frames.find(({ plugin_id }) => plugin_id && plugin_id !== PLATFORM_ID)?.plugin_id;
}

/** The JVM also reports threads that only wait for a deadlocked one. */
function cyclesIn(threads: Thread[]): Thread[][] {
  const unvisited = new Map(threads.map((one) => [one.id, one]));
  const cycles: Thread[][] = [];
  for (const first of threads) {
    const path: Thread[] = [];
    for (let next = unvisited.get(first.id); next; next = unvisited.get(next.holder_id)) {
      unvisited.delete(next.id);
      path.push(next);
    }
    const start = path.findIndex(({ id }) => id === path.at(-1)?.holder_id);
    if (start >= 0) cycles.push(path.slice(start));
  }
  return cycles;
}

function errorOf(threads: IdeThread[]): IdeHealth["errors"][number] {
  const [first, ...others] = threads.map(({ name }) => JSON.stringify(name));
  return {
    time: Date.now(),
    message: `A deadlock: ${first} waits for ${[...others, first].join(", which waits for ")}.`,
    plugin_id: threads.find(({ plugin_id }) => plugin_id)?.plugin_id,
  };
}
