import { cpus } from "node:os";
import { type CpuQuota, cpuQuota } from "./cpu-quota";
import { readKernelFile } from "./kernel-files";
import type { Mount } from "./mounts";

export interface CpuUse {
  /** What this process and its children may use. Under a quota it can be a fraction. */
  cores: number;
  /** How much of that was taken, from 0 to 1, by whomever it is shared with. */
  busy: number;
  machineCores: number;
}

interface CoreTimes {
  busy: number;
  idle: number;
}

/** Each reading covers the time since the one before. Limits are read anew, since they can change at any time. */
export class CpuMeter {
  #cores = new Map<number, CoreTimes>();
  #quota?: CpuQuota & { clock: number };
  #busy = 0;

  constructor(private readonly systemRoot = "") {}

  read(mounts: Mount[], clock = performance.now()): CpuUse {
    const all = coreTimes(this.systemRoot);
    const allowed = allowedCores(all, mounts, this.systemRoot);
    const quota = cpuQuota(allowed.length, mounts, this.systemRoot);
    const busy = quota ? this.#busyOfQuota(quota, clock) : this.#busyOfCores(allowed);
    this.#cores = all;
    this.#quota = quota && { ...quota, clock };
    // With nothing to measure from, as when a quota is new, the last figure stands.
    if (Number.isFinite(busy)) this.#busy = Math.min(1, Math.max(0, busy));
    return { cores: quota?.cores ?? allowed.length, busy: this.#busy, machineCores: all.size };
  }

  #busyOfQuota({ cores, directory, spentMs }: CpuQuota, clock: number): number {
    const before = this.#quota;
    return before?.directory === directory
      ? (spentMs - before.spentMs) / (cores * (clock - before.clock))
      : NaN;
  }

  #busyOfCores(cores: [number, CoreTimes][]): number {
    const sum = { busy: 0, idle: 0 };
    for (const [id, now] of cores) {
      // The first reading goes back to the boot. A core that has come online since the last one waits for the next.
      const before = this.#cores.get(id) ?? (this.#cores.size === 0 ? { busy: 0, idle: 0 } : now);
      sum.busy += Math.max(0, now.busy - before.busy);
      sum.idle += Math.max(0, now.idle - before.idle);
    }
    return sum.busy / (sum.busy + sum.idle);
  }
}

/** The cores that are online, by their numbers. */
function coreTimes(systemRoot: string): Map<number, CoreTimes> {
  const lines = [...readKernelFile(`${systemRoot}/proc/stat`).matchAll(/^cpu(\d+) +(.*)/gm)];
  if (lines.length === 0) {
    return new Map(
      cpus().map(({ times: { user, nice, sys, irq, idle } }, id) => [
        id,
        { busy: user + nice + sys + irq, idle },
      ]),
    );
  }
  return new Map(
    lines.map(([, id, counts = ""]) => {
      // The guests' times, which follow these, are part of `user` and `nice` already.
      const [user = 0, nice = 0, system = 0, idle = 0, iowait = 0, irq = 0, softirq = 0, steal = 0] = counts
        .split(" ")
        .map(Number);
      // A core that waits for a disk is free for other work, and one that the hypervisor has taken is not.
      return [Number(id), { busy: user + nice + system + irq + softirq + steal, idle: idle + iowait }];
    }),
  );
}

/** The kernel keeps a process's affinity within its cpuset, so this follows both. */
function allowedCores(
  all: Map<number, CoreTimes>,
  mounts: Mount[],
  systemRoot: string,
): [number, CoreTimes][] {
  // LXC lists only a container's cores in that file, and numbers them anew.
  if (mounts.some(({ path }) => path === "/proc/stat")) return [...all];
  const list =
    /^Cpus_allowed_list:\s*(\S+)/m.exec(readKernelFile(`${systemRoot}/proc/self/status`))?.[1] ?? "";
  const ranges = [...list.matchAll(/(\d+)(?:-(\d+))?/g)];
  const allowed = [...all].filter(([id]) =>
    ranges.some(([, first, last = first]) => id >= Number(first) && id <= Number(last)),
  );
  return allowed.length > 0 ? allowed : [...all];
}
