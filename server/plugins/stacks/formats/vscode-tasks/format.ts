import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import {
  type Dependency,
  folderOf,
  limitServices,
  paidFor,
  type Reading,
  type StackFormat,
} from "../../definition";
import { ProjectFiles } from "../../project-files";
import { oddCharacterIn } from "../odd-characters";
import { chain, spreadProblems } from "./dependencies";
import { endPatternsOf } from "./matchers";
import { providedName, providedTask } from "./providers";
import { type DeclaredTask, readTasksFile } from "./read-file";
import { type Converted, nameOf, type Setting, toService } from "./to-service";

type Entry = DeclaredTask & Converted;

export const vscodeTasksFormat: StackFormat = {
  id: "vscode-tasks",
  reads: (file) => /tasks[^/]*\.jsonc?$/i.test(basename(file)),

  discover(directory) {
    const file = join(directory, ".vscode", "tasks.json");
    return existsSync(file) ? [{ file, overrides: [] }] : [];
  },

  // Tasks used to run on pipes.
  upgrade: (stored) => (stored.script && !stored.problem ? { ...stored, terminal: true } : stored),

  load(reading) {
    if (reading.overrides.length > 0) throw reading.error(reading, "a tasks file takes no overrides.");
    const file = readTasksFile(reading);
    const setting: Setting = {
      project: new ProjectFiles(folderOf(reading.file), (path) => reading.readIfPresent(path)),
      reading,
      inputs: new Map(file.inputs.toReversed().map((input) => [input.id, input])),
      endPatterns: endPatternsOf(file),
    };

    const entries = new Map<string, Entry>();
    const add = (declared: DeclaredTask): Entry => {
      limitServices(reading, entries.size + 1);
      const wanted = nameOf(declared.task);
      if (declared.task.label && entries.has(wanted))
        reading.warn(declared.place, `another task is also labelled ${wanted}, so this one is numbered.`);
      let name = wanted;
      for (let number = entries.size + 1; entries.has(name); number += 1) name = `${wanted} (${number})`;
      const entry = { ...declared, ...paidFor(reading, toService(declared, name, setting)) };
      entries.set(name, entry);
      return entry;
    };
    const declared = file.tasks.map(add);
    link(declared, add, reading);

    const services = new Map([...entries].map(([name, { service }]) => [name, service]));
    spreadProblems(services);
    const sequences = declared
      .filter(({ task, service }) => task.dependsOrder === "sequence" && !service.problem)
      .map(({ service, place }) => ({ steps: [...service.dependsOn], place }));
    chain(sequences, services, reading);

    for (const { service, place } of entries.values()) {
      const { name, problem, command } = service;
      const odd = oddCharacterIn(command);
      if (problem) reading.warn(place, `${name} cannot run here. ${paidFor(reading, problem)}`);
      else if (odd) reading.warn(place, `the command of ${name} has ${odd}`);
    }
    return { services: [...services.values()], defaultServices: defaultsAmong(declared, reading) };
  },
};

/** Gives each task its dependencies, and adds those that an extension provides. */
function link(declared: Entry[], add: (task: DeclaredTask) => Entry, reading: Reading): void {
  const known = new Map<string | undefined, Entry>();
  const keys = [
    ({ service }: Entry) => service.name,
    ({ task }: Entry) => task.identifier,
    ({ task }: Entry) => providedName(task),
  ];
  for (const keyOf of keys)
    for (const entry of declared) if (!known.has(keyOf(entry))) known.set(keyOf(entry), entry);

  for (const { task, service, place } of declared) {
    const targets = (task.dependsOn ?? []).flatMap((target) => {
      const name = typeof target === "string" ? target : nameOf({ type: "npm", ...target });
      const provided = known.has(name) ? undefined : providedTask(name);
      if (provided) known.set(name, known.get(nameOf(provided)) ?? add({ task: provided, place }));
      const found = known.get(name);
      if (found) known.set(found.service.name, found);
      else service.problem ??= `It depends on ${name}, which is not defined.`;
      return found ?? [];
    });
    service.dependsOn = [...new Set(targets)].map((target) => dependencyOn(target, reading));
  }
}

function dependencyOn({ isBackground, service, task, place }: Entry, reading: Reading): Dependency {
  const { name, readyPattern } = service;
  if (!isBackground) return { name, condition: "process_completed_successfully" };
  if (readyPattern) return { name, condition: "process_log_ready" };
  if (task.problemMatcher?.length) {
    reading.warn(
      place,
      `no endsPattern is known for the problem matcher of ${name}, so its dependents wait only for its start.`,
    );
  }
  return { name, condition: "process_started" };
}

function defaultsAmong(declared: Entry[], reading: Reading): string[] {
  const builds = declared.filter(
    ({ task: { group } }) => typeof group === "object" && group.kind === "build" && group.isDefault === true,
  );
  // VS Code then asks which.
  if (builds[1])
    reading.warn(
      builds[1].place,
      "more than one task is the default build task, so none of them starts unless it is named.",
    );
  return declared
    .filter(
      (entry) =>
        entry.task.runOptions?.runOn === "folderopen" || (builds.length === 1 && entry === builds[0]),
    )
    .map(({ service }) => service.name);
}
