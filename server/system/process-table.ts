import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import { withSpareDescriptor } from "./descriptors";
import { readKernelFile } from "./kernel-files";

/** A pid may be reused, but never with the same start. */
export interface ProcessIdentity {
  pid: number;
  start: string;
}

export interface ProcessEntry extends ProcessIdentity {
  parent: number;
  group: number;
  /** The session or, where only `ps` can be asked, the process group. A run's leader leads both. */
  session: number;
  name: string;
  cpuMs: number;
  /** The CPU time of the ended children that it has waited for. `ps` does not tell. */
  reapedCpuMs: number;
  residentBytes: number;
}

/** The box's live processes. Zombies count as gone. */
export interface ProcessTable {
  list(): ProcessEntry[];
  /** Only where they can be listed far more quickly than read. Zombies are among them. */
  pids?(): number[];
  find(pid: number): ProcessEntry | undefined;
  argumentsOf(pid: number): string[];
  /** For each of `pids` that started with the variable `name`, its value. */
  variableOf(pids: number[], name: string): Map<number, string>;
  /** Differs after a reboot. */
  bootId(): string;
}

// Fields 2 to 6, 14 to 17, 20, 22 and 24 of proc(5). The name may itself hold spaces and brackets.
// The monitor reads this for every process on each beat, and splitting it costs as much as reading it.
const STAT =
  /^\d+ \((.*)\) (\S) (\S+) (\S+) (\S+) (?:\S+ ){7}(\S+) (\S+) (\S+) (\S+) \S+ \S+ (\S+) \S+ (\S+) \S+ (\S+)/s;
// The kernel counts CPU time for programs in hundredths of a second, whatever its own clock does.
export const MS_PER_TICK = 10;
let pageBytes: number | undefined;

/** Node does not tell the page size, but it does give in bytes what /proc gives in pages. */
function measurePageBytes(): number {
  const residentPages = Number(readProc("self/statm").split(" ")[1]);
  return 2 ** Math.round(Math.log2(process.memoryUsage.rss() / residentPages));
}

/** Empty for a process that has gone, or that belongs to someone else. */
export function readProc(path: string): string {
  return readKernelFile(`/proc/${path}`);
}

/** Undefined for a process that has gone or is someone else's, and where there is no /proc. */
export function workingDirectoryOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

/** The path of a process's working directory, if that has been deleted and another now stands in its place. */
export function replacedDirectoryOf(pid: number): string | undefined {
  const link = workingDirectoryOf(pid) ?? "";
  const path = /^(.+) \(deleted\)$/s.exec(link)?.[1];
  // A folder's own name may end like the kernel's mark.
  return path !== undefined && existsSync(path) && !existsSync(link) ? path : undefined;
}

function listPids(): number[] {
  return withSpareDescriptor(() => readdirSync("/proc"))
    .filter((name) => /^\d+$/.test(name))
    .map(Number);
}

export const procTable: ProcessTable = {
  list: () => listPids().flatMap((pid) => procTable.find(pid) ?? []),
  pids: listPids,

  find(pid) {
    const match = STAT.exec(readProc(`${pid}/stat`));
    if (!match) return undefined;
    const [
      ,
      name = "",
      state,
      parent,
      group,
      session,
      user,
      system,
      reapedUser,
      reapedSystem,
      threads,
      start = "",
      pages,
    ] = match;
    // A process whose first thread has ended shows as a zombie while its other threads run.
    if (state === "X" || (state === "Z" && Number(threads) <= 1)) return undefined;
    pageBytes ??= measurePageBytes();
    return {
      pid,
      start,
      parent: Number(parent),
      group: Number(group),
      session: Number(session),
      name,
      cpuMs: (Number(user) + Number(system)) * MS_PER_TICK,
      reapedCpuMs: (Number(reapedUser) + Number(reapedSystem)) * MS_PER_TICK,
      residentBytes: Number(pages) * pageBytes,
    };
  },

  argumentsOf: (pid) => readProc(`${pid}/cmdline`).split("\0").filter(Boolean),

  variableOf(pids, name) {
    const values = new Map<number, string>();
    for (const pid of pids) {
      const entries = readProc(`${pid}/environ`).split("\0");
      const entry = entries.find((candidate) => candidate.startsWith(`${name}=`));
      if (entry) values.set(pid, entry.slice(name.length + 1));
    }
    return values;
  },

  bootId: () => readProc("sys/kernel/random/boot_id").trim(),
};

