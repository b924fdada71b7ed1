import fc from "fast-check";
import { expect, test } from "vitest";
import { History, MAX_SAMPLES, thin } from "../../server/plugins/monitor/history";
import { procTable, psTable } from "../../server/system/process-table";

const BEAT_MS = 2000;
const cpuTime = (samples) =>
  samples.reduce((sum, sample) => sum + sample.cpu_percent * sample.duration_ms, 0);
const greatestMemory = (samples) => samples.reduce((most, sample) => Math.max(most, sample.memory_bytes), 0);

test("a history of any length stays bounded, spans the whole run, and keeps its spikes and its CPU time", () => {
  const pattern = fc.array(fc.tuple(fc.nat(400), fc.nat(2 ** 40)), { minLength: 1, maxLength: 50 });
  const property = fc.property(
    fc.integer({ min: 1, max: 20_000 }),
    pattern,
    fc.integer({ min: 1, max: 100 }),
    (count, values, limit) => {
      const all = Array.from({ length: count }, (_, index) => {
        const [cpu_percent, memory_bytes] = values[index % values.length];
        return {
          time: (index + 1) * BEAT_MS,
          duration_ms: BEAT_MS,
          cpu_percent,
          memory_bytes,
          child_count: 0,
        };
      });
      const history = new History();
      for (const sample of all) history.add(sample);
      const { samples } = new History(JSON.parse(JSON.stringify(history.toStored())));
      expect(samples.slice(-60)).toEqual(all.slice(-60));

      for (const [kept, most] of [
        [samples, MAX_SAMPLES],
        [thin(samples, limit), limit],
      ]) {
        expect(kept.length).toBeLessThanOrEqual(most);
        expect(kept.reduce((sum, { duration_ms }) => sum + duration_ms, 0)).toBe(count * BEAT_MS);
        expect(greatestMemory(kept)).toBe(greatestMemory(all));
        expect(Math.abs(cpuTime(kept) - cpuTime(all)) / (count * BEAT_MS)).toBeLessThan(0.5);
      }
    },
  );
  fc.assert(property, { seed: 4, numRuns: 40 });
});

test("/proc and ps both give the memory and CPU time that a process sees itself use", () => {
  for (const table of [procTable, psTable]) {
    const { residentBytes, cpuMs } = table.find(process.pid);
    const { user, system } = process.cpuUsage();
    expect(residentBytes / process.memoryUsage.rss()).toBeCloseTo(1, 0);
    // Linux's ps counts whole seconds.
    expect(Math.abs(cpuMs - (user + system) / 1000)).toBeLessThan(table === psTable ? 1200 : 100);
  }
});
