import { execFile } from "node:child_process";
import { MEGABYTE } from "../../../shared/sizes";
import { PortholeError } from "../../kernel/errors";
import { findProgram } from "../../system/find-program";
import { isStartFailure, whyNotStarted } from "../../system/start-failure";

const MAX_OUTPUT_BYTES = 32 * MEGABYTE;
/** A checkout's config can name a program for each of these. */
const WITHOUT_HOOKS = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];

interface GitOptions {
  cwd: string;
  env: NodeJS.Dict<string>;
  signal?: AbortSignal;
}

/** Git ran, and failed. The message is what it printed. */
export class GitRefusal extends Error {}

/** Resolves with git's output. */
export async function git(args: string[], { cwd, env, signal }: GitOptions): Promise<Buffer> {
  const program = findProgram("git", env.PATH);
  if (!program) throw new PortholeError("unavailable", "Git is not installed on this box.");
  const options = { cwd, env: env as NodeJS.ProcessEnv, signal, maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise<Buffer>((resolve, reject) => {
    execFile(program, [...WITHOUT_HOOKS, ...args], { ...options, encoding: "buffer" }, (error, out, err) => {
      if (!error) resolve(out);
      else reject(typeof error.code === "number" ? new GitRefusal(err.toString().trim()) : error);
    }).stdin?.end();
  }).catch((error: unknown) => {
    if (!isStartFailure(error)) throw error;
    throw new PortholeError("unavailable", whyNotStarted({ program, directory: cwd }, error), {
      cause: error,
    });
  });
}

/** For `catch`: git's no becomes undefined, and any other error goes on. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof GitRefusal)) throw error;
}
