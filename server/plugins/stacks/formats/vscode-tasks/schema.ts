/** .vscode/tasks.json, with the older keys that VS Code still reads. */
import { z } from "zod";

export const PLATFORM = process.platform === "darwin" ? "osx" : "linux";

const text = z.string().regex(/^[^\0]*$/, "must not contain a NUL character");
const scalar = z.union([text, z.number(), z.boolean()], { error: "expected text" }).transform(String);
const variableName = z.string().regex(/^[^=\0]+$/);
const listOf = <Item extends z.ZodType>(item: Item) => z.preprocess((value) => [value].flat(), z.array(item));
const oneOf = <const Values extends [string, ...string[]]>(...values: Values) =>
  z.string().toLowerCase().pipe(z.enum(values));
const ignored = <Key extends string>(...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, z.unknown()])) as Record<Key, z.ZodUnknown>;

const joined = z.union([scalar, z.array(scalar).transform((parts) => parts.join(" "))]);
/** A word, or a word with the way to quote it. */
const word = z.union(
  [joined, z.object({ value: joined, quoting: oneOf("escape", "strong", "weak").default("strong") })],
  { error: "expected text, a list of texts, or a value with escape, strong or weak as its quoting" },
);

const pattern = z.union([z.string(), z.object({ regexp: z.string() }).transform(({ regexp }) => regexp)]);
const watching = z.object({ endsPattern: pattern.optional() });
const ownMatcher = z
  .object({
    name: z.string(),
    base: z.string(),
    background: watching,
    watching,
    watchedTaskEndsRegExp: z.string(),
  })
  .partial();
const matcher = z.union([z.string(), ownMatcher], { error: "expected a matcher, or the name of one" });

const sign = text.max(4);
const quoting = z
  .object({
    escape: z.union([sign, z.object({ escapeChar: sign, charsToEscape: text })]),
    strong: sign,
    weak: sign,
  })
  .partial();
const shell = z.strictObject({ executable: text, args: z.array(scalar), quoting }).partial();

const runnable = {
  type: z.string().toLowerCase(),
  command: word,
  args: z.array(word),
  options: z.strictObject({ cwd: text, env: z.record(variableName, scalar.nullable()), shell }).partial(),
  isShellCommand: z.union([z.boolean(), shell]),
  suppressTaskName: z.boolean(),
  taskSelector: text,
  isBackground: z.boolean(),
  isWatching: z.boolean(),
  problemMatcher: listOf(matcher),
  group: z.union([z.string(), z.object({ kind: z.string(), isDefault: z.unknown() }).partial()], {
    error: "expected a group's name, or its kind and isDefault",
  }),
  // These only say how VS Code shows a task.
  ...ignored("presentation", "terminal", "promptOnClose", "showOutput", "echoCommand"),
};

/** What tells one extension's tasks apart. */
const identity = { script: text, path: text, tsconfig: text, option: text, task: text };
const reference = z.object({ type: runnable.type, ...identity }).partial();

export const taskSchema = z
  .strictObject({
    ...runnable,
    ...identity,
    label: text,
    taskName: text,
    identifier: text,
    dependsOn: listOf(z.union([text, reference], { error: "expected a task's label or definition" })),
    dependsOrder: oneOf("parallel", "sequence"),
    runOptions: z.object({ runOn: z.string().toLowerCase().optional() }),
    ...ignored("detail", "icon", "hide", "inAgents", "isBuildCommand", "isTestCommand", "file"),
  })
  .partial();

/** The file's own keys, which are defaults for its tasks. */
export const defaultsSchema = z
  .strictObject({
    ...runnable,
    declares: z.array(ownMatcher),
    ...ignored("$schema", "version", "runner", "_runner", "tasks", "inputs"),
  })
  .partial();

export const inputSchema = z.object({
  id: z.string(),
  type: z.unknown().optional(),
  default: scalar.optional().catch(undefined),
});

export type Word = z.infer<typeof word>;
export type Quoting = z.infer<typeof quoting>;
export type Matcher = z.infer<typeof matcher>;
export type Input = z.infer<typeof inputSchema>;
export type Task = z.infer<typeof taskSchema>;
export type Defaults = z.infer<typeof defaultsSchema>;
