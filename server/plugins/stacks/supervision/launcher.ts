import { z } from "zod";
import { parseDotenv } from "../../../../shared/dotenv";
import { messageOf, PortholeError } from "../../../kernel/errors";
import { validate } from "../../../kernel/validate";
import { readTextFile } from "../../../store/text-file";
import {
  DEFAULT_GRACE_SECONDS,
  environmentVariables,
  overInherited,
  type Processes,
  programArgument,
  type Starter,
  type TrackedRun,
  workingDirectory,
} from "../../processes/plugin";
import { type EnvironmentLayer, folderOf, type ServiceDefinition } from "../definition";
import { isPortVariable } from "../ports/variables";
import type { ServiceRecord, StackRecord } from "../records";
import { MANAGER_TYPE } from "../schemas";
import { UNUSABLE_DIRECTORY } from "../shown-info";
import { commandLine, runBriefly } from "./brief-command";
import { mayAskServer } from "./probed-ports";

// These three are process-compose's.
const SHUTDOWN_COMMAND_SECONDS = 10;
const ENVIRONMENT_COMMAND_SECONDS = 2;
const TERMINAL_SIZE = { cols: 80, rows: 24 };

/**
 * A box that goes down signals everything at once, and a service may exit cleanly before the runner hears
 * of it. So its exit is believed only after this long, unless other services are waiting for it.
 */
export const EXIT_REPORT_DELAY_MS = 200;

const launchLimits = z.object({ command: programArgument, environment: environmentVariables });

export interface StopReason {
  /** A person or an agent. */
  by?: string;
  /** Or why Porthole itself stops it. */
  cause?: string;
}

/** How a service's runs come and go. */
export interface RunLauncher {
  launch(definition: ServiceDefinition, id: string, caller: Starter): Promise<TrackedRun>;
  /** Ends whatever is left of a service's latest run. Resolves with anything that went wrong. */
  terminate(record: ServiceRecord, why: StopReason): Promise<string | undefined>;
}

