import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import { excerptOf } from "../../../output/excerpt";
import { resolveTyped } from "../../../store/typed-path";
import { AwaitedPort } from "../awaited-port";
import { withDotenv } from "../dotenv-text";
import type { Launcher } from "../launcher";
import type { Processes } from "../processes";
import { readerOf } from "../readers";
import {
  endReason,
  environmentVariables,
  maxWaitSeconds,
  outputMatch,
  outputPattern,
  port,
  portHolder,
  processStatus,
  programArgument,
  restartPolicy,
  type RunPolicy,
  terminalDimension,
  waitOutcome,
} from "../schemas";
import type { TrackedRun } from "../tracked-run";
import { waitFor } from "../waiting";
import { fromTheStart } from "./read-process-output";

// The longest delay that a Node timer can hold is just under 25 days.
const MAX_TIMEOUT_SECONDS = 24 * 24 * 3600;
const MAX_WATCHED_PATHS = 100;
const MAX_PATH_LENGTH = 4096;

export const launchProcess = (processes: Processes, launcher: Launcher) =>
  defineTool({
    name: "launch_process",
    description:
      "Run a shell command as a managed process that outlives this call and that the team can watch. " +
      "For a command that ends (build, test), set wait_for_completion. For a server or watcher, give it a " +
      "name and set wait_for_pattern or wait_for_port. Returns the start and end of its output.",
    toolset: "process",
    effect: "write",
    essential: true,
    role: "operator",
    openWorld: true,
    secretFields: ["command", "environment", "dotenv"],
    input: z.strictObject({
      command: programArgument
        .refine((command) => command.trim() !== "", "must not be empty")
        .describe("A shell line, run by bash."),
      working_directory: programArgument
        .optional()
        .describe("Absolute, or relative to the project (the default)."),
      environment: environmentVariables.optional().describe("Variables added to the account's own."),
      dotenv: programArgument.optional().describe("More variables, as the text of a .env file."),
      wait_for_completion: z.boolean().default(false).describe("Wait until it exits."),
      timeout_seconds: z
        .number()
        .min(0)
        .max(MAX_TIMEOUT_SECONDS)
        .default(0)
        .describe("Stop the process after this long. 0 means never."),
      memory_limit_mb: z
        .number()
        .min(0)
        .default(0)
        .describe("Stop it if its tree uses more. 0 means no limit."),
      show_in_terminal: z
        .boolean()
        .default(false)
        .describe("Run on a terminal (PTY), for interactive programs. All output is then stdout."),
      name: programArgument
        .trim()
        .min(1)
        .max(100)
        .optional()
        .describe("If this name is already running the same command in the project, that run is returned."),
      restart: restartPolicy.default("no").describe("When to run it again, until kill_process."),
      watch: z
        .array(programArgument.min(1).max(MAX_PATH_LENGTH))
        .max(MAX_WATCHED_PATHS)
        .optional()
        .describe("Restart it when files under these paths change."),
      wait_for_pattern: outputPattern
        .optional()
        .describe("Wait until output matches this regular expression."),
      wait_for_port: port.optional().describe("Wait until it listens on this local TCP port."),
      max_wait_seconds: maxWaitSeconds,
      cols: terminalDimension.default(120).describe("The terminal's width."),
      rows: terminalDimension.default(30).describe("The terminal's height."),
    }),
    output: z.object({
      process_id: z.string(),
      status: processStatus,
      exit_code: z.int().optional(),
      stdout: z.string(),
      stderr: z.string(),
      timed_out: z.boolean(),
      truncated: z.boolean(),
      reused: z.boolean(),
      next_offset: z.int().describe("Where read_process_output finds what comes next."),
      outcome: waitOutcome.optional().describe("What ended the wait."),
      match: outputMatch.optional(),
      end_reason: endReason.optional(),
      signal: z.string().optional(),
      stop_cause: z.string().optional(),
      recording_error: z.string().optional(),
      warning: z.string().optional(),
      port_holder: portHolder.optional(),
    }),
    forModels: {
      more: (_input, { process_id, truncated, next_offset }) =>
        truncated ? fromTheStart({ process_id, offset: 0 }, next_offset) : undefined,
    },
    async run(input, context) {
      const deadline = performance.now() + input.max_wait_seconds * 1000;
      input.environment = await withDotenv(input, context.project);
      const holder = launcher.runningAs(input.name, context.project);
      if (holder?.state.stopping) await waitForName(holder, input.max_wait_seconds, context.signal);

      const { wait_for_pattern: pattern, wait_for_port: portNumber } = input;
      const waitsForMore = input.wait_for_completion || pattern !== undefined;
      const awaitedPort =
        portNumber === undefined ? undefined : new AwaitedPort(portNumber, processes.census, waitsForMore);
      awaitedPort?.noteEarlierSockets();

      const { restart, watch = [] } = input;
      const policy = restart === "no" && watch.length === 0 ? undefined : { restart, watch };
      const { run, reused } = await launcher.launch({ ...input, policy, reader: readerOf(context) }, context);
      const waits = waitsForMore || awaitedPort !== undefined;
      const secondsLeft = (deadline - performance.now()) / 1000;
      const conditions = { pattern, port: awaitedPort, maxWaitSeconds: secondsLeft };
      const waited = waits ? await waitFor(run, conditions, context.signal) : undefined;

      const { process_id, status, exit_code, end_reason, signal, stop_cause, recording_error, warning } =
        run.info;
      return {
        process_id,
        status,
        exit_code,
        ...excerptOf(run.log()),
        timed_out: status === "TIMED_OUT",
        reused,
        ...waited,
        end_reason,
        signal,
        stop_cause,
        recording_error,
        warning: [warning, policy && policyWarning(policy, run)].filter(Boolean).join(" ") || undefined,
        port_holder: awaitedPort?.holder(run),
      };
    },
  });

function policyWarning(
  asked: RunPolicy,
  { state: { label, directory, supervision, end } }: TrackedRun,
): string | undefined {
  if (!isDeepStrictEqual(asked, label.policy))
    return "It was already running, and keeps the restart and watch that it had. Stop it first to change them.";
  const missing = asked.watch.find(
    (path) => !path.includes("*") && !existsSync(resolveTyped(directory, path)),
  );
  if (missing !== undefined) return `The watched path ${missing} does not exist yet.`;
  // While it runs, only its watch can give it a reason.
  return end ? undefined : supervision?.reason;
}

/** A stop's grace may be far longer than the launch is willing to wait. */
async function waitForName(holder: TrackedRun, seconds: number, signal: AbortSignal): Promise<void> {
  if ((await waitFor(holder, { maxWaitSeconds: seconds }, signal)).outcome === "exited") return;
  throw new PortholeError(
    "conflict",
    `"${holder.info.name}" is still stopping, as process ${holder.id}, so nothing was launched. ` +
      "Wait for it to end, or kill it with force.",
  );
}
