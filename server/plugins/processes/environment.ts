import { delimiter } from "node:path";
import { mergePaths } from "./search-path";

/** A launch's variable whose entries go before those of PATH, where a PATH of its own would replace them. */
export const LEADING_PATH = "PORTHOLE_LEADING_PATH";
/** In a call's metadata, this says that its `environment` is only what the caller happened to have. */
export const AMBIENT_ENVIRONMENT = "ambient_environment";

/** For a run that no person is at the keyboard of: nothing may wait for a key. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  AWS_PAGER: "",
};

// Python holds its output back until a block is full when it writes to a pipe.
const ON_PIPES = { PYTHONUNBUFFERED: "1" };
const ON_TERMINAL = { TERM: "xterm-256color", COLORTERM: "truecolor" };

/** These describe the terminal that the server was started in, which is not the run's. */
const TERMINAL_VARIABLES = /^(COLUMNS|LINES|TMUX|TMUX_PANE|STY|TERM_PROGRAM|TERM_PROGRAM_VERSION)$/;
const SHELL_VARIABLES = /^(_|PWD|OLDPWD|SHLVL|TERM|COLORTERM)$/;
/** `npm start` and `npx` add these. In a run they would point npm at Porthole's own package. */
const NPM_VARIABLES = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;
const NPM_PATH_ENTRY = /\/node_modules\/\.bin$|\/node-gyp-bin$/;

export interface RunSetting {
  directory: string;
  terminal: boolean;
  byAgent: boolean;
  /** What the login environment of the directory adds. */
  profile: Record<string, string>;
}

/** Each read of `process.env` is a call into the system's library, so it is read once. */
const INHERITED = readEnvironment();

/** The server's environment, less what describes only the way that the server was started. */
export function inheritedEnvironment(): Record<string, string> {
  return { ...INHERITED };
}

/** Such a variable describes one shell and its terminal, and a run has its own. */
export function isOfOneShell(name: string): boolean {
  return SHELL_VARIABLES.test(name) || TERMINAL_VARIABLES.test(name);
}

function readEnvironment(): Record<string, string> {
  const viaNpm = process.env.npm_lifecycle_event !== undefined;
  const inherited: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (!TERMINAL_VARIABLES.test(name) && !(viaNpm && NPM_VARIABLES.test(name))) inherited[name] = value;
  }
  if (viaNpm && inherited.PATH) {
    inherited.PATH = inherited.PATH.split(delimiter)
      .filter((entry) => !NPM_PATH_ENTRY.test(entry))
      .join(delimiter);
  }
  return inherited;
}

/** The inherited environment, made fit for a run, under the variables that its launch gave. */
export function environmentFor(setting: RunSetting, given: Record<string, string>): Record<string, string> {
  const added = {
    ...setting.profile,
    ...(setting.terminal ? ON_TERMINAL : ON_PIPES),
    ...(setting.terminal && !setting.byAgent ? {} : UNATTENDED),
    PWD: setting.directory,
  };
  return overInherited(added, given);
}

export function overInherited(
  added: Record<string, string>,
  { [LEADING_PATH]: leading, ...given }: Record<string, string>,
): Record<string, string> {
  const base = { ...INHERITED, ...added };
  return { ...base, ...(leading && { PATH: mergePaths(leading, base.PATH) }), ...given };
}
