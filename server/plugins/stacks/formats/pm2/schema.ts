/** One app of a pm2 file. */
import { z } from "zod";
import { MAX_SERVICES } from "../../definition";

const BYTES: Record<string, number> = { K: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };
const MILLISECONDS: Record<string, number> = { S: 1000, M: 60_000, H: 3_600_000 };
const DAY_MS = 86_400_000;
/** As in pm2: quotes keep a word together, and are taken off only where they are around the whole of it. */
const WORD = /[^\s"'=]+=(?:"[^"]*"|'[^']*')|"([^"]*)"|'([^']*)'|\S+/g;

const text = z.union([z.string(), z.number().transform(String)], { error: "expected text" });
const flag = z.union([z.boolean(), z.stringbool()], { error: "expected true or false" });
const matching = (form: RegExp, expected: string) =>
  z.coerce.string().trim().regex(form, `expected ${expected}`);
const amount = (units: Record<string, number>, expected: string) =>
  matching(new RegExp(`^\\d+(\\.\\d+)?(${Object.keys(units).join("|")})?$`, "i"), expected).transform(
    (value) => Number.parseFloat(value) * (units[value.slice(-1).toUpperCase()] ?? 1),
  );
const count = amount({}, "a number");
const withinADay = z.number().max(DAY_MS, "expected at most a day");
const milliseconds = amount({}, "a number of milliseconds").pipe(withinADay);

/** A list's gaps are what JavaScript's undefined has become. */
const list = z
  .array(z.union([text, z.boolean().transform(String), z.null()]))
  .transform((items) => items.filter((item) => item !== null));
const words = z.union([z.string(), list], { error: "expected text, or a list of texts" });
export const variables = z.record(z.string().regex(/^[^=\0]+$/), z.unknown(), {
  error: "expected a map of variables",
});

const shape = {
  script: text,
  name: text.pipe(z.string().max(100, "expected at most 100 characters")),
  namespace: text,
  append_env_to_name: flag,
  cwd: text,
  args: words,
  exec_interpreter: text,
  node_args: words,
  env: variables,
  filter_env: z.union([z.boolean(), words], { error: "expected a list of names" }),
  port: count,
  uid: text,
  gid: text,
  instances: matching(/^(-?\d+|max)$/i, 'a number or "max"')
    .transform((value) => Number(value) || 0)
    .pipe(z.number().max(MAX_SERVICES, `expected at most ${MAX_SERVICES}`)),
  exec_mode: matching(/^(cluster|fork)(_mode)?$/i, "fork or cluster").transform((mode) =>
    /^fork/i.test(mode) ? "fork" : "cluster",
  ),
  execute_command: flag,
  instance_var: text,
  increment_var: text,
  autostart: flag,
  autorestart: flag,
  restart_delay: milliseconds,
  exp_backoff_restart_delay: milliseconds,
  max_restarts: z.union(
    [count, matching(/^Infinity$/, "a number").transform(() => Number.MAX_SAFE_INTEGER)],
    {
      error: "expected a number",
    },
  ),
  min_uptime: amount(MILLISECONDS, 'milliseconds, or a time such as "10s"').pipe(withinADay),
  stop_exit_codes: z.preprocess((value) => [value].flat(), z.array(count)),
  max_memory_restart: amount(BYTES, 'bytes, or a size such as "300M"'),
  cron_restart: text,
  watch: z.union([flag, words], { error: "expected true, false or paths" }),
  ignore_watch: words,
  watch_delay: milliseconds,
  watch_options: z.looseObject(
    { ignored: words.optional(), depth: z.unknown().optional() },
    { error: "expected a map" },
  ),
  kill_timeout: milliseconds,
  treekill: flag,
  shutdown_with_message: flag,
  wait_ready: flag,
  listen_timeout: milliseconds,
};

export type App = Partial<z.infer<z.ZodObject<typeof shape>>>;

const OTHER_NAMES: Record<string, string[]> = {
  script: ["cmd", "command", "exec"],
  exec_interpreter: ["interpreter"],
  node_args: ["interpreter_args", "interpreterArgs"],
  cron_restart: ["cron"],
  uid: ["user"],
};

/** These concern pm2's own workings, so an app loses nothing without them. */
const NEEDLESS =
  /^(vizion|pmx|automation|windowsHide|kill_retry_time|force|write|username|install_url|name_prefix|(merge|combine)_logs|disable_trace)$/;

/** Those that are honoured, and those that only say how pm2 learns of a change. */
const KNOWN_WATCH_OPTIONS =
  /^(ignored|depth|persistent|ignoreInitial|useFsEvents|alwaysStat|atomic|ignorePermissionErrors)$/;

const camelCase = (key: string): string =>
  key.replaceAll(/_(.)/g, (_whole, letter: string) => letter.toUpperCase());

export interface ParsedApp {
  app: App;
  /** By NAME, each `env_NAME`. */
  environments: Map<string, Record<string, unknown>>;
  /** By its key as written, why a value was left out. No reason quotes a value. */
  badValues: Map<string, string>;
  ignoredKeys: string[];
}

export function parseApp(content: Record<string, unknown>): ParsedApp {
  const given = new Map(Object.entries(content).filter(([, value]) => value !== null && value !== ""));
  const badValues = new Map<string, string>();
  const take = <Value>(key: string, schema: z.ZodType<Value>): Value | undefined => {
    const { data, error } = schema.safeParse(given.get(key));
    if (error) badValues.set(key, error.issues[0]?.message ?? "");
    return data;
  };

  const app = Object.entries(shape).flatMap(([name, schema]: [string, z.ZodType]) => {
    const keys = [name, ...(OTHER_NAMES[name] ?? []), camelCase(name)];
    const key = keys.find((one) => given.has(one));
    // `cron_restart: false` and the like turn a setting off.
    const isOff = key === undefined || (given.get(key) === false && !schema.safeParse(false).success);
    const value = isOff ? undefined : take(key, schema);
    for (const one of keys) given.delete(one);
    return value === undefined ? [] : [[name, value]];
  });
  const keys = [...given.keys()];
  const isEnvironment = (key: string): boolean =>
    key.startsWith("env_") && typeof given.get(key) === "object";
  const parsed = Object.fromEntries(app) as App;
  const watchKeys = Object.entries(parsed.watch_options ?? {}).flatMap(([key, value]) =>
    value === false || KNOWN_WATCH_OPTIONS.test(key) ? [] : `watch_options.${key}`,
  );
  return {
    app: parsed,
    environments: new Map(
      keys.filter(isEnvironment).map((key) => [key.slice("env_".length), take(key, variables) ?? {}]),
    ),
    badValues,
    ignoredKeys: keys
      .filter((key) => !isEnvironment(key) && !NEEDLESS.test(key) && given.get(key) !== false)
      .concat(watchKeys),
  };
}

export function wordsOf(value: string | string[] = []): string[] {
  if (Array.isArray(value)) return value;
  return [...value.matchAll(WORD)]
    .map(([whole, double, single]) => double ?? single ?? whole)
    .filter((word) => word.trim());
}
