import type { z } from "zod";
import { limitServices, paidFor, type Place, type Reading } from "../../definition";
import { isFields } from "../../project-files";
import { type PlaceOf, readJsonFile } from "../json-file";
import { parseLeniently } from "../lenient-parse";
import { attempt, CannotRun } from "./cannot-run";
import { overlaid, withDefaults } from "./defaults";
import { isCustom, isSupported } from "./providers";
import {
  type Defaults,
  defaultsSchema,
  type Input,
  inputSchema,
  PLATFORM,
  type Task,
  taskSchema,
} from "./schema";

export interface DeclaredTask {
  task: Task;
  place: Place;
  problem?: string;
}

export interface TasksFile {
  tasks: DeclaredTask[];
  inputs: Input[];
  declares: NonNullable<Defaults["declares"]>;
}

interface Source {
  reading: Reading;
  placeOf: PlaceOf;
}

interface Part<Value> {
  value: Value;
  problem?: string;
}

/** Each task is checked by itself, so that a mistake in one leaves the others alone. */
export function readTasksFile(reading: Reading): TasksFile {
  const { data: content, placeOf } = readJsonFile(reading);
  if (!isFields(content)) throw reading.error(placeOf([]), 'it must be an object with a list of "tasks".');
  const source = { reading, placeOf };
  const defaults = readWithPlatform(defaultsSchema, content, [], source);

  const tasksAt = (list: unknown, path: string[]): DeclaredTask[] => {
    if (list === undefined || list === null) return [];
    if (!Array.isArray(list)) throw reading.error(placeOf(path), "tasks must be a list.");
    limitServices(reading, list.length);
    return list.map((data: unknown, index) => {
      const { value, problem } = readWithPlatform(taskSchema, data, [...path, index], source);
      const inherited = isCustom(value) ? defaults.problem : undefined;
      const place = placeOf([...path, index]);
      return {
        task: paidFor(reading, withDefaults(value, defaults.value)),
        place,
        problem: problem ?? inherited,
      };
    });
  };
  const variant = content[PLATFORM];
  const special = tasksAt(isFields(variant) ? variant.tasks : undefined, [PLATFORM, "tasks"]);
  const replaced = new Set(special.flatMap(({ task }) => task.label ?? []));
  const general = tasksAt(content.tasks, ["tasks"]).filter(({ task }) => !replaced.has(task.label ?? ""));
  const tasks = [...general, ...special];
  // A file that has only a command is itself the one task.
  if (tasks.length === 0 && defaults.value.command !== undefined)
    tasks.push({ task: withDefaults(defaults.value, {}), place: placeOf([]), problem: defaults.problem });

  const inputs = [content.inputs].flat().flatMap((input) => inputSchema.safeParse(input).data ?? []);
  return { tasks, inputs, declares: defaults.value.declares ?? [] };
}

function readWithPlatform<Value extends Task>(
  schema: z.ZodType<Value>,
  data: unknown,
  path: PropertyKey[],
  source: Source,
): Part<Value> {
  const general = readPart(schema, data, path, source);
  if (!isFields(data) || !data[PLATFORM]) return general;
  const special = readPart(schema, data[PLATFORM], [...path, PLATFORM], source);
  return { value: overlaid(general.value, special.value), problem: general.problem ?? special.problem };
}

/** After a mistake it still gives the keys that are right, such as the label. */
function readPart<Value>(
  schema: z.ZodType<Value>,
  data: unknown,
  path: PropertyKey[],
  { reading, placeOf }: Source,
): Part<Value> {
  const where = path.join(".");
  if (!isFields(data)) return { value: schema.parse({}), problem: `${where} must be an object.` };
  const entries = Object.entries(data).filter(
    ([key, value]) => value !== null && !["linux", "osx", "windows"].includes(key),
  );
  // Another extension's task has keys of its own, and its type is reason enough.
  const isForeign = typeof data.type === "string" && !isSupported(data.type.toLowerCase());
  const { value, problem } = attempt(() =>
    parseLeniently(schema, Object.fromEntries(entries), {
      onUnknownKey(within, key) {
        const keys = [...path, ...within, key];
        if (!isForeign) reading.warn(placeOf(keys), `${keys.join(".")} is not supported, and is ignored.`);
      },
      errorAt: (within, mistake) =>
        new CannotRun(`On line ${placeOf([...path, ...within]).line}, ${mistake}`),
    }),
  );
  if (value) return { value };
  const right = entries.filter((entry) => schema.safeParse(Object.fromEntries([entry])).success);
  return { value: schema.parse(Object.fromEntries(right)), problem: isForeign ? undefined : problem };
}
