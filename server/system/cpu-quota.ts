import { type Cgroup, ownCgroups, tightest } from "./cgroups";
import { keyedNumber } from "./kernel-files";
import type { Mount } from "./mounts";
import { procTable } from "./process-table";

export interface CpuQuota {
  cores: number;
  /** The group that has the quota, and the CPU time that all its members have had. */
  directory: string;
  spentMs: number;
}

/** The least quota of CPU time on this process, if that is less than it has `cores` for. */
export function cpuQuota(cores: number, mounts: Mount[], systemRoot: string): CpuQuota | undefined {
  const { group, limit } = tightest(ownCgroups("cpu", mounts, systemRoot), quotaOf);
  if (!group || limit >= cores) return undefined;
  // Version 1 counts time in another controller, which may have a hierarchy of its own.
  const twin = (): Cgroup | undefined =>
    ownCgroups("cpuacct", mounts, systemRoot).find(({ name }) => name === group.name);
  const spentMs = countedMs(group) ?? countedMs(twin()) ?? spentByMembers(group);
  return { cores: limit, directory: group.directory, spentMs };
}

function quotaOf(group: Cgroup): number {
  const [, quota = group.number("cpu.cfs_quota_us"), period = group.number("cpu.cfs_period_us")] =
    /^(\d+) (\d+)/.exec(group.read("cpu.max")) ?? [];
  return Number(quota) / Number(period) || Infinity;
}

function countedMs(group: Cgroup | undefined): number | undefined {
  if (!group) return undefined;
  const microseconds = keyedNumber(group.read("cpu.stat"), "usage_usec");
  if (microseconds !== undefined) return microseconds / 1000;
  const nanoseconds = group.number("cpuacct.usage");
  return nanoseconds === undefined ? undefined : nanoseconds / 1e6;
}

function spentByMembers(group: Cgroup): number {
  const own = group.pids().map((pid) => {
    const entry = procTable.find(pid);
    return entry ? entry.cpuMs + entry.reapedCpuMs : 0;
  });
  const below = group.children().map(spentByMembers);
  return [...own, ...below].reduce((sum, ms) => sum + ms, 0);
}
