import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { join as joinWords, quote } from "shlex";
import { maskSecrets } from "../../../../access/secret-values";
import { plainService, type Reading, type ServiceDefinition } from "../../definition";
import { scriptCommand } from "../../package-scripts";
import { shownDirectory } from "../shown-directory";
import type { Task, Word } from "./schema";

/** What the watching matchers that come with VS Code take as the end of a build. */
const WATCH_PATTERNS = new Map([
  ["$tsc-watch", String.raw`(Compilation complete\.|Found \d+ errors?\.) Watching for file changes\.`],
]);

export interface Workspace {
  folder: string;
  reading: Reading;
  /** The default of each. */
  inputs: Map<string, string | undefined>;
}

/** VS Code's own name for a task without a label. */
export function nameOf({ label, script, path, type, command }: Task): string {
  if (label) return label;
  if (script) return `npm: ${script}${path ? ` - ${path.replace(/\/$/, "")}` : ""}`;
  return typeof command === "string" && (type === undefined || type === "shell" || type === "process")
    ? maskSecrets(command)
    : (type ?? "task");
}

/** A task without its dependencies. One that needs VS Code itself gets a `problem`. */
export function toService(task: Task, name: string, workspace: Workspace): ServiceDefinition {
  let problem: string | undefined;
  const fill = (text: string, keepsEnvironment = false): string =>
    text.replaceAll(/\$\{([^{}]*)\}/g, (expression, variable: string) => {
      if (keepsEnvironment && variable.startsWith("env:")) return expression;
      const value = valueOf(variable, workspace);
      workspace.reading.spend(value?.length ?? 0);
      if (value === undefined && needsEditor(variable))
        problem ??= `${expression} is known only inside VS Code.`;
      return value ?? expression;
    });

  const { type = "process", options = {} } = task;
  const inFolder = (path: string): string => resolve(workspace.folder, path);
  const cwd = options.cwd ?? task.path ?? "";
  const directory = inFolder(fill(cwd));
  const lineOf = (filled: (text: string) => string): string => {
    if (type === "npm") return scriptCommand(directory, task.script ?? "");
    const words = task.command === undefined ? [] : [task.command, ...(task.args ?? [])];
    if (type === "shell") return words.map((word, index) => shellWord(word, filled, index === 0)).join(" ");
    return joinWords(words.map((word) => filled(textOf(word))));
  };
  if (!["shell", "process", "npm"].includes(type)) problem = `Tasks of the type "${type}" are not supported.`;
  if (type === "npm" && !task.script) problem = "An npm task needs a script.";

  const values = Object.entries(options.env ?? {}).map(([key, value]): [string, string] => [
    key,
    fill(value),
  ]);
  const { executable, args = ["-c"] } = options.shell ?? {};
  const service: ServiceDefinition = {
    ...plainService(name, problem ? "" : lineOf((text) => text), directory),
    shownDirectory: shownDirectory(directory, fill(cwd, true), inFolder),
    script: problem ? "" : lineOf(fill),
    shell: executable && type === "shell" ? [fill(executable), ...args] : undefined,
    environment: [{ values: Object.fromEntries(values) }],
    readyPattern: task.isBackground ? readyPatternOf(task) : undefined,
  };
  return { ...service, problem, disabled: problem !== undefined };
}

function textOf(word: Word): string {
  return typeof word === "string" ? word : word.value.join(" ");
}

/** As VS Code does it: the command is a shell line, and an argument is quoted only if it has a bare space. */
function shellWord(word: Word, fill: (text: string) => string, isCommand: boolean): string {
  const text = fill(textOf(word));
  if (typeof word !== "string") return word.quoting === "weak" ? `"${text}"` : quote(text);
  const hasBareSpace = /\s/.test(text.replaceAll(/"[^"]*"|'[^']*'|\\./g, ""));
  return !isCommand && (hasBareSpace || text === "") ? quote(text) : text;
}

function readyPatternOf({ problemMatcher = [] }: Task): string | undefined {
  const patterns = problemMatcher.map((matcher) =>
    typeof matcher === "string"
      ? WATCH_PATTERNS.get(matcher)
      : ((matcher.background ?? matcher.watching)?.endsPattern ?? WATCH_PATTERNS.get(matcher.base ?? "")),
  );
  return patterns.find((pattern) => pattern !== undefined);
}

function valueOf(
  variable: string,
  { folder, reading: { variables }, inputs }: Workspace,
): string | undefined {
  const [kind, argument = ""] = variable.split(/:(.*)/);
  switch (kind) {
    case "workspaceFolder":
    case "workspaceRoot":
    case "cwd":
      return folder;
    case "workspaceFolderBasename":
    case "workspaceRootFolderName":
      return basename(folder);
    case "userHome":
      return homedir();
    case "pathSeparator":
    case "/":
      return "/";
    case "env":
      return Object.hasOwn(variables, argument) ? variables[argument] : "";
    case "input":
      return inputs.get(argument);
    default:
      return undefined;
  }
}

/** VS Code leaves any other `${…}` to the shell. */
function needsEditor(variable: string): boolean {
  return /^((input|command|config|extensionInstallFolder):.*|file\w*|relativeFile\w*|lineNumber|columnNumber|selectedText|execPath|defaultBuildTask)$/.test(
    variable,
  );
}
