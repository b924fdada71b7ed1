import { loadavg, uptime } from "node:os";
import { CpuMeter } from "../../system/cpu-use";
import { DiskReader } from "../../system/disks";
import { memoryUse } from "../../system/memory-use";
import { type Mount, readMounts } from "../../system/mounts";
import { networkTraffic, type Traffic } from "../../system/resources";
import type { Disk, HostMetrics, HostSample } from "./schemas";
import { toTenths } from "./snapshot";

const HISTORY_MS = 10 * 60_000;
const DISK_INTERVAL_MS = 30_000;

/** The box, as far as its limits let Porthole use it. Rates cover the time since the sample before, or until the first since boot. */
export class HostSampler {
  /** The last ten minutes. */
  samples: HostSample[] = [];
  traffic?: Traffic;
  readonly #cpu = new CpuMeter();
  readonly #diskReader = new DiskReader();
  #clock = performance.now() - uptime() * 1000;
  #disks: Disk[] = [];
  #disksDue = 0;
  latest: HostMetrics = this.#measure(readMounts());

  sample(): HostMetrics {
    const mounts = readMounts();
    if (performance.now() >= this.#disksDue) void this.readDisks(mounts);
    this.latest = this.#measure(mounts);
    const { time: now, cpu_percent, load_average, memory_used_bytes, network } = this.latest;
    this.samples = this.samples.filter(({ time }) => time > now - HISTORY_MS && time < now);
    this.samples.push({ time: now, cpu_percent, load_average, memory_used_bytes, network });
    return this.latest;
  }

  async readDisks(mounts = readMounts()): Promise<void> {
    this.#disksDue = Infinity;
    const disks = await this.#diskReader.read(mounts);
    this.#disks = disks.map(({ path, totalBytes, usedBytes, freeBytes }) => ({
      path,
      total_bytes: totalBytes,
      used_bytes: usedBytes,
      free_bytes: freeBytes,
    }));
    this.latest = { ...this.latest, disks: this.#disks };
    this.#disksDue = performance.now() + DISK_INTERVAL_MS;
  }

  #measure(mounts: Mount[]): HostMetrics {
    const cpu = this.#cpu.read(mounts);
    const memory = memoryUse(mounts);
    return {
      time: Date.now(),
      cpu_percent: toTenths(100 * cpu.busy),
      load_average: loadavg().map((load) => Math.round(load * 100) / 100),
      memory_used_bytes: memory.usedBytes,
      network: this.#networkRates(),
      cores: Math.ceil(cpu.cores),
      cpu_limit_cores: cpu.cores < cpu.machineCores ? cpu.cores : undefined,
      machine_cores: cpu.machineCores,
      uptime_seconds: Math.round(uptime()),
      memory_total_bytes: memory.totalBytes,
      machine_memory_bytes: memory.machineBytes,
      disks: this.#disks,
    };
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
