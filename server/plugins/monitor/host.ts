import { statfs } from "node:fs/promises";
import { cpus, freemem, loadavg, totalmem, uptime } from "node:os";
import { diskMounts, networkTraffic, type Traffic } from "../../system/resources";
import type { Disk, HostMetrics, HostSample } from "./schemas";

const HISTORY_MS = 10 * 60_000;
const DISK_INTERVAL_MS = 30_000;

/** The box as a whole. Rates cover the time since the sample before, or until the first since boot. */
export class HostSampler {
  /** The last ten minutes. */
  samples: HostSample[] = [];
  traffic?: Traffic;
  #cpu = { idle: 0, total: 0 };
  #clock = performance.now() - uptime() * 1000;
  #disks: Disk[] = [];
  #disksDue = 0;
  latest: HostMetrics = this.#measure();

  sample(): HostMetrics {
    if (performance.now() >= this.#disksDue) void this.readDisks();
    this.latest = this.#measure();
    const { time: now, cpu_percent, load_average, memory_used_bytes, network } = this.latest;
    this.samples = this.samples.filter(({ time }) => time > now - HISTORY_MS && time < now);
    this.samples.push({ time: now, cpu_percent, load_average, memory_used_bytes, network });
    return this.latest;
  }

  async readDisks(): Promise<void> {
    // A disk that hangs must not take one thread after another.
    this.#disksDue = Infinity;
    this.#disks = (await Promise.all(diskMounts().map(readDisk))).flat();
    this.#disksDue = performance.now() + DISK_INTERVAL_MS;
    this.latest = { ...this.latest, disks: this.#disks };
  }

  #measure(): HostMetrics {
    const cores = cpus();
    return {
      time: Date.now(),
      cpu_percent: this.#cpuPercent(cores),
      load_average: loadavg().map((load) => Math.round(load * 100) / 100),
      memory_used_bytes: totalmem() - freemem(),
      network: this.#networkRates(),
      cores: cores.length,
      uptime_seconds: Math.round(uptime()),
      memory_total_bytes: totalmem(),
      disks: this.#disks,
    };
  }

  #cpuPercent(cores: ReturnType<typeof cpus>): number {
    const current = { idle: 0, total: 0 };
    for (const { times } of cores) {
      current.idle += times.idle;
      current.total += times.user + times.nice + times.sys + times.irq + times.idle;
    }
    const elapsed = current.total - this.#cpu.total;
    const busy = elapsed > 0 ? 1 - (current.idle - this.#cpu.idle) / elapsed : 0;
    this.#cpu = current;
    return Math.round(Math.min(1, Math.max(0, busy)) * 1000) / 10;
  }

  #networkRates(): HostSample["network"] {
    const before = this.traffic ?? { received: 0, sent: 0 };
    const seconds = (performance.now() - this.#clock) / 1000;
    this.#clock = performance.now();
    this.traffic = networkTraffic();
    // The counts fall when an interface goes.
    const rate = (bytes: number): number => Math.max(0, Math.round(bytes / seconds));
    return (
      this.traffic && {
        received_bytes_per_second: rate(this.traffic.received - before.received),
        sent_bytes_per_second: rate(this.traffic.sent - before.sent),
      }
    );
  }
}

async function readDisk(path: string): Promise<Disk[]> {
  const stats = await statfs(path).catch(() => undefined);
  if (!stats?.blocks) return [];
  const { bsize, blocks, bfree, bavail } = stats;
  return [
    { path, total_bytes: blocks * bsize, used_bytes: (blocks - bfree) * bsize, free_bytes: bavail * bsize },
  ];
}
