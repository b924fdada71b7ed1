import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { processTable } from "../../server/system/process-table";
import { MB } from "./workload";

const POLL_MS = 2;
const PATIENCE_MS = 120_000;

export function residentMegabytes(pid: number | undefined): number {
  return (processTable.find(pid ?? 0)?.residentBytes ?? NaN) / MB;
}

export function cpuSecondsOf(pids: (number | undefined)[]): number {
  return pids.reduce((sum: number, pid) => sum + (processTable.find(pid ?? 0)?.cpuMs ?? NaN), 0) / 1000;
}

/** The CPU time that each process uses over the next `windowMs`. */
export async function percentOfCore(pids: (number | undefined)[], windowMs: number): Promise<number[]> {
  const cpuSeconds = (): number[] => pids.map((pid) => cpuSecondsOf([pid]));
  const [before, start] = [cpuSeconds(), performance.now()];
  await setTimeout(windowMs);
  const seconds = (performance.now() - start) / 1000;
  return cpuSeconds().map((after, index) => (100 * (after - (before[index] ?? NaN))) / seconds);
}

/** Starts to count the share of the CPUs' time that a virtual machine's host gives to its other guests. */
export function watchStolenTime(): () => number {
  const before = cpuTicks();
  return () => {
    const after = cpuTicks();
    return (100 * (after.stolen - before.stolen)) / (after.total - before.total);
  };
}

function cpuTicks(): { stolen: number; total: number } {
  // The first line's columns are user, nice, system, idle, iowait, irq, softirq and steal.
  const ticks = readFileSync("/proc/stat", "utf8").split(/\s+/, 9).slice(1).map(Number);
  return { stolen: ticks.at(-1) ?? NaN, total: ticks.reduce((sum, count) => sum + count) };
}

export async function pollUntil(what: string, condition: () => boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await setTimeout(POLL_MS);
  }
}