/** Turns one stack's service definitions into runs, and ends those runs in the way that each asks for. */
export class Launcher implements RunLauncher {
  /** By variable, why its command gave no value the last time that it ran. */
  readonly commandFailures = new Map<string, string>();
  readonly #runningCommands = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly processes: Processes,
    private readonly stack: { id: string; record: StackRecord; save: () => Promise<void> },
    private readonly isEndAwaited: (name: string) => boolean,
  ) {}

  async launch(definition: ServiceDefinition, id: string, caller: Starter): Promise<TrackedRun> {
    const { name, script, shell, problem, directory, shownDirectory } = definition;
    if (problem) throw new PortholeError("invalid_input", problem);
    // Viewers read why a service failed, and the usual refusal names the directory.
    if (shownDirectory !== undefined && !(await workingDirectory(directory).catch(() => undefined))) {
      const message = `The working directory ${shownDirectory} ${UNUSABLE_DIRECTORY}`;
      throw new PortholeError("invalid_input", message);
    }
    const request = {
      ...TERMINAL_SIZE,
      name,
      command: commandLine(script, shell),
      working_directory: directory,
      environment: await this.environmentOf(definition),
      timeout_seconds: 0,
      memory_limit_mb: definition.memoryLimitMb,
      show_in_terminal: definition.terminal,
    };
    validate(launchLimits, request, "service");
    // A port that is open by now was not opened for this run.
    if (mayAskServer(definition.readiness)) await this.processes.census.look();
    const managedBy = { type: MANAGER_TYPE, id: this.stack.id, part: name };
    const origin = { caller, project: folderOf(this.stack.record.source.file) };
    return this.processes.launchManaged(request, origin, {
      id,
      managedBy,
      shownCommand: definition.command,
      shownDirectory,
      belongsTo: origin.project,
      exitReportDelayMs: definition.schedule || this.isEndAwaited(name) ? 0 : EXIT_REPORT_DELAY_MS,
    });
  }

  async terminate(
    { definition, runId, daemon }: ServiceRecord,
    { by, cause }: StopReason,
  ): Promise<string | undefined> {
    const run = await this.processes.find(runId);
    const isRunning = Boolean(daemon) || (run !== undefined && !run.state.end);
    if (!isRunning && (!run || run.state.settled)) return undefined;

    const { script, keys, signal, leaderOnly, timeoutSeconds } = isRunning
      ? definition.shutdown
      : ({} as ServiceDefinition["shutdown"]);
    const isAskedOtherwise = script !== undefined || keys !== undefined;
    const graceSeconds =
      timeoutSeconds ?? (isAskedOtherwise ? SHUTDOWN_COMMAND_SECONDS : DEFAULT_GRACE_SECONDS);
    const stop = async (force: boolean): Promise<string | undefined> => {
      const manner = { force, graceSeconds, cause, leaderOnly, signal: isAskedOtherwise ? 0 : signal };
      const outcome =
        run && (await this.processes.stop(run, manner, by === undefined ? undefined : { name: by }));
      return run?.state.end && run.state.leftoverPids.length === 0 ? undefined : outcome?.error_message;
    };

    const ask = async (): Promise<string | undefined> => {
      if (run && keys !== undefined) await this.processes.write(run, Buffer.from(keys), false);
      if (script === undefined) return undefined;
      const { shell, directory } = definition;
      const environment = run?.state.label.environment ?? (await this.environmentOf(definition));
      const { failure } = await runBriefly({
        script,
        shell,
        directory,
        environment,
        timeoutSeconds: graceSeconds,
      });
      if (failure) await stop(true);
      return failure && `Its shutdown command ${failure}.`;
    };
    // The stop goes first, so that a run which obeys the command is recorded as stopped and not as exited.
    const stopped = stop(false);
    if (run && isAskedOtherwise) await Promise.race([stopped, beginsToStop(run)]);
    const [stopProblem, askProblem] = await Promise.all([stopped, ask()]);
    return stopProblem ?? askProblem;
  }

  async environmentOf({ environment, shell }: ServiceDefinition): Promise<Record<string, string>> {
    const variables = { ...this.stack.record.source.environment };
    for (const layer of environment) Object.assign(variables, await this.#valuesOf(layer, shell, variables));
    return variables;
  }

  async #valuesOf(
    layer: EnvironmentLayer,
    shell: string[] | undefined,
    environment: Record<string, string>,
  ): Promise<object> {
    if ("values" in layer) return layer.values;
    if ("file" in layer)
      return readEnvFile(layer.file, overInherited(this.stack.record.source.profile ?? {}, environment));

    const outputOf = async (key: string, name: string, script: string): Promise<string | undefined> => {
      const command = {
        script,
        shell,
        directory: layer.directory,
        environment,
        timeoutSeconds: ENVIRONMENT_COMMAND_SECONDS,
      };
      const { failure, stdout } = await runBriefly(command);
      if (failure) {
        this.commandFailures.set(name, failure);
      } else {
        this.commandFailures.delete(name);
        this.stack.record.commandOutputs[key] = stdout.trim();
      }
      await this.stack.save().finally(() => this.#runningCommands.delete(key));
      return this.stack.record.commandOutputs[key];
    };
    const entries = Object.entries(layer.commands).map(
      async ([name, script]): Promise<[string, string][]> => {
        const key = `${name}=${script}`;
        const known = this.stack.record.commandOutputs[key];
        if (known === undefined && !this.#runningCommands.has(key))
          this.#runningCommands.set(key, outputOf(key, name, script));
        const output = known ?? (await this.#runningCommands.get(key));
        return output === undefined ? [] : [[name, output]];
      },
    );
    return Object.fromEntries((await Promise.all(entries)).flat());
  }
}

/** Its path may have come from a variable, so no message has it. */
function readEnvFile(file: string, environment: Record<string, string>): Record<string, string> {
  try {
    // As in process-compose, a variable that is not set becomes empty.
    const options = {
      environment,
      reserved: Object.keys(environment).filter(isPortVariable),
      onEmptied() {},
    };
    const { variables, badLines } = parseDotenv(readTextFile(file) ?? "", options);
    const bad = badLines.find(({ isReserved }) => !isReserved);
    if (bad) throw new Error(`${file}, line ${bad.line}: ${bad.reason}.`);
    return variables;
  } catch (error) {
    throw new PortholeError("invalid_input", messageOf(error).replaceAll(file, "Its env_file"));
  }
}

async function beginsToStop(run: TrackedRun): Promise<void> {
  while (!run.state.stopping && !run.state.settled) await run.changed();
}
