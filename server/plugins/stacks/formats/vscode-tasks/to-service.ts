import { resolve } from "node:path";
import { join as joinWords } from "shlex";
import { maskSecrets } from "../../../../access/secret-values";
import { plainService, type ServiceDefinition } from "../../definition";
import { shownDirectory } from "../shown-directory";
import { attempt, CannotRun } from "./cannot-run";
import { literalLine, shellLine, shellWord, valueOf } from "./command-line";
import { overlaid } from "./defaults";
import { type EndPatterns, readyPatternOf } from "./matchers";
import { isCustom, provide, providedName } from "./providers";
import type { DeclaredTask } from "./read-file";
import type { Task } from "./schema";
import { type Fill, fillFor, textOf, type Workspace } from "./variables";

export interface Setting extends Workspace {
  endPatterns: EndPatterns;
}

/** A task without its dependencies. */
export interface Converted {
  service: ServiceDefinition;
  /** Its dependents do not wait for its end. */
  isBackground?: boolean;
}

/** Its label, or else VS Code's own name for it. */
export function nameOf(task: Task): string {
  const { label, type = "task", command } = task;
  if (label) return label;
  return providedName(task) ?? (command && isCustom(task) ? maskSecrets(valueOf(command)) : type);
}

export function toService({ task, problem }: DeclaredTask, name: string, setting: Setting): Converted {
  const made = problem === undefined ? attempt(() => convert(task, name, setting)) : { problem };
  if (made.value) return made.value;
  const written = task.command === undefined ? [] : [task.command, ...(task.args ?? [])];
  const listed = plainService(name, written.map(valueOf).join(" "), setting.project.folder);
  return { service: { ...listed, problem: made.problem, disabled: true } };
}

function convert(written: Task, name: string, setting: Setting): Converted {
  const { folder } = setting.project;
  const provided = isCustom(written) ? undefined : provide(written, setting.project);
  const task = overlaid(provided?.defaults ?? {}, written);
  const { command, args = [], options: { cwd = "", env = {}, shell } = {} } = task;
  if (!provided && !command) {
    // The empty layer is in stored definitions, which would otherwise show as edited.
    if (task.dependsOn?.length)
      return { service: { ...plainService(name, "", folder), environment: [{ values: {} }] } };
    throw new CannotRun("It has neither a command nor dependsOn.");
  }

  const fill = fillFor(task, setting);
  const filled = (text: string): string => textOf(fill(text));
  const inFolder = (path: string): string => resolve(folder, path);
  const directory = inFolder(filled(cwd));
  const lineOf = (filling: Fill): string => {
    const line = { fill: filling, directory, quoting: shell?.quoting };
    if (provided)
      return [joinWords(provided.words), ...(provided.args ?? []).map((word) => shellWord(word, line))].join(
        " ",
      );
    return task.type === "shell"
      ? shellLine(command ?? "", args, line)
      : literalLine([command ?? "", ...args], filling);
  };

  const variables = Object.entries(env);
  const values = variables.flatMap(([key, value]) => (value === null ? [] : [[key, filled(value)] as const]));
  const removed = variables.filter(([key, value]) => value === null && key in setting.reading.variables);
  const ownShell = provided || task.type === "shell" ? shellOf(task)?.map(filled) : undefined;
  const remover = ["/usr/bin/env", ...removed.flatMap(([key]) => ["-u", key])];
  const isBackground = task.isBackground ?? provided?.defaults?.isBackground;
  const service: ServiceDefinition = {
    ...plainService(
      name,
      lineOf((text) => [{ text }]),
      directory,
    ),
    shownDirectory: shownDirectory(directory, textOf(fillFor(task, setting, true)(cwd)), inFolder),
    script: lineOf(fill),
    shell: removed.length > 0 ? [...remover, ...(ownShell ?? ["bash", "-c"])] : ownShell,
    environment: [{ values: Object.fromEntries(values) }],
    terminal: true,
    readyPattern: isBackground
      ? readyPatternOf(matchersOf(task, provided?.defaults), setting.endPatterns)
      : undefined,
  };
  return { service, isBackground };
}

function matchersOf(...tasks: (Task | undefined)[]): NonNullable<Task["problemMatcher"]> {
  return tasks.flatMap((task) => task?.problemMatcher ?? []);
}

/** The program and flags that take the line, where the task asks for its own. */
function shellOf({ options }: Task): string[] | undefined {
  const { executable, args } = options?.shell ?? {};
  if (executable) return [executable, ...(args ?? ["-c"])];
  return args && ["bash", ...args, ...(args.includes("-c") ? [] : ["-c"])];
}
