import { dirname, resolve } from "node:path";
import { limitServices, paidFor, type Place, type Reading } from "../../definition";
import { type ComposeFile, type Process, readComposeFile } from "./read-file";

const MAX_FILES = 100;

export interface MergedFiles extends ComposeFile {
  /** For each folder that was reached through a variable, the `extends` that has the variable. */
  hiddenFolders: Map<string, string>;
}

/** The stack's file with its bases and overrides, and each process with what it extends. */
export function readProject(reading: Reading, variables: Record<string, string | undefined>): MergedFiles {
  const loaded = new Set<string>();
  const hiddenFolders = new Map<string, string>();
  /** `children` are the files that extend this one, directly or not. */
  const withBases = (
    file: string,
    folder: string,
    children: string[],
    askedAt?: Place,
  ): [ComposeFile, string][] => {
    if (children.includes(file))
      throw reading.error(askedAt ?? { file }, `extends forms a cycle: ${[...children, file].join(" → ")}.`);
    // An override often extends the main file, so that it also works alone.
    if (loaded.has(file)) return [];
    if (loaded.size === MAX_FILES)
      throw reading.error(askedAt ?? { file }, `the stack has more than ${MAX_FILES} files.`);
    loaded.add(file);
    const content = readComposeFile(reading, file, variables, askedAt);
    if (!content.extends) return [[content, folder]];
    const base = resolve(dirname(file), content.extends);
    const { writtenExtends } = content;
    const hiddenBy = writtenExtends === content.extends ? hiddenFolders.get(dirname(file)) : writtenExtends;
    if (hiddenBy && dirname(base) !== dirname(reading.file)) hiddenFolders.set(dirname(base), hiddenBy);
    return [
      ...withBases(base, dirname(base), [...children, file], content.places.extends),
      [content, folder],
    ];
  };

  let project: ComposeFile = { processes: {}, unknownKeys: [], places: {} };
  const layers = [reading.file, ...reading.overrides].flatMap((file) =>
    withBases(file, dirname(reading.file), []),
  );
  for (const [layer, folder] of layers) {
    for (const [name, process] of Object.entries(layer.processes)) {
      if (process.working_dir || !(Object.hasOwn(project.processes, name) || process.extends))
        process.base = folder;
    }
    project = merge(project, layer);
    limitServices(reading, Object.keys(project.processes).length);
  }
  const [unknown] = project.is_strict ? project.unknownKeys : [];
  if (unknown) throw reading.error(unknown.place, `${unknown.name} is not a known key, and is_strict is on.`);
  return { ...project, hiddenFolders, processes: withParents(project.processes, reading) };
}

function withParents(processes: Record<string, Process>, reading: Reading): Record<string, Process> {
  const done = new Map<string, Process>();
  const complete = (name: string, process: Process, children: string[]): Process => {
    const parentName = process.extends;
    if (!parentName) return process;
    const place = process.places.extends ?? reading;
    const parent = Object.hasOwn(processes, parentName) ? processes[parentName] : undefined;
    if (!parent) {
      const problem = "It extends a process that is not defined.";
      return { ...process, mistakes: [{ place, problem, detail: `There is no ${parentName}.` }] };
    }
    if (children.includes(name))
      throw reading.error(place, `extends forms a cycle: ${[...children, name].join(" → ")}.`);
    const whole =
      done.get(name) ?? paidFor(reading, merge(complete(parentName, parent, [...children, name]), process));
    whole.shownName = process.shownName;
    done.set(name, whole);
    return whole;
  };
  return Object.fromEntries(
    Object.entries(processes).map(([name, process]) => [name, complete(name, process, [])]),
  );
}

/** Maps merge by key and lists are appended. A later false, 0 or `no` counts like any other value. */
function merge<Value>(earlier: Value, later: Value, key = "", parentKey = ""): Value {
  if (earlier === undefined || parentKey === "environment" || parentKey === "vars") return later ?? earlier;
  if (later === undefined || later === null || later === "") return earlier;
  if (Array.isArray(earlier) && Array.isArray(later))
    return (key === "namespace" || key === "paths" ? later : [...earlier, ...later]) as Value;
  if (typeof earlier !== "object" || earlier === null || typeof later !== "object") return later;

  const merged = new Map<string, unknown>(Object.entries(earlier));
  // A process may have any name, "environment" too.
  const role = parentKey === "processes" ? "" : key;
  for (const [name, value] of Object.entries(later))
    merged.set(name, merge(merged.get(name), value, name, role));
  return Object.fromEntries(merged) as Value;
}
