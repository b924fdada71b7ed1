/** A process's `watch` and `schedule`. */
import { existsSync } from "node:fs";
import { resolveTyped } from "../../../../store/typed-path";
import type { FileWatch, ServiceDefinition, Timetable } from "../../definition";
import { timetableProblem } from "../../triggers/timetable";
import { DEFAULT_DEBOUNCE_MS } from "../../triggers/watched-files";
import { goDurationMs } from "./go-duration";
import type { Process } from "./read-file";

type Triggers = Pick<ServiceDefinition, "watch" | "schedule">;

export interface TriggerContext {
  directory: string;
  variables: Record<string, string | undefined>;
  /** The message goes on from the process's name. */
  warn(key: string, message: string): void;
  /** Disables the process. */
  refuse(key: string, problem: string): undefined;
}

/** Only the fields that the process uses. */
export function triggersOf(process: Process, context: TriggerContext): Triggers {
  const [watch, schedule] = [watchOf(process, context), scheduleOf(process, context)];
  return { ...(watch && { watch }), ...(schedule && { schedule }) };
}

function watchOf({ watch, writtenWatchPaths }: Process, context: TriggerContext): FileWatch | undefined {
  if (!watch || /^(1|t|true)$/i.test(context.variables.PC_NO_WATCH ?? "")) return undefined;
  const { paths = [], debounce = 0, max_entries: maxFolders } = watch;
  if (paths.length === 0)
    return void context.warn("watch", "has a watch with no paths, so nothing is watched.");
  if (paths.some(({ path }) => !path?.trim() || path.includes("{{")))
    return context.refuse("watch", "Its watch has a path that is empty or has a template.");

  const written = new Map(Object.entries(writtenWatchPaths ?? {}));
  const roots = paths.map(({ path: typed = "", include = [], exclude = [] }) => {
    const path = resolveTyped(context.directory, typed);
    if (!existsSync(path)) context.warn("watch", `watches ${typed}, which does not exist yet.`);
    // The way from its directory to an absolute path could give away a variable that went into the directory.
    const shownPath = written.get(typed) ?? (/^[/~]/.test(typed) ? typed : undefined);
    return { path, include, exclude, ...(shownPath && { shownPath }) };
  });
  return {
    roots,
    debounceMs: debounce > 0 ? debounce : DEFAULT_DEBOUNCE_MS,
    cascade: watch.cascade ?? false,
    defaultExcludes: !watch.disable_default_excludes,
    ...(maxFolders ? { maxFolders } : {}),
  };
}

function scheduleOf({ schedule }: Process, context: TriggerContext): Triggers["schedule"] {
  if (!schedule) return undefined;
  const { cron, timezone, interval } = schedule;
  if (!cron && interval === undefined)
    return context.refuse("schedule", "Its schedule needs cron or interval.");
  if (cron && interval !== undefined)
    context.warn("schedule", "has both cron and interval, so cron is used.");
  const times = cron
    ? timesOfCron(cron.trim(), timezone?.trim())
    : { intervalSeconds: (interval ?? 0) / 1000 };
  const problem = timetableProblem(times);
  if (problem) return context.refuse("schedule", `Its schedule cannot be used: ${problem}.`);
  return { times, runOnStart: schedule.run_on_start ?? false, maxConcurrent: schedule.max_concurrent || 1 };
}

/** process-compose's cron library also takes a time zone before the expression, and `@every`. */
function timesOfCron(expression: string, timezone: string | undefined): Timetable {
  const [, timeZone = timezone, cron = ""] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(expression) ?? [];
  const every = goDurationMs(/^@every\s+(.*)$/.exec(cron)?.[1] ?? "");
  if (every !== undefined) return { intervalSeconds: Math.max(1, Math.floor(every / 1000)) };
  return timeZone && timeZone !== "Local" ? { cron, timeZone } : { cron };
}
