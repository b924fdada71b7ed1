import { clipped } from "../../../../shared/clipped";
import { valueText } from "../../../../shared/log-records";
import { pattern } from "../formats/format";
import { levelOf } from "../formats/levels";
import { EXCEPTION } from "../formats/lines";
import { type Fields, parseJson, parsePairs, skimFor, unquoted, valueAt } from "./fields";
import { type Grammar, matchAt } from "./grammar";
import type { Span } from "./splitter";

/** Of each part of a summary. */
const MAX_PART_LENGTH = 160;

/** As pino-pretty and .NET print it below a record's first line. */
const INDENTED_EXCEPTION = pattern`\n {1,20}(${EXCEPTION}: [^\n]*)`;

export interface Content {
  /** With the lines that belong to it, such as a trace. */
  message: string;
  /** All of them, with those that hold the level and the message. */
  fields: Fields;
  /** The keys of those two. */
  spentKeys: string[];
  /** It has only fields, so its line stands in for a message. */
  isBare?: boolean;
  /** Its JSON is broken or too long, so its fields are missing. */
  isTorn?: boolean;
}

export function contentOf(span: Span, { keys }: Grammar): Content {
  const whole = span.text.slice(span.start, span.end).trimEnd();
  const [line = ""] = whole.split("\n", 1);
  const own = span.syntax === "json" ? parseJson(line) : span.syntax === "trace" ? {} : parsePairs(line);

  if (span.syntax === "plain" || span.syntax === "trace") {
    const { level: _level, ...groups } = span.lead?.groups ?? {};
    const named = Object.fromEntries(Object.entries(groups).filter(([, value]) => value));
    const fields = { ...span.prefix, ...named, ...own };
    return { message: whole.slice(span.lead?.[0].length), fields, spentKeys: [] };
  }

  const fields = { ...span.prefix, ...(own ?? skimmed(line, keys.message)) };
  const messageKey = keys.message.find((key) => typeof valueAt(fields, key) === "string");
  const levelKey = keys.level.find((key) => span.level && levelOf(valueAt(fields, key)) === span.level);
  const message = messageKey === undefined ? line : valueText(valueAt(fields, messageKey));
  return {
    message: message + whole.slice(line.length),
    fields,
    isTorn: !own,
    isBare: own && messageKey === undefined,
    spentKeys: [messageKey, levelKey].filter((key) => key !== undefined),
  };
}

/** What can be saved of a line of JSON that is broken or too long. */
function skimmed(line: string, wanted: string[]): Fields {
  return Object.fromEntries(
    wanted.flatMap((key) => {
      const value = matchAt(skimFor(key), line, 0)?.[1];
      return value === undefined ? [] : [[key, unquoted(value)]];
    }),
  );
}

/** What a record is about: its first line, the error that it carries, and that error's cause. */
export function gistOf(span: Span, { message, fields, isBare }: Content, grammar: Grammar): string[] {
  const [firstLine = ""] = message.trimStart().split("\n", 1);
  const carried = grammar.keys.error
    .map((key) => valueAt(fields, key))
    .find((one) => typeof one === "string");
  const told = errorIn(carried ?? INDENTED_EXCEPTION.exec(message)?.[1] ?? "", grammar);
  const [error, cause] = [span.trace?.error ?? told.error, span.trace?.cause ?? told.cause];
  // A line with no message would hide its error behind its time and its pid.
  const isHeadless = error && (span.syntax === "trace" || isBare);

  const parts: string[] = [];
  for (const part of [isHeadless ? "" : firstLine, error, cause].map((text) => text?.trim() ?? "")) {
    if (parts.some((earlier) => earlier.includes(part)) || part === "") continue;
    // A logger that is given only an error takes the message from it.
    if (parts.length === 1 && part.endsWith(parts.join(""))) parts.pop();
    parts.push(part);
  }
  return parts;
}

export function summaryOf(gist: string[]): string {
  return gist.map((part) => clipped(part, MAX_PART_LENGTH)).join(": ");
}

function errorIn(text: string, { traceAt }: Grammar): { error?: string; cause?: string } {
  const groups = text.includes("\n") ? traceAt(`${text}\n`, 0)?.match.groups : undefined;
  return groups?.error ? groups : { error: text.split("\n", 1)[0] };
}
