/** The kinds of task that VS Code's own extensions provide. A task may depend on one without declaring it. */
import { existsSync } from "node:fs";
import { dirname, join, normalize, resolve } from "node:path";
import { scriptWords } from "../../package-manager";
import type { ProjectFiles } from "../../project-files";
import { CannotRun } from "./cannot-run";
import type { Task } from "./schema";

interface Provided {
  /** Plain text, with no variables and no shell syntax. */
  words: string[];
  /** What the task has unless it says otherwise. */
  defaults?: Task;
}

interface Provider {
  required: "script" | "tsconfig" | "task";
  takesArguments?: boolean;
  /** The name that VS Code lists it under. */
  nameOf(subject: string, task: Task): string;
  named(name: string): Task | undefined;
  provide(subject: string, task: Task, project: ProjectFiles): Provided;
}

const npm: Provider = {
  required: "script",
  nameOf(script, { path = "" }) {
    const folder = normalize(path).replace(/\/$/, "");
    return folder === "." ? `npm: ${script}` : `npm: ${script} - ${folder}`;
  },
  named(name) {
    const [, script, path] = /^npm: (.+?)(?: - (.+))?$/s.exec(name) ?? [];
    return script ? { script, path } : undefined;
  },
  provide: (script, { path = "" }, project) => ({
    words: scriptWords(project, resolve(project.folder, path), script),
    defaults: { options: { cwd: path } },
  }),
};

const typescript: Provider = {
  required: "tsconfig",
  nameOf: (tsconfig, { option = "build" }) => `tsc: ${option} - ${normalize(tsconfig)}`,
  named(name) {
    const [, option, tsconfig] = /^tsc: (?:build|(watch)) - (.+)$/s.exec(name) ?? [];
    return tsconfig ? { tsconfig, option } : undefined;
  },
  provide(tsconfig, { option }, project) {
    if (option !== undefined && option !== "watch")
      throw new CannotRun('The only option of a typescript task is "watch".');
    const file = resolve(project.folder, tsconfig);
    const program = installed("tsc", [dirname(file), project.folder]);
    const words = [program, project.fieldsOf(file).references ? "-b" : "-p", file];
    if (!option) return { words };
    return { words: [...words, "--watch"], defaults: { isBackground: true, problemMatcher: ["$tsc-watch"] } };
  },
};

const taskRunner = (program: string): Provider => ({
  required: "task",
  nameOf: (task) => `${program}: ${task}`,
  named: (name) => (name.startsWith(`${program}: `) ? { task: name.slice(program.length + 2) } : undefined),
  provide: (task, _task, { folder }) => ({ words: [installed(program, [folder]), task] }),
});

const PROVIDERS = new Map<string | undefined, Provider>([
  ["npm", npm],
  ["typescript", typescript],
  ["gulp", taskRunner("gulp")],
  ["grunt", { ...taskRunner("grunt"), takesArguments: true }],
  ["jake", taskRunner("jake")],
]);

function installed(program: string, folders: string[]): string {
  return folders.map((folder) => join(folder, "node_modules", ".bin", program)).find(existsSync) ?? program;
}

/** Whether it gives its own command. */
export function isCustom({ type = "process" }: Task): boolean {
  return type === "shell" || type === "process";
}

export function isSupported(type: string): boolean {
  return isCustom({ type }) || PROVIDERS.has(type);
}

export function providedName(task: Task): string | undefined {
  const provider = PROVIDERS.get(task.type);
  const subject = provider && task[provider.required];
  return subject ? provider.nameOf(subject, task) : undefined;
}

export function providedTask(name: string): Task | undefined {
  for (const [type, provider] of PROVIDERS) {
    const task = provider.named(name);
    if (task) return { ...task, type };
  }
  return undefined;
}

export function provide(task: Task, project: ProjectFiles): Provided & Pick<Task, "args"> {
  const provider = PROVIDERS.get(task.type);
  if (!provider) throw new CannotRun(`Tasks of the type "${task.type}" are not supported.`);
  const subject = task[provider.required];
  if (!subject) throw new CannotRun(`A task of the type "${task.type}" needs a "${provider.required}".`);
  return {
    ...provider.provide(subject, task, project),
    args: provider.takesArguments ? task.args : undefined,
  };
}
