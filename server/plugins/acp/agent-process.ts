import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import pTimeout from "p-timeout";
import { findProgram } from "../../system/find-program";
import { RUN_TAG } from "../../system/marks";
import { processTable } from "../../system/process-table";
import { directoryProblem, isStartFailure, type Start, whyNotStarted } from "../../system/start-failure";
import { endTagged } from "../../system/sweep";
import { type AcpAgentSettings, EngineError, type SessionHealth } from "../agents/plugin";
import { overInherited } from "../processes/plugin";

const STOP_GRACE_MS = 1000;
// A child may hold the agent's stderr open after the agent has gone.
const LAST_WORDS_MS = 200;
/** Waits for the end of its stdin, which comes when the server dies. Some agents ignore the end of their own. */
const WATCHDOG = 'read _; kill -s TERM -- "-$0"; sleep 2; kill -s KILL -- "-$0"';

const tagOf = (chatId: string): string => `chat-${chatId}`;

export function endAgentOf(chatId: string): Promise<void> {
  return endTagged(tagOf(chatId), STOP_GRACE_MS);
}

export function notFound(start: Start): string {
  return `${whyNotStarted(start)} Install it, or correct the agent's command.`;
}

function spawnAgent(start: Start, args: string[], env: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams {
  const problem = directoryProblem(start.directory);
  if (problem) throw new EngineError(`${problem} Create it again, or start a chat in another.`);
  const program = findProgram(start.program, start.path, start.directory);
  if (!program) throw new EngineError(notFound(start));
  try {
    return spawn(program, args, { cwd: start.directory, env, detached: true });
  } catch (error) {
    throw isStartFailure(error) ? new EngineError(whyNotStarted(start, error)) : error;
  }
}

export interface AgentPlace {
  id: string;
  directory: string;
  /** What the login environment of the directory adds. */
  profile: Record<string, string>;
}

/** An agent's program, with all that it starts. None of it outlives `stop`, or the server. */
export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves with how it ended, once its last words have been read. */
  readonly ended: Promise<string>;
  #stopping?: Promise<void>;
  #lastLook = { time: performance.now(), cpuMs: 0 };

  constructor(
    settings: AcpAgentSettings,
    private readonly place: AgentPlace,
    onStderr: (text: string) => void,
  ) {
    const env = {
      ...overInherited(place.profile, settings.env),
      PWD: place.directory,
      [RUN_TAG]: tagOf(place.id),
    } as unknown as NodeJS.ProcessEnv;
    const start = { program: settings.command, directory: place.directory, path: env.PATH };
    const child = spawnAgent(start, settings.args, env);
    this.child = child;
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", onStderr);

    const watchdog =
      child.pid &&
      spawn("sh", ["-c", WATCHDOG, String(child.pid)], {
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      }).on("error", () => {});
    const closed = once(child, "close").catch(() => {});
    this.ended = once(child, "exit").then(
      async ([code, signal]) => {
        await pTimeout(closed, { milliseconds: LAST_WORDS_MS, message: false });
        return signal ? `was ended by ${signal}` : `exited with code ${code}`;
      },
      (error: Error) => `could not be started. ${whyNotStarted(start, error).slice(0, -1)}`,
    );
    void this.ended.then(() => this.stop()).finally(() => watchdog && watchdog.kill("SIGKILL"));
  }

  stop(): Promise<void> {
    this.#stopping ??= endAgentOf(this.place.id).then(() => void this.child.kill("SIGKILL"));
    return this.#stopping;
  }

  load(): Pick<SessionHealth, "pid" | "cpu_percent" | "memory_bytes"> {
    const { pid } = this.child;
    const members = processTable.list().filter(({ session }) => session === pid);
    const look = { time: performance.now(), cpuMs: members.reduce((sum, member) => sum + member.cpuMs, 0) };
    const share = Math.max(0, look.cpuMs - this.#lastLook.cpuMs) / (look.time - this.#lastLook.time);
    this.#lastLook = look;
    return {
      pid,
      cpu_percent: Math.round(share * 1000) / 10,
      memory_bytes: members.reduce((sum, member) => sum + member.residentBytes, 0),
    };
  }
}