function ps(...args: string[]): string[] {
  try {
    const env = { ...process.env, LC_ALL: "C" };
    const output = execFileSync("ps", args, { encoding: "utf8", env, maxBuffer: Infinity, stdio: "pipe" });
    return output.split("\n").filter((line) => line.trim() !== "");
  } catch (error) {
    // Status 1 means that no process matched.
    if ((error as { status?: number }).status === 1) return [];
    throw error;
  }
}

function psEntries(...selection: string[]): ProcessEntry[] {
  const columns = ["pid", "ppid", "pgid", "stat", "time", "rss", "lstart", "comm"].flatMap((column) => [
    "-o",
    `${column}=`,
  ]);
  return ps(...selection, ...columns).flatMap((line) => {
    const [pid, parent, group, state, time = "", kibibytes, ...rest] = line.trim().split(/\s+/);
    if (state?.startsWith("Z")) return [];
    const start = rest.slice(0, 5).join(" ");
    const name = basename(rest.slice(5).join(" "));
    const usage = { cpuMs: parseCpuTime(time), reapedCpuMs: 0, residentBytes: Number(kibibytes) * 1024 };
    return {
      pid: Number(pid),
      start,
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      name,
      ...usage,
    };
  });
}

/** Reads `[[days-]hours:]minutes:seconds[.hundredths]`. */
function parseCpuTime(text: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).map(Number).toReversed();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

export const psTable: ProcessTable = {
  list: () => psEntries("-A"),
  find: (pid) => psEntries("-p", String(pid))[0],
  argumentsOf: (pid) => ps("-ww", "-p", String(pid), "-o", "args=").join(" ").trim().split(/\s+/),

  variableOf(pids, name) {
    const wanted = new Set(pids);
    const values = new Map<number, string>();
    // `e` puts the environment after the arguments.
    for (const line of ps("axeww", "-o", "pid=", "-o", "args=")) {
      const pid = Number.parseInt(line, 10);
      const entry = line.split(" ").findLast((word) => word.startsWith(`${name}=`));
      if (entry && wanted.has(pid)) values.set(pid, entry.slice(name.length + 1));
    }
    return values;
  },

  bootId: () => psTable.find(1)?.start ?? "",
};

export const HAS_PROC = existsSync("/proc/self/stat");
export const processTable = HAS_PROC ? procTable : psTable;

export function startedBefore(one: ProcessIdentity, other: ProcessIdentity): boolean {
  const startMs = ({ start }: ProcessIdentity): number =>
    HAS_PROC ? Number(start) * MS_PER_TICK : Date.parse(start);
  return startMs(one) < startMs(other);
}

/** The entries that are young enough to descend from one of `ancestors`. An unknown start rules none out. */
export function possibleHeirs(
  entries: ProcessEntry[],
  ancestors: readonly ProcessIdentity[],
): ProcessEntry[] {
  // `ps` tells a start by the wall clock, which may have gone back.
  if (!HAS_PROC) return entries;
  const earliest = Math.min(...ancestors.map(({ start }) => Number(start)));
  return entries.filter(({ start }) => Number(start) >= earliest);
}

export function isSameProcess(one: ProcessIdentity, other: ProcessIdentity): boolean {
  return one.pid === other.pid && one.start === other.start;
}

export function isAlive({ pid, start }: ProcessIdentity): boolean {
  return processTable.find(pid)?.start === start;
}

/** Does nothing if the process has gone, or its pid now belongs to another. */
export function sendSignal(target: ProcessIdentity, signal: NodeJS.Signals | number): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch {
    // It ended just now, or it is not ours to signal. The caller finds out by looking again.
  }
}

/** Unlike a signal to each of its members, this also reaches a child that is being forked just then. */
export function signalGroup(group: number, signal: NodeJS.Signals | number): void {
  try {
    process.kill(-group, signal);
  } catch {
    // As above.
  }
}
