/** Finds where each record starts, and its level. All else is left to `content.ts`, since a scan needs it of few records. */
import { isAtLeast, type Level } from "../../../../shared/log-records";
import type { TraceFormat } from "../formats/format";
import { levelOf } from "../formats/levels";
import { LOGFMT, pairSkimFor, parseJson, parsePairs, skimFor, unquoted, valueAt } from "./fields";
import { type Grammar, matchAt, testAt } from "./grammar";
import { type Voice, voicesIn } from "./voices";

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
  /** The bytes end before its last line does. */
  isUnfinished?: boolean;
}

type Opening = Pick<Span, "syntax" | "level" | "lead" | "indents">;
/** Gives what the first line of a record says of it. */
type Opener = (text: string, start: number, end: number, isJson: boolean) => Opening;

const JSON_START = /\{ *"/y;
const BLANK = /[ \t]*\n/y;
const INDENTED = /[ \t]/y;

/** The records of one stream's bytes, in order. Each line is in one of them, and a blank line in the one before it. */
export function split(bytes: Buffer, grammar: Grammar): Iterable<Span> {
  const open = openerFor(grammar);
  const [first = [], ...others] = voicesIn(bytes, grammar.prefixes).map((voice) =>
    splitVoice(voice, grammar, open),
  );
  // Given one at a time, most are gone before the garbage collector has to copy them.
  if (others.length === 0) return first;
  return [first, ...others].flatMap((spans) => [...spans]).toSorted((a, b) => a.position - b.position);
}

function* splitVoice(voice: Voice, { traceAt }: Grammar, open: Opener): Generator<Span> {
  const { text, positions, prefix, isUnfinished } = voice;
  let current: Span | undefined;
  for (let start = 0, line = 0; start < text.length;) {
    const isJson = testAt(JSON_START, text, start);
    const isBlank = !isJson && testAt(BLANK, text, start);
    const trace = isJson || isBlank ? undefined : traceAt(text, start);
    const end = trace ? start + trace.match[0].length : text.indexOf("\n", start) + 1;

    const goesOn = trace
      ? current && joins(trace.format, current)
      : isBlank || (current?.indents && testAt(INDENTED, text, start));
    if (!current || !goesOn) {
      if (current) yield current;
      const { syntax, level, lead, indents }: Opening = trace
        ? { syntax: "trace" }
        : open(text, start, end, isJson);
      current = { position: positions[line] ?? 0, text, start, end, syntax, level, lead, prefix, indents };
    }
    current.end = end;
    if (trace) {
      current.level ??= "error";
      current.trace ??= { ...trace.match.groups };
    }
    for (; start < end; line += 1) start = trace ? text.indexOf("\n", start) + 1 : end;
  }
  if (current) yield { ...current, isUnfinished };
}

function joins({ joins: rule }: TraceFormat, record: Span): boolean {
  if (rule === "any") return true;
  // A second trace is a second failure.
  if (!rule || record.trace) return false;
  // A structured logger keeps its own traces in a field, so this one has to do with it only after an error.
  if (record.syntax !== "plain") return isAtLeast(record.level, "error");
  return record.level !== undefined && rule.includes(record.level);
}

function openerFor({ keys, lineAt }: Grammar): Opener {
  const [usualKey = ""] = keys.level;
  const syntaxes = {
    json: { skim: skimFor(usualKey), parse: parseJson },
    logfmt: { skim: pairSkimFor(usualKey), parse: parsePairs },
  };

  return (text, start, end, isJson) => {
    if (isJson || testAt(LOGFMT, text, start)) {
      const syntax = isJson ? "json" : "logfmt";
      const { skim, parse } = syntaxes[syntax];
      // If a program logs a field of its own named `level`, the first is still the logger's.
      const skimmed = levelOf(unquoted(matchAt(skim, text, start)?.[1] ?? ""));
      if (skimmed) return { syntax, level: skimmed };
      const fields = parse(text.slice(start, end));
      return { syntax, level: keys.level.map((key) => levelOf(valueAt(fields, key))).find(Boolean) };
    }
    const fit = lineAt(text, start);
    if (!fit) return { syntax: "plain" };
    const word = fit.match.groups?.level ?? "";
    const level = fit.format.levels?.[word] ?? levelOf(word);
    return { syntax: "plain", level, lead: fit.match, indents: fit.format.indents };
  };
}
