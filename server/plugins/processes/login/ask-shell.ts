import { spawn } from "node:child_process";
import { userInfo } from "node:os";
import { basename } from "node:path";
import { newId } from "../../../kernel/ids";
import { findShell } from "../../../system/find-program";
import { signalGroup } from "../../../system/process-table";

const TIMEOUT_SECONDS = 10;
const MAX_OUTPUT_LENGTH = 4 * 1024 * 1024;

/** Holds the directory. A profile can test it, to leave out what is slow or needs a person. */
export const RESOLVING = "PORTHOLE_RESOLVING_ENVIRONMENT";

// A profile may have changed the directory.
const ENTER = `cd "$${RESOLVING}"`;

/** Tools such as mise and direnv do their work just before each prompt, which a shell with a command never shows. */
const BEFORE_PROMPT: Record<string, string[]> = {
  // A hook may write out the history, which here is empty.
  bash: [ENTER, 'for hook in "${PROMPT_COMMAND[@]}"; do HISTFILE=/dev/null eval "$hook"; done'],
  zsh: [ENTER, "for hook in precmd $precmd_functions; do (( $+functions[$hook] )) && $hook; done"],
  fish: [ENTER, "emit fish_prompt"],
};

/** The shell ran, and did not tell its variables. */
export class ProfileError extends Error {}

export function loginShell(): string {
  try {
    return process.env.SHELL || userInfo().shell || "sh";
  } catch {
    // A container may run under a uid that has no account.
    return "sh";
  }
}

/** The variables that the account's shell would have at its first prompt in `directory`. */
export function askShell(directory: string, given: Record<string, string>): Promise<Record<string, string>> {
  const shell = loginShell();
  const kind = basename(shell);
  if (kind === "nologin" || kind === "false") return Promise.resolve(given);

  // A profile may print anything, and what it starts may keep the pipe open.
  const mark = newId();
  const report = `${ENTER}; eval "$(direnv export bash)"; printf ${mark}; /usr/bin/env -0 && printf ${mark}`;
  const script = [...(BEFORE_PROMPT[kind] ?? []), `exec '${findShell()}' -c '${report}'`].join("; ");
  // The C shells take -l only as their sole argument.
  const flags = kind.endsWith("csh") ? ["-i", "-c"] : ["-l", "-i", "-c"];
  const env = { TERM: "xterm-256color", ...given, PWD: directory, [RESOLVING]: directory };

  return new Promise((resolve, reject) => {
    const child = spawn(shell, [...flags, script], {
      cwd: directory,
      env: env as unknown as NodeJS.ProcessEnv,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    child.on("error", reject);
    const { pid } = child;
    if (pid === undefined) return;

    const kill = (): void => signalGroup(pid, "SIGKILL");
    const finish = (): void => {
      clearTimeout(timer);
      process.off("exit", kill);
      // What the profile left running must be able to go on writing.
      child.stdout.removeAllListeners("data").resume();
    };
    const giveUp = (problem: string): void => {
      kill();
      finish();
      reject(new ProfileError(problem));
    };
    const timer = setTimeout(giveUp, TIMEOUT_SECONDS * 1000, `did not finish within ${TIMEOUT_SECONDS} s`);
    process.setMaxListeners(0).once("exit", kill);

    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      const [, listing = "", after] = output.split(mark);
      if (after !== undefined) {
        finish();
        resolve(parseListing(listing));
      } else if (output.length > MAX_OUTPUT_LENGTH) {
        giveUp("printed over 4 MB");
      }
    });
    child.once("close", () => {
      finish();
      reject(new ProfileError("ended the shell, or started another program in its place"));
    });
  });
}

function parseListing(listing: string): Record<string, string> {
  const entries = listing.split("\0").flatMap((entry): [string, string][] => {
    const split = entry.indexOf("=");
    return split > 0 ? [[entry.slice(0, split), entry.slice(split + 1)]] : [];
  });
  return Object.fromEntries(entries);
}
