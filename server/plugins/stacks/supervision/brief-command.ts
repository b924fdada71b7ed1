import { once } from "node:events";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { join as joinWords } from "shlex";
import { messageOf } from "../../../kernel/errors";
import { findShell } from "../../../system/find-program";
import { signalGroup } from "../../../system/process-table";
import { environmentFor, loginEnvironmentIn } from "../../processes/plugin";

const MAX_OUTPUT_LENGTH = 64 * 1024;
// A child that the command left behind may hold its output open.
const LAST_OUTPUT_MS = 100;
const SHELL = findShell();

export interface BriefCommand {
  script: string;
  shell?: string[];
  directory: string;
  /** Whose login environment it gets, if not that of its own directory. */
  profileDirectory?: string;
  environment: Record<string, string>;
  timeoutSeconds: number;
}

export interface BriefResult {
  /** Absent if it exited with 0. */
  failure?: string;
  stdout: string;
  /** The end of both streams. */
  output: string;
}

/** What the runner's shell is given for a script. */
export function commandLine(script: string, shell: string[] | undefined): string {
  return shell ? `exec ${joinWords([...shell, script])}` : script;
}

/**
 * Runs a probe or a similar helper just as the runner runs a service, though it is no run of its own, and its input is
 * empty. At its timeout its whole group is killed.
 */
export async function runBriefly(command: BriefCommand, signal?: AbortSignal): Promise<BriefResult> {
  const { script, shell, directory, profileDirectory = directory, timeoutSeconds } = command;
  const [{ variables: profile }, { spawnOnPipes }] = await Promise.all([
    loginEnvironmentIn(profileDirectory),
    import("../../../system/spawn"),
  ]);
  signal?.throwIfAborted();
  const environment = environmentFor(
    { directory, terminal: false, byAgent: true, profile },
    command.environment,
  );
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  // The server cannot change its own directory, as the runner does.
  const words = [
    SHELL,
    "-c",
    'cd -- "$1" && exec "$0" -c -- "$2"',
    SHELL,
    directory,
    commandLine(script, shell),
  ];
  const result: BriefResult = { stdout: "", output: "" };

  return new Promise<BriefResult>((resolve) => {
    const { pid, stdin, ...ends } = spawnOnPipes(words, variables, (code, endSignal) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
      if (code !== 0) result.failure ??= `exited with code ${code}`;
      if (endSignal !== 0) result.failure ??= `was ended by signal ${endSignal}`;
      const lastOutput = setTimeout(() => streams.map((stream) => stream.destroy()), LAST_OUTPUT_MS);
      void closed.then(() => {
        clearTimeout(lastOutput);
        return resolve(result);
      });
    });
    closeSync(stdin);
    const kill = (): void => {
      result.failure = `did not finish within ${timeoutSeconds} s`;
      signalGroup(pid, "SIGKILL");
    };
    const timer = setTimeout(kill, timeoutSeconds * 1000);
    signal?.addEventListener("abort", kill);

    const streams = [ends.stdout, ends.stderr].map((fd) =>
      new Socket({ fd, writable: false }).setEncoding("utf8").on("data", (text: string) => {
        if (fd === ends.stdout) result.stdout = (result.stdout + text).slice(0, MAX_OUTPUT_LENGTH);
        result.output = (result.output + text).slice(-MAX_OUTPUT_LENGTH);
      }),
    );
    const closed = Promise.allSettled(streams.map((stream) => once(stream, "close")));
  }).catch((error: unknown) => ({ ...result, failure: `could not start (${messageOf(error)})` }));
}
