/** How the keys of a file, a task and their platform's variants combine. */
import { isCustom } from "./providers";
import type { Defaults, Task } from "./schema";

export function overlaid<Value extends Task>(under: Task, over: Value): Value {
  const [below, above] = [under.options, over.options];
  const options = {
    ...below,
    ...above,
    env: { ...below?.env, ...above?.env },
    shell: { ...below?.shell, ...above?.shell },
  };
  return { ...under, ...over, options };
}

/** The file's `group` and `isBackground` are not handed down, and an extension's task takes only its variables. */
export function withDefaults(written: Task, file: Defaults): Task {
  const task = modernised(written);
  if (!isCustom(task)) return overlaid({ options: { env: file.options?.env } }, task);
  const { type, options, problemMatcher, command, args = [] } = modernised(file);
  const merged = overlaid({ type, options, problemMatcher }, task);
  if (task.command !== undefined || task.dependsOn) return merged;

  const hidesName = task.suppressTaskName ?? file.suppressTaskName ?? file.version !== "0.1.0";
  const name = hidesName || !task.label ? [] : [(file.taskSelector ?? "") + task.label];
  return { ...merged, command, args: [...args, ...name, ...(task.args ?? [])] };
}

function modernised(task: Task): Task {
  const { label, taskName, isBackground, isWatching, isShellCommand } = task;
  const older: Task = {
    ...(isShellCommand && { type: "shell" }),
    ...(typeof isShellCommand === "object" && { options: { shell: isShellCommand } }),
  };
  return { ...overlaid(older, task), label: label || taskName, isBackground: isBackground ?? isWatching };
}
