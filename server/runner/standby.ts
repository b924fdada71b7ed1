import { closeSync, writeSync } from "node:fs";
import { join as joinWords } from "shlex";
import type { Command } from "./child";
import { type Leader, spawnLeader } from "./pipe-leader";
import { findProgram } from "./platform/find-program";
import type { PipeMaker } from "./platform/pipe-maker";

// By then a short command has ended, and its caller has the answer.
const PREPARE_AFTER_MS = 10;
// `ps` counts a process's age from its fork.
const MAX_WAIT_MS = 10_000;
// Far less than `exec` takes, whose refusal would be a failed run here, and not a refused launch.
const MAX_SCRIPT_BYTES = 32 * 1024;
/** The names that dash passes on with their values untouched. */
const PLAIN_NAME = /^(?!OPTIND$|LINENO$)[A-Za-z_]\w*$/;
const SCRIPT_FD = 3;

// Other shells add variables of their own, and refuse some.
const dash = findProgram("dash");

/**
 * Forking the runner is a fifth of a short launch, and launches come in series. So after each, a small shell is
 * forked ahead, in its own session and on new pipes. It reads one script, which replaces it with the next command.
 */
export class Standby {
  #waiting?: Leader;
  #waitingSince = 0;
  #timer?: NodeJS.Timeout;

  constructor(private readonly pipeMaker: PipeMaker) {}

  /** Undefined if the command has to be spawned, because no shell waits or it could not start it exactly so. */
  run(command: Command): Leader | undefined {
    const script = dash === undefined ? undefined : scriptFor(command);
    if (dash === undefined || !script) return undefined;
    const shell = this.#waiting;
    this.#waiting = undefined;
    const hasStarted = shell && hand(script, shell);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#prepare(dash), PREPARE_AFTER_MS);
    return hasStarted
      ? { ...shell, waitedMs: Math.round(performance.now() - this.#waitingSince) }
      : undefined;
  }

  async #prepare(program: string): Promise<void> {
    const pipes = await this.pipeMaker.make(SCRIPT_FD + 1);
    if (!pipes) return;
    const command = { program, args: [`/proc/self/fd/${SCRIPT_FD}`], directory: "/", environment: {} };
    // Whatever is lacking, the next launch will run into it too, and say so.
    const shell = await spawnLeader(command, pipes).catch(() => undefined);
    this.#replaceWith(shell);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#replaceWith(undefined), MAX_WAIT_MS);
  }

  #replaceWith(shell: Leader | undefined): void {
    if (this.#waiting) dismiss(this.#waiting);
    this.#waiting = shell;
    this.#waitingSince = performance.now();
  }
}

function scriptFor({ program, args, directory, environment }: Command): Buffer | undefined {
  const variables = Object.entries(environment);
  if (!variables.every(([name]) => PLAIN_NAME.test(name))) return undefined;
  const steps = [
    joinWords(["cd", "-P", directory]),
    "unset OLDPWD PWD",
    joinWords(["export", ...variables.map(([name, value]) => `${name}=${value}`)]),
    `${joinWords(["exec", program, ...args])} ${SCRIPT_FD}<&-`,
  ];
  // In braces, and with no newline after them, a script that is cut short does nothing.
  const script = Buffer.from(`{ ${steps.join(" && ")}; }`);
  return script.length <= MAX_SCRIPT_BYTES ? script : undefined;
}

/** False if someone has killed the shell, or its pipe is too small. It is then dismissed. */
function hand(script: Buffer, shell: Leader): boolean {
  const [scriptEnd] = shell.ends?.splice(SCRIPT_FD) ?? [];
  if (scriptEnd === undefined) return false;
  try {
    if (writeSync(scriptEnd, script) === script.length) return true;
  } catch {
    // It has gone, and with it the only reader.
  } finally {
    closeSync(scriptEnd);
  }
  dismiss(shell);
  return false;
}

/** With no script to come, it exits. So it does when the runner dies. */
function dismiss({ ends = [] }: Leader): void {
  for (const fd of ends) closeSync(fd);
}
