/** What /proc tells about a process that may be a JVM. Nothing here disturbs it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { basename, dirname, join } from "node:path";
import { readProc } from "../../system/process-table";

export interface Status {
  isOurs: boolean;
  isStopped: boolean;
  threads: number;
  /** As the process itself knows it, which differs in a container. */
  ownPid: number;
  catchesQuit: boolean;
}

export interface Runtime {
  home: string;
  /** Such as 21. Undefined if the runtime does not say. */
  release?: number;
  /** One that jlink has made may have very few. Undefined if the runtime does not say. */
  modules?: string[];
}

export function statusOf(pid: number): Status {
  const text = readProc(`${pid}/status`);
  const field = (name: string): string[] =>
    new RegExp(`^${name}:\\s*(.*)`, "m").exec(text)?.[1]?.split(/\s+/) ?? [];
  const caught = BigInt(`0x${field("SigCgt")[0] ?? 0}`);
  const uids = field("Uid");
  return {
    isOurs: uids.length > 0 && uids.every((uid) => Number(uid) === process.getuid?.()),
    isStopped: /^t$/i.test(field("State")[0] ?? ""),
    threads: Number(field("Threads")[0] ?? 0),
    ownPid: Number(field("NSpid").at(-1) ?? pid),
    catchesQuit: ((caught >> BigInt(constants.signals.SIGQUIT - 1)) & 1n) === 1n,
  };
}

/** A path as the process sees it. */
export function seenBy(pid: number, path: string): string {
  return join(`/proc/${pid}/root`, path);
}

/** An IDE's launcher may be a native program, so a JVM is known by its library and not by its name. */
export function runtimeOf(pid: number): Runtime | undefined {
  const library = /^\S+ r-xp [^/\n]+(\/.*\/libjvm\.so)( \(deleted\))?$/m.exec(readProc(`${pid}/maps`))?.[1];
  if (!library) return undefined;
  const lib = dirname(dirname(library));
  // Up to Java 8, there is a folder for the processor in between.
  if (basename(lib) !== "lib") return { home: dirname(dirname(lib)), release: 8 };
  const home = dirname(lib);
  const text = readProc(join(`${pid}/root`, home, "release"));
  const release = Number(/^JAVA_VERSION="(\d+)/m.exec(text)?.[1]) || undefined;
  return { home, release, modules: /^MODULES="(.*)"/m.exec(text)?.[1]?.split(" ") };
}

/** Java encodes paths as its locale says. */
export function hasUtf8Locale(pid: number): boolean {
  const variables = readProc(`${pid}/environ`).split("\0");
  const [locale = ""] = ["LC_ALL", "LC_CTYPE", "LANG"].flatMap((name) =>
    variables.filter((variable) => new RegExp(`^${name}=.`).test(variable)),
  );
  return /utf-?8/i.test(locale);
}

/** The kernel keeps the first 15 bytes of each. */
export function threadNamesOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((task) => readProc(`${pid}/task/${task}/comm`).trim());
  } catch {
    return [];
  }
}

/** A JVM that will not be attached to answers the signal with a dump of its threads, into its own output. */
export function hasAttachDisabled(pid: number, ownPid: number): boolean {
  const mapped = new RegExp(`/.*/hsperfdata_.*/${ownPid}$`, "m").exec(readProc(`${pid}/maps`))?.[0];
  const counters = mapped && seenBy(pid, mapped);
  // The counters know the outcome of all its options, wherever they were given.
  const capabilities = counters && existsSync(counters) ? readFileSync(counters, "latin1") : "";
  const canAttach = /sun\.rt\.jvmCapabilities\0+([01])/.exec(capabilities)?.[1];
  if (canAttach) return canAttach === "0";
  const options = readProc(`${pid}/environ`) + readProc(`${pid}/cmdline`);
  return (
    options
      .match(/-XX:[+-]DisableAttachMechanism/g)
      ?.at(-1)
      ?.includes("+") ?? false
  );
}
