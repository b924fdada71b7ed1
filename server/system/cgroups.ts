import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readKernelFile } from "./kernel-files";
import { isReachable, type Mount } from "./mounts";
import { isWithin } from "./paths";

export class Cgroup {
  constructor(
    readonly directory: string,
    /** Its place in its hierarchy, by which version 1's hierarchies can be compared. */
    readonly name: string,
  ) {}

  read(file: string): string {
    return readKernelFile(join(this.directory, file));
  }

  /** Undefined for a file that is missing, and for no limit, which is written as `max` or -1. */
  number(file: string): number | undefined {
    const text = this.read(file);
    return /^\d/.test(text) ? Number.parseInt(text, 10) : undefined;
  }

  child(name: string): Cgroup {
    return new Cgroup(join(this.directory, name), join(this.name, name));
  }

  children(): Cgroup[] {
    try {
      const entries = readdirSync(this.directory, { withFileTypes: true });
      return entries.filter((entry) => entry.isDirectory()).map(({ name }) => this.child(name));
    } catch {
      // It has been removed, or is not ours to list.
      return [];
    }
  }

  pids(): number[] {
    return this.read("cgroup.procs").split("\n").filter(Boolean).map(Number);
  }
}

/**
 * The groups that hold this process for one controller, as far as they can be seen, with the outermost first. They
 * are version 1's if the controller is mounted that way, and else version 2's.
 */
export function ownCgroups(controller: string, mounts: Mount[], systemRoot: string): Cgroup[] {
  const memberships = [...readKernelFile(`${systemRoot}/proc/self/cgroup`).matchAll(/^\d+:([^:]*):(.*)$/gm)];
  const legacy = memberships.find(([, controllers = ""]) => controllers.split(",").includes(controller));
  const own = (legacy ?? memberships.find(([, controllers]) => controllers === ""))?.[2];
  if (own === undefined) return [];
  return mounts
    .filter(({ type, options }) =>
      legacy ? type === "cgroup" && options.includes(controller) : type === "cgroup2",
    )
    .filter((mount) => isReachable(mount, mounts))
    .map(({ path, root }) => pathTo(own, new Cgroup(systemRoot + path, root)))
    .reduce((longest, groups) => (groups.length > longest.length ? groups : longest), []);
}

/** The groups from the top of a mount down to `own`, or none if it does not show that group. */
function pathTo(own: string, top: Cgroup): Cgroup[] {
  // A mount from outside this process's cgroup namespace says how far up it is, but not what lies between.
  if (/^(\/\.\.)+$/.test(top.name)) return seekSelf(top, namesIn(top.name).length + namesIn(own).length);
  if (!isWithin(own, top.name) || namesIn(own).includes("..")) return [];
  const names = namesIn(own.slice(top.name.length));
  return [top, ...names.map((_, index) => top.child(join(...names.slice(0, index + 1))))];
}

function seekSelf(group: Cgroup, depth: number): Cgroup[] {
  if (depth === 0) return group.pids().includes(process.pid) ? [group] : [];
  for (const child of group.children()) {
    const below = seekSelf(child, depth - 1);
    if (below.length > 0) return [group, ...below];
  }
  return [];
}

function namesIn(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** The group with the least limit. Of equals it is the outermost, which is the first to be full. */
export function tightest(
  groups: Cgroup[],
  limitOf: (group: Cgroup) => number,
): { group?: Cgroup; limit: number } {
  const limits = groups.map(limitOf);
  const limit = Math.min(...limits);
  return { group: groups[limits.indexOf(limit)], limit };
}
