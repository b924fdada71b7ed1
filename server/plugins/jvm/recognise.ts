import { readlink } from "node:fs/promises";
import { basename, delimiter, dirname, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { type ProcessEntry, processTable } from "../../system/process-table";
import type { RunningIde } from "../ides/plugin";
import { findInstall } from "../intellij/plugin";
import { runtimeOf, statusOf } from "./process-facts";

/** The smallest JVM has more. */
const MIN_THREADS = 5;
const MAX_NAME_LENGTH = 100;

const CLASS_PATH_OPTION = /^(-cp|-classpath|--class-path)$/;
const OPTION_WITH_VALUE =
  /^(-p|--(module-path|upgrade-module-path|add-\w+|patch-module|limit-modules|enable-native-access|source))$/;
const IDE_MAIN_CLASS =
  /^com\.(intellij\.(idea\.Main|platform\.runtime\.loader\.IntellijLoader)|android\.tools\.idea\.Main\w*)$/;
const IDE_PROPERTY = /^-Didea\.(home\.path|paths\.selector|platform\.prefix)=/;
/** An IDE hands its own properties to the builds, daemons and tests that it starts. */
const HELPER_MAIN_CLASS = /^(org\.jetbrains|(worker\.)?org\.gradle|org\.codehaus|com\.intellij\.rt)\./;

export type RunningJvm = RunningIde & { kind: "intellij" | "jvm" };

/** Reading a process's memory map takes milliseconds, and it gains a JVM only by gaining threads. */
const verdicts = new LRUCache<string, { jvm?: RunningJvm }>({ max: 2000 });

export async function recogniseJvm(entry: ProcessEntry): Promise<RunningJvm | undefined> {
  const { isOurs, threads } = statusOf(entry.pid);
  if (!isOurs || threads < MIN_THREADS) return undefined;
  const key = [entry.pid, entry.start, entry.name, threads].join(" ");
  const verdict = verdicts.get(key) ?? { jvm: await describe(entry) };
  verdicts.set(key, verdict);
  return verdict.jvm;
}

async function describe({ pid, start, name }: ProcessEntry): Promise<RunningJvm | undefined> {
  const runtime = runtimeOf(pid);
  if (!runtime) return undefined;
  const linked = (link: string): Promise<string> => readlink(`/proc/${pid}/${link}`).catch(() => "/");
  const [program, directory] = await Promise.all([linked("exe"), linked("cwd")]);
  const isJava = /\/java( \(deleted\))?$/.test(program);
  const words = processTable.argumentsOf(pid);
  // A process loses these as it exits, and what it was can then no longer be told.
  if (words.join("") === "") return undefined;
  const { options, classPath, main } = parseCommand(isJava ? words : []);
  // A launcher, such as kotlinc's or an IDE's, often asks this before it starts the real one.
  if (options.some((option) => /^--?version$/.test(option))) return undefined;

  const isIde =
    IDE_MAIN_CLASS.test(main) ||
    (options.some((option) => IDE_PROPERTY.test(option)) && !HELPER_MAIN_CLASS.test(main));
  const ideRoots = [
    ...options.flatMap((option) => /^-Didea\.home\.path=(.+)/.exec(option)?.[1] ?? []),
    ...classPath.map((jar) => dirname(dirname(jar))),
    dirname(runtime.home),
  ];
  for (const root of new Set(isIde ? ideRoots : isJava ? [] : [dirname(dirname(program))])) {
    const install = await findInstall(resolve(directory, root));
    if (install) return { pid, start, kind: "intellij", ...install };
  }
  return {
    pid,
    start,
    kind: isIde ? "intellij" : "jvm",
    name: (basename(main) || name).slice(0, MAX_NAME_LENGTH),
  };
}

/** `main` is the class, jar, module or source file. The arguments after it may be secret, and are not read. */
function parseCommand([, ...words]: string[]): { options: string[]; classPath: string[]; main: string } {
  const options: string[] = [];
  let classPath: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    // What follows a file of arguments may already be the program's own.
    if (word.startsWith("@") && !words.some((later) => IDE_MAIN_CLASS.test(later))) break;
    if (CLASS_PATH_OPTION.test(word)) classPath = words.shift()?.split(delimiter) ?? [];
    else if (OPTION_WITH_VALUE.test(word)) words.shift();
    else if (word.startsWith("--module="))
      return { options, classPath, main: word.slice("--module=".length) };
    else if (/^[-@]/.test(word)) options.push(word);
    else return { options, classPath, main: word };
  }
  return { options, classPath, main: "" };
}
