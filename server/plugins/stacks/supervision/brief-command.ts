import { spawn } from "node:child_process";
import { messageOf } from "../../../kernel/errors";
import { findShell } from "../../../system/find-program";
import { signalGroup } from "../../../system/process-table";
import { environmentFor, loginEnvironmentIn } from "../../processes/plugin";

const MAX_OUTPUT_LENGTH = 64 * 1024;
// A child that the command left behind may hold its output open.
const LAST_OUTPUT_MS = 100;
const DEFAULT_SHELL = [findShell(), "-c"];

export interface BriefCommand {
  script: string;
  shell?: string[];
  directory: string;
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

/** Runs a probe or a similar helper, which is no run of its own. At its timeout its whole group is killed. */
export async function runBriefly(command: BriefCommand, signal?: AbortSignal): Promise<BriefResult> {
  const { script, shell = DEFAULT_SHELL, directory, timeoutSeconds } = command;
  const [program = "", ...flags] = shell;
  const { variables: profile } = await loginEnvironmentIn(directory);
  signal?.throwIfAborted();
  const env = environmentFor(
    { directory, terminal: false, byAgent: true, profile },
    command.environment,
  ) as NodeJS.ProcessEnv;
  const result: BriefResult = { stdout: "", output: "" };

  return new Promise<BriefResult>((resolve, reject) => {
    const child = spawn(program, [...flags, script], {
      cwd: directory,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const kill = (): void => {
      result.failure = `did not finish within ${timeoutSeconds} s`;
      if (child.pid !== undefined) signalGroup(child.pid, "SIGKILL");
    };
    let timer = setTimeout(kill, timeoutSeconds * 1000);
    signal?.addEventListener("abort", kill);
    const disarm = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
    };

    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (stream === child.stdout) result.stdout = (result.stdout + text).slice(0, MAX_OUTPUT_LENGTH);
        result.output = (result.output + text).slice(-MAX_OUTPUT_LENGTH);
      });
    }
    child.once("error", reject);
    child.once("exit", (code, endSignal) => {
      disarm();
      if (code !== 0) result.failure ??= endSignal ? `was ended by ${endSignal}` : `exited with code ${code}`;
      timer = setTimeout(
        () => [child.stdout, child.stderr].map((stream) => stream.destroy()),
        LAST_OUTPUT_MS,
      );
    });
    child.once("close", () => {
      disarm();
      resolve(result);
    });
  }).catch((error: unknown) => ({ ...result, failure: `could not start (${messageOf(error)})` }));
}
