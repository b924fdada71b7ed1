/** Finds where each record starts, and its level. All else is left to `content.ts`, since a scan needs it of few records. */
import { isAtLeast, type Level } from "../../../../shared/log-records";
import { NEWLINE } from "../../../output/boundaries";
import type { TraceFormat } from "../formats/format";
import { levelOf } from "../formats/levels";
import { LOGFMT, pairSkimFor, parseJson, parsePairs, skimFor, unquoted, valueAt } from "./fields";
import { type Grammar, matchAt } from "./grammar";
import { plainTextOf } from "./plain-text";

export interface Span {
  /** Where it starts in the bytes. */
  position: number;
  /** It is the part of this text from `start` to `end`. */
  text: string;
  start: number;
  end: number;
  /** How its first line is written. */
  syntax: "json" | "logfmt" | "plain" | "trace";
  level?: Level;
  /** What a line format matched before the message. */
  lead?: RegExpExecArray;
  prefix?: Record<string, string>;
  /** Present once it has a trace. */
  trace?: { error?: string; cause?: string };
  indents?: boolean;
}

type Opening = Pick<Span, "syntax" | "level" | "lead" | "indents">;

const JSON_START = /\{ *"/y;
const BLANK = /[ \t]*\n/y;
const INDENTED = /[ \t]/y;

/** The records of one stream's bytes, which they cover with no gap. A blank line is a part of the record before it. */
export function* split(bytes: Buffer, grammar: Grammar): Generator<Span> {
  if (bytes.length === 0) return;
  const { text, prefixes } = plainTextOf(bytes, grammar.prefixes);
  const open = openerFor(text, grammar);
  const startsWith = (pattern: RegExp, at: number): boolean => ((pattern.lastIndex = at), pattern.test(text));
  let current: Span | undefined;

  for (let start = 0, position = 0, line = 0; start < text.length;) {
    const isJson = startsWith(JSON_START, start);
    const isBlank = !isJson && startsWith(BLANK, start);
    const trace = isJson || isBlank ? undefined : grammar.traceAt(text, start);
    const end = trace ? start + trace.match[0].length : text.indexOf("\n", start) + 1;
    const prefix = prefixes.get(line);

    const goesOn = trace
      ? current && joins(trace.format, current)
      : isBlank || (current?.indents && startsWith(INDENTED, start));
    if (!current || !goesOn) {
      if (current) yield current;
      const { syntax, level, lead, indents }: Opening = trace
        ? { syntax: "trace" }
        : open(start, end, isJson);
      current = { position, text, start, end, syntax, level, lead, prefix, trace: undefined, indents };
    }
    current.end = end;
    if (trace) {
      current.level ??= "error";
      current.trace ??= { ...trace.match.groups };
    }
    for (; start < end; line += 1) {
      start = trace ? text.indexOf("\n", start) + 1 : end;
      position = bytes.indexOf(NEWLINE, position) + 1;
    }
  }
  if (current) yield current;
}

function joins({ joins: rule }: TraceFormat, record: Span): boolean {
  if (rule === "any") return true;
  // A second trace is a second failure.
  if (!rule || record.trace) return false;
  // A structured logger keeps its own traces in a field, so this one has to do with it only after an error.
  if (record.syntax !== "plain") return isAtLeast(record.level, "error");
  return record.level !== undefined && rule.includes(record.level);
}

/** Gives what the first line of a record says of it. */
function openerFor(
  text: string,
  { keys, lineAt }: Grammar,
): (start: number, end: number, isJson: boolean) => Opening {
  const [usualKey = ""] = keys.level;
  const [skim, pairSkim] = [skimFor(usualKey), pairSkimFor(usualKey)];
  // If a program logs a field of its own named `level`, the first is still the logger's.
  const levelIn = (start: number, end: number, quick: RegExp, parse: typeof parseJson): Level | undefined => {
    const skimmed = levelOf(unquoted(matchAt(quick, text, start)?.[1] ?? ""));
    if (skimmed) return skimmed;
    const fields = parse(text.slice(start, end));
    return keys.level.map((key) => levelOf(valueAt(fields, key))).find(Boolean);
  };

  return (start, end, isJson) => {
    if (isJson) return { syntax: "json", level: levelIn(start, end, skim, parseJson) };
    if (matchAt(LOGFMT, text, start))
      return { syntax: "logfmt", level: levelIn(start, end, pairSkim, parsePairs) };
    const fit = lineAt(text, start);
    if (!fit) return { syntax: "plain" };
    const word = fit.match.groups?.level ?? "";
    const level = fit.format.levels?.[word] ?? levelOf(word);
    return { syntax: "plain", level, lead: fit.match, indents: fit.format.indents };
  };
}
