/** Says why a program could not be started. The system gives one code, ENOENT, for three different causes. */
import { accessSync, constants, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { findProgram } from "./find-program";

const DIRECTORY_PROBLEMS: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "is not a directory",
  EACCES: "is closed to the server's account",
};

const PROGRAM_PROBLEMS: Record<string, string> = {
  ENOEXEC: "is not made for this box",
  E2BIG: "was given more arguments and variables than the system takes",
  ETXTBSY: "is still being written",
  ELOOP: "is a link that leads in a circle",
  EAGAIN: "could not be started, since the box has too many processes",
  ENOMEM: "could not be started, since the box is out of memory",
  EMFILE: "could not be started, since Porthole has too many files open",
  ENFILE: "could not be started, since the box has too many files open",
};

export interface Start {
  program: string;
  directory: string;
  /** The PATH in which a bare name was looked for. */
  path?: string;
}

/** Whether it is Node's error for a program that never ran. */
export function isStartFailure(error: unknown): boolean {
  return (error as NodeJS.ErrnoException | undefined)?.syscall?.startsWith("spawn") ?? false;
}

/** `error` is that of entering the directory. */
export function unusableDirectory(directory: string, error: unknown): string {
  const { code = "" } = error as NodeJS.ErrnoException;
  const problem = DIRECTORY_PROBLEMS[code] ?? `cannot be used (${code})`;
  return `The working directory ${directory.slice(0, 1000)} ${problem}.`;
}

/** Undefined if a program can start in it. */
export function directoryProblem(directory: string): string | undefined {
  try {
    // The dot makes this fail for a file too.
    return void accessSync(`${directory}/.`, constants.X_OK);
  } catch (error) {
    return unusableDirectory(directory, error);
  }
}

/** A whole sentence. Without an error, it is about a program that `findProgram` did not find. */
export function whyNotStarted(start: Start, error?: unknown): string {
  const { code = "ENOENT" } = (error ?? {}) as NodeJS.ErrnoException;
  return directoryProblem(start.directory) ?? `The program ${start.program} ${programProblem(start, code)}.`;
}

function programProblem({ program, directory, path }: Start, code: string): string {
  if (!["ENOENT", "ENOTDIR", "EACCES"].includes(code))
    return PROGRAM_PROBLEMS[code] ?? `could not be started (${code})`;
  if (findProgram(program, path, directory))
    return "needs an interpreter or a loader that cannot be run. If it is a script, check its first line";
  const stats = program.includes("/") ? statsOf(resolve(directory, program)) : undefined;
  if (stats?.isDirectory()) return "is a directory";
  return stats || code === "EACCES" ? "is not executable" : "was not found";
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
