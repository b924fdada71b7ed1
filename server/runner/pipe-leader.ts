import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import type { Command } from "./child";
import { withoutTerminals } from "./platform/open-terminals";
import type { Pipe } from "./platform/pipe-maker";

export interface Leader {
  process: ChildProcess;
  pid: number;
  /** This side's ends of its pipes, by its descriptors' numbers. Without them, it has Node's sockets. */
  ends?: number[];
  /** How long before the launch it was forked. */
  waitedMs?: number;
}

/** Starts a program in a session of its own. It writes to the second and third of `pipes`, and reads the others. */
export async function spawnLeader(
  { program, args, directory, environment }: Omit<Command, "cols" | "rows">,
  pipes: Pipe[] | undefined,
): Promise<Leader> {
  const isOutput = (fd: number): boolean => fd === 1 || fd === 2;
  const ends = pipes?.map(({ read, write }, fd) => (isOutput(fd) ? read : write));
  const theirEnds = pipes?.map(({ read, write }, fd) => (isOutput(fd) ? write : read));
  try {
    const stdio = withoutTerminals(theirEnds ?? ["pipe", "pipe", "pipe"]);
    const env = environment as NodeJS.ProcessEnv;
    const process = spawn(program, args, { cwd: directory, env, stdio, detached: true });
    if (process.pid !== undefined) return { process, pid: process.pid, ends };
    const [error] = (await once(process, "error")) as [Error];
    throw error;
  } catch (error) {
    for (const fd of ends ?? []) closeSync(fd);
    throw error;
  } finally {
    for (const fd of theirEnds ?? []) closeSync(fd);
  }
}
