import { freemem, totalmem } from "node:os";
import { type Cgroup, ownCgroups, tightest } from "./cgroups";
import { keyedNumber, readKernelFile } from "./kernel-files";
import type { Mount } from "./mounts";

export interface MemoryUse {
  /** All that this process and its children may have, and how much of that is taken, by whomever it is shared with. */
  totalBytes: number;
  usedBytes: number;
  machineBytes: number;
}

export function memoryUse(mounts: Mount[], systemRoot = ""): MemoryUse {
  const machine = machineMemory(mounts, systemRoot);
  const { group, limit } = memoryLimit(ownCgroups("memory", mounts, systemRoot));
  const used = group && limit < machine.totalBytes ? usedBy(group) : undefined;
  return used === undefined ? machine : { ...machine, totalBytes: limit, usedBytes: Math.min(limit, used) };
}

function machineMemory(mounts: Mount[], systemRoot: string): MemoryUse {
  const info = readKernelFile(`${systemRoot}/proc/meminfo`);
  const bytes = (key: string, otherwise: () => number): number =>
    1024 * (keyedNumber(info, key) ?? otherwise() / 1024);
  const total = bytes("MemTotal", totalmem);
  // LXC puts a container's own figures in that file, and ZFS's cache is no part of those.
  const isMachines = !mounts.some(({ path }) => path === "/proc/meminfo");
  const available = bytes("MemAvailable", freemem) + (isMachines ? zfsCacheBytes(systemRoot) : 0);
  return { totalBytes: total, usedBytes: Math.max(0, total - available), machineBytes: total };
}

/** What ZFS would give back of its cache, which the kernel does not count as available. */
function zfsCacheBytes(systemRoot: string): number {
  const stats = readKernelFile(`${systemRoot}/proc/spl/kstat/zfs/arcstats`);
  // A column with the type comes between each name and its value.
  const [size = 0, least = 0] = ["size", "c_min"].map((name) => keyedNumber(stats, `${name} +4`));
  return Math.max(0, size - least);
}

function memoryLimit(groups: Cgroup[]): { group?: Cgroup; limit: number } {
  // Past memory.high a group is not killed, but it is slowed to a crawl.
  const seen = tightest(groups, (group) =>
    Math.min(
      ...["memory.max", "memory.high", "memory.limit_in_bytes"].map((file) => group.number(file) ?? Infinity),
    ),
  );
  // Version 1 also tells of a limit that is further up than can be seen.
  const inherited =
    keyedNumber(groups.at(-1)?.read("memory.stat") ?? "", "hierarchical_memory_limit") ?? Infinity;
  return inherited < seen.limit ? { group: groups[0], limit: inherited } : seen;
}

/** As for the machine, less the caches that the kernel can drop. Files in a tmpfs are on neither of these lists. */
function usedBy(group: Cgroup): number | undefined {
  const charged = group.number("memory.current") ?? group.number("memory.usage_in_bytes");
  if (charged === undefined) return undefined;
  const stat = group.read("memory.stat");
  // In version 1, only the figures in `total_` include the groups below.
  const caches = ["active_file", "inactive_file", "slab_reclaimable"].map(
    (key) => keyedNumber(stat, `total_${key}`) ?? keyedNumber(stat, key) ?? 0,
  );
  return Math.max(
    0,
    caches.reduce((rest, bytes) => rest - bytes, charged),
  );
}
