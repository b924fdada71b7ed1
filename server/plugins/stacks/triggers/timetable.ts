import { Cron } from "croner";
import { messageOf } from "../../../kernel/errors";
import type { Timetable } from "../definition";

const SHORTEST_INTERVAL_SECONDS = 0.1;
/** A clock that goes back further than this was wrong, and the times that it showed have not really passed. */
const LONGEST_STEP_BACK_MS = 3 * 3_600_000;
const MAX_CRON_LENGTH = 1000;

/** Why it cannot be followed, as the end of a sentence. It quotes nothing, since a variable may have gone in. */
export function timetableProblem(times: Timetable): string | undefined {
  if ("intervalSeconds" in times) {
    const isLongEnough = times.intervalSeconds >= SHORTEST_INTERVAL_SECONDS;
    return isLongEnough ? undefined : `the interval is shorter than ${SHORTEST_INTERVAL_SECONDS} s`;
  }
  if (!isTimeZone(times.timeZone)) return "the time zone is not known. Use a name such as Europe/Paris";
  const fix = 'Write minute, hour, day, month and weekday, as in "30 2 * * 1-5"';
  // Croner would take a text with a colon for one date.
  if (times.cron.includes(":") || times.cron.length > MAX_CRON_LENGTH)
    return `the cron expression cannot be read. ${fix}`;
  try {
    return nextTime(times, Date.now()) ? undefined : "the cron expression names a day that never comes";
  } catch (error) {
    const field = /value for (\w+)/.exec(messageOf(error))?.[1];
    return `the cron expression ${field ? `has a wrong ${field}` : "cannot be read"}. ${fix}`;
  }
}

/** The first of its times after `now`. An interval keeps in step with `previous`, so that it does not drift. */
export function nextTime(times: Timetable, now: number, previous = now): number | undefined {
  if ("intervalSeconds" in times) {
    const step = Math.round(times.intervalSeconds * 1000);
    return previous + (Math.floor((now - previous) / step) + 1) * step;
  }
  // The cron libraries of process-compose and pm2 both take a step after a single value, as in 5/15.
  const cron = new Cron(times.cron, { timezone: times.timeZone, mode: "5-or-6-parts", sloppyRanges: true });
  return cron.nextRun(new Date(now))?.getTime();
}

/** A time that is still ahead, unless the clock has been set back so far that it would be long in coming. */
export function correctedTime(times: Timetable, now: number, due: number): number {
  // For cron, the time before `due` may have just run, and the clock then gone back a little.
  const furthest = nextTime(times, "intervalSeconds" in times ? now : now + LONGEST_STEP_BACK_MS) ?? due;
  return due > furthest ? (nextTime(times, now) ?? due) : due;
}

function isTimeZone(timeZone: string | undefined): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
