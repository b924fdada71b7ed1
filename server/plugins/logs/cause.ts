import { isAtLeast } from "../../../shared/log-records";
import { hasFailed } from "../../../shared/run-filter";
import type { Ask } from "./block-reader";
import { findRecords } from "./query";
import { clipped } from "./reading/content";
import type { LikelyCause, LogRecord } from "./schemas";
import type { Source } from "./source";

const LAST_RECORDS = 1000;
/** An error from longer before the end is one that the program lived through. */
const RECENT_MS = 10_000;
const MAX_LENGTH = 300;

/** These only report that what they started has failed. */
const ECHO =
  /^\s*(?:npm (?:error|ERR!)|ELIFECYCLE|error Command failed|info Visit|make(?:\[\d+\])?: \*\*\*.* Error \d|error: (?:script .* exited|could not compile|aborting due to)|exit status \d|Node\.js v\d|\[nodemon\]|FAILURE: Build|BUILD FAILED)/;
const COMPLAINT =
  /\b(?:errors?|fail(?:ed|ure)?|fatal|cannot|can't|could not|unable|not found|no such|missing|invalid|denied|refused|in use|killed|segmentation fault|aborted)\b/i;

/** The signs of a cause, from the best. */
const SIGNS: ((record: LogRecord) => boolean)[] = [
  ({ level, message }) => isAtLeast(level, "error") && !ECHO.test(message),
  ({ level, message }) => !level && !ECHO.test(message) && COMPLAINT.test(message),
  ({ level, message, stream }) => !level && stream === "stderr" && !ECHO.test(message),
  ({ level }) => isAtLeast(level, "error"),
];

/** The record near the end of a failed run's output that best says why. */
export async function findCause(source: Source, ask: Ask): Promise<LikelyCause | undefined> {
  const { end_time: endTime, end_reason: reason } = source.run;
  if (endTime === undefined || !hasFailed(source.run) || reason === "lost") return undefined;
  // A program may take its time to exit after it has said why. One that is killed has said nothing of that.
  const lastTime =
    reason === "exited" && source.log.end > 0 ? source.placeOf(source.log.end - 1).time : endTime;
  source.keepTimes({ since: Math.min(lastTime, endTime) - RECENT_MS });
  const { records } = await findRecords(
    [source],
    { filter: {}, direction: "backward", limit: LAST_RECORDS },
    ask,
  );

  const signs = reason === "exited" ? SIGNS : SIGNS.slice(0, 2);
  const said = records.filter(({ message }) => message.trim());
  const cause = signs.map((isSign) => said.findLast(isSign)).find(Boolean);
  if (!cause) return undefined;
  const [firstLine = ""] = cause.message.trim().split("\n", 1);
  const { summary = clipped(firstLine, MAX_LENGTH), process_id, offset } = cause;
  return { message: summary, process_id, offset };
}
