import { resolve } from "node:path";
import which from "which";

/** The absolute path of a program, as a shell in `directory` would find it. */
export function findProgram(command: string, path = process.env.PATH, directory = "."): string | undefined {
  const found = which.sync(command.includes("/") ? resolve(directory, command) : command, {
    path: path
      ?.split(":")
      .map((folder) => resolve(directory, folder))
      .join(":"),
    nothrow: true,
  });
  return found ? resolve(found) : undefined;
}

/** A relative path depends on where it will be run, so it does not count as missing. */
export function isMissingProgram(command: string, path?: string): boolean {
  return !/^[^/].*\//.test(command) && !findProgram(command, path);
}

/** What runs a command line. */
export function findShell(): string {
  return findProgram("bash") ?? findProgram("/bin/bash") ?? "/bin/sh";
}
