/** The one reader of .env text, from a file or typed into a form. */
import { parse } from "dotenv";
import { fillIn, type Lookup, UnsetVariable } from "./dotenv-references";

const QUOTED_ON_A_LINE = /'[^'\n]*'|"(?:[^"\\\n]|\\[^\n])*"/.source;
// With text after it, the second quote opens a later value, and the lines up to there are not this one's.
const QUOTED_OVER_LINES = /(?:'[^']*'|"(?:[^"\\]|\\[^])*")(?=[ \t]*(?:[#\n]|$))/.source;
/** A line, which goes on for as long as its value's quotes do. */
const ENTRY = new RegExp(
  String.raw`(?:[^=:#\n]*[=:][ \t]*(?<opened>${QUOTED_ON_A_LINE}|${QUOTED_OVER_LINES}|['"]))?(?<rest>[^\n]*)(?:\n|$)`,
  "g",
);
// The library cuts `a#b` short, takes backticks for quotes, and knows few escapes. So it does not get to see these.
const HIDDEN_IN_BARE = /(?<=\S)#|[%`\u2028\u2029]/g;
const HIDDEN_IN_QUOTED = /\\["\\]?|[%\r\u2028\u2029]/g;
// Each line can double a value by naming the one before it twice.
const MAX_VALUE_LENGTH = 120_000;
const MAX_TOTAL_LENGTH = 2 * 1024 * 1024;

export interface DotenvOptions {
  /** What `$NAME` stands for where no earlier line sets it. Without this, nothing is filled in. */
  environment?: Record<string, string | undefined>;
  /** Hears of a value that names an unset variable, which then becomes empty. Without this, it stays as written. */
  onEmptied?: (line: number, name: string) => void;
  /** Names that the text may not set. */
  reserved?: string[];
  /** A reference to `name` that would give `from` gives `to`. */
  redirect?: { name: string; from: string; to: string };
}

export interface Dotenv {
  variables: Record<string, string>;
  /** The entries that were left out. No reason quotes a value. */
  badLines: { line: number; reason: string; isReserved?: true }[];
}

export function parseDotenv(text: string, options: DotenvOptions = {}): Dotenv {
  const { environment, onEmptied, reserved, redirect } = options;
  const values = new Map<string, string>();
  const badLines: Dotenv["badLines"] = [];
  const lookup: Lookup | undefined =
    environment &&
    ((name) => {
      const value = values.get(name) ?? (Object.hasOwn(environment, name) ? environment[name] : undefined);
      return name === redirect?.name && value === redirect.from ? redirect.to : value;
    });
  let room = MAX_TOTAL_LENGTH;

  /** Returns why not, if the entry cannot be taken. */
  const take = ({ line, name, written, quote, flaw }: Entry): string | undefined => {
    if (name === undefined) return "this is not KEY=VALUE";
    if (reserved?.includes(name)) return `${name} is Porthole's to set`;
    if (flaw) return `the value of ${name} ${flaw}`;
    try {
      const emptied = onEmptied && (() => onEmptied(line, name));
      const value = quote === "'" ? written : fillIn(written, { isQuoted: quote === '"', lookup, emptied });
      if (value.length > MAX_VALUE_LENGTH) return `the value of ${name} is too long`;
      if (value.length > room) return `the value of ${name} takes the file's values past 2 MB`;
      values.set(name, value);
      room -= value.length;
      return undefined;
    } catch (error) {
      if (error instanceof UnsetVariable)
        return `the value of ${name} needs ${error.message}, which is not set`;
      if (error instanceof RangeError) return `the value of ${name} is too long`;
      throw error;
    }
  };
  for (const entry of entriesOf(text)) {
    const reason = take(entry);
    const isReserved = entry.name !== undefined && reserved?.includes(entry.name);
    if (reason) badLines.push({ line: entry.line, reason, ...(isReserved && { isReserved }) });
  }
  return { variables: Object.fromEntries(values), badLines };
}

interface Entry {
  line: number;
  name?: string;
  /** Without its quotes and comment. */
  written: string;
  quote?: string;
  flaw?: string;
}

/** The library passes over what it cannot read, and tells no line numbers. So it gets one entry at a time. */
function* entriesOf(text: string): Generator<Entry> {
  let line = 1;
  for (const { 0: entry, groups } of text.replaceAll(/\r\n?/g, "\n").matchAll(ENTRY)) {
    const { opened, rest = "" } = groups ?? {};
    if (!isBlank(entry)) {
      const hidden = entry.trim().replaceAll(opened ? HIDDEN_IN_QUOTED : HIDDEN_IN_BARE, encodeURIComponent);
      const [name, value = ""] = Object.entries(parse(hidden, { fast: true }))[0] ?? [];
      const flaw = opened && flawOfQuotes(opened, rest);
      yield { line, name, written: decodeURIComponent(value), quote: opened?.[0], flaw };
    }
    line += entry.split("\n").length - 1;
  }
}

function flawOfQuotes(opened: string, rest: string): string | undefined {
  if (opened.length === 1) return "has no closing quote";
  return isBlank(rest) ? undefined : "goes on after its closing quote";
}

function isBlank(text: string): boolean {
  return /^\s*(#|$)/.test(text);
}
