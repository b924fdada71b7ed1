/** One process-compose file. YAML is read without its types, so every scalar arrives as text. */
import { z } from "zod";
import { CONDITIONS, MAX_SERVICES } from "../../definition";
import { isGlob } from "../../triggers/path-filter";
import { goDurationMs } from "./go-duration";

const text = z.string({ error: "expected text" });
const flag = z.stringbool({ error: "expected true or false" });
const choice = <const Values extends readonly string[]>(values: Values) =>
  text.trim().toLowerCase().pipe(z.enum(values));
const count = (max: number) =>
  text
    .trim()
    .regex(/^\d+(\.\d+)?$/, "expected a number")
    .transform(Number)
    .pipe(z.number().max(max));
const seconds = count(86_400);

/** Every key is optional, because an override file may give any part. An empty value counts as absent. */
function block<Shape extends z.ZodRawShape>(shape: Shape) {
  const withoutEmpty = (value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([key, field]) => field !== "" || !(key in shape)))
      : value || {};
  return z.preprocess(withoutEmpty, z.strictObject(shape).partial());
}

/** A name alone, as in `[HOME]`, leaves that variable as the process inherits it. */
const assignment = text
  .regex(/^([^=\s]+(=|$)|$)/, "expected KEY=VALUE")
  .transform((line): [string, string][] => {
    const split = line.indexOf("=");
    return split === -1 ? [] : [[line.slice(0, split), line.slice(split + 1)]];
  });

const environment = z.preprocess(
  (value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.entries(value).map((entry) => entry.join("="))
      : value,
  z.array(assignment).transform((entries) => Object.fromEntries(entries.flat())),
);

const probe = block({
  exec: block({ command: text, working_dir: text }),
  http_get: block({
    host: text,
    scheme: text,
    path: text,
    port: text,
    status_code: count(999),
    headers: z.record(text, text),
  }),
  initial_delay_seconds: seconds,
  period_seconds: seconds,
  timeout_seconds: seconds,
  failure_threshold: count(Number.MAX_SAFE_INTEGER),
  success_threshold: count(Number.MAX_SAFE_INTEGER),
});

const duration = text
  .trim()
  .transform(goDurationMs)
  .pipe(z.number({ error: "expected a time such as 300ms or 1h30m" }));
const globs = z.preprocess(
  (value) => [value].flat(),
  z.array(text.refine(isGlob, "expected a glob, with every bracket closed")).max(1000),
);
const watchedPath = z.preprocess(
  (value) => (typeof value === "string" ? { path: value } : value),
  block({ path: text, include: globs, exclude: globs }),
);

const watch = block({
  paths: z.array(watchedPath).max(100),
  debounce: duration.pipe(z.number().max(3_600_000, "expected at most 1h")),
  cascade: flag,
  max_entries: count(Number.MAX_SAFE_INTEGER),
  // It matters only on Windows.
  buffer_size: count(Number.MAX_SAFE_INTEGER),
  disable_default_excludes: flag,
});

const schedule = block({
  cron: text,
  timezone: text,
  interval: duration,
  run_on_start: flag,
  max_concurrent: count(100).pipe(z.int()),
});

export const processSchema = block({
  extends: text,
  description: text,
  command: text,
  entrypoint: z.array(text),
  working_dir: text,
  namespace: z.preprocess((value) => [value].flat(), z.array(text)),
  replicas: count(MAX_SERVICES).pipe(z.int()),
  vars: z.record(text, z.unknown()),
  environment,
  env_file: text,
  depends_on: z.record(text, block({ condition: choice(CONDITIONS) }), {
    error: "expected a map of name: {condition}",
  }),
  readiness_probe: probe,
  liveness_probe: probe,
  ready_log_line: text,
  success_exit_codes: z.array(count(255)),
  availability: block({
    restart: choice(["no", "on_failure", "always", "exit_on_failure"]),
    backoff_seconds: seconds,
    max_restarts: count(Number.MAX_SAFE_INTEGER),
    exit_on_end: flag,
    exit_on_skipped: flag,
  }),
  shutdown: block({
    command: text,
    signal: count(31).pipe(z.int()),
    timeout_seconds: seconds,
    parent_only: flag,
    send_keys: text,
  }),
  disabled: flag,
  is_disabled: choice(["true", "false"]),
  is_foreground: flag,
  is_daemon: flag,
  is_tty: flag,
  is_interactive: flag,
  is_dotenv_disabled: flag,
  is_template_disabled: flag,
  is_elevated: flag,
  mcp: z.unknown(),
  watch,
  schedule,
  launch_timeout_seconds: seconds,
});

export const fileSchema = block({
  version: text,
  name: text,
  extends: text,
  is_strict: flag,
  disable_env_expansion: flag,
  ordered_shutdown: flag,
  shell: block({ shell_command: text, shell_argument: text }),
  vars: z.record(text, z.unknown()),
  environment,
  env_cmds: z.record(text, text),
  processes: z.record(text.min(1).max(100), z.unknown()),
});

/** process-compose has these and Porthole does not, so `is_strict` does not make them errors. */
export const UNSUPPORTED_FILE_KEYS =
  /^(log_(location|level|length|format|configuration)|is_tui_disabled|mcp(ctl)?_server|(env_)?file_names|dot_env_vars)$/;
export const UNSUPPORTED_PROCESS_KEYS =
  /^(log_(location|configuration)|truncate_log|disable_ansi_colors|monitor_(for|silence_threshold)|name|original_config|replica_(num|name)|executable|args)$/;

export type ProbeEntry = z.infer<typeof probe>;
export type ProcessEntry = z.infer<typeof processSchema>;
export type FileEntry = z.infer<typeof fileSchema>;
