import { clipped } from "../../../shared/clipped";
import { isAtLeast } from "../../../shared/log-records";
import { hasFailed } from "../../../shared/run-filter";
import type { Ask } from "./block-reader";
import { findRecords } from "./query";
import type { LikelyCause, LogRecord } from "./schemas";
import type { Source } from "./source";

const LAST_RECORDS = 1000;
/** An error from longer before the end is one that the program lived through. */
const RECENT_MS = 10_000;
const MAX_LENGTH = 300;

/** These only pass on a failure of what they started, or give advice. */
const ECHO = new RegExp(
  [
    /^\s*(?:npm (?:error|ERR!)|ELIFECYCLE|error Command failed|info Visit|\[nodemon\]|Node\.js v\d)/,
    /^(?:make(?:\[\d+\])?: \*\*\*.* Error \d|collect2: |exit status \d|FAILURE: Build|BUILD FAILED)/,
    /^error: (?:script .* exited|could not compile|aborting due to)/,
    /^(?:help|note|hint): |^For more information|^Some errors have/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** As in "Tests: 2 failed", and not as in "job 2 failed". */
const TALLY = /^(?:\W*|Found |.{0,80}(?:[:,] | {2}))\d+ (?:errors?|failed|failures?|problems?)\b/;
const COMPLAINT =
  /\b(?:errors?|fail(?:ed|ure)?|fatal|cannot|can't|could not|unable|not found|no such|missing|invalid|undefined|denied|refused|in use|killed|segmentation fault|aborted)\b/i;
/** A compiler quotes the source below its error. */
const QUOTATION = /^(?:\s|\d+ )/;

type Sign = (record: LogRecord) => boolean;

const isError: Sign = ({ level }) => isAtLeast(level, "error");
const isEcho: Sign = ({ level, message }) => ECHO.test(message) || (!level && TALLY.test(message));
const isCrash: Sign = (record) =>
  record.level === "fatal" || (isError(record) && record.message.includes("\n") && !isEcho(record));
const isComplaint: Sign = (record) =>
  !isEcho(record) &&
  (record.level ? isError(record) : COMPLAINT.test(record.message) && !QUOTATION.test(record.message));
const isOnStderr: Sign = (record) => !record.level && record.stream === "stderr" && !isEcho(record);
const isFailingEcho: Sign = (record) => isError(record) || /\bError \d/.test(record.message);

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

  const said = records.filter(({ message }) => message.trim());
  // What came before its last ordinary record, the program has lived through.
  const closing = said.slice(said.findLastIndex(({ level }) => level && !isAtLeast(level, "warn")) + 1);
  const weakSigns = reason === "exited" ? [isOnStderr, isFailingEcho] : [];
  const cause =
    closing.findLast(isCrash) ??
    [isComplaint, ...weakSigns].map((isSign) => said.findLast(isSign)).find(Boolean);
  if (!cause) return undefined;
  const [firstLine = ""] = cause.message.trim().split("\n", 1);
  const { summary = clipped(firstLine, MAX_LENGTH), process_id, offset } = cause;
  return { message: summary, process_id, offset };
}
