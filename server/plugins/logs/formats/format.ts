import type { Level } from "../../../../shared/log-records";
import type { ExtensionPoint } from "../../../kernel/extensions";

/** The keys that a logger uses in JSON or logfmt. Each is a dotted path. */
export interface KeysFormat {
  kind: "keys";
  name: string;
  level?: string[];
  message?: string[];
  /** These say what went wrong. Of a stack trace, only the line that names the error is taken. */
  error?: string[];
}

/** A plain line with a level. */
export interface LineFormat {
  kind: "line";
  name: string;
  /** Matches from the start of the line to the start of its message. Named groups other than `level` become fields. */
  pattern: RegExp;
  /** What the group `level` means, where that is not a usual word. The key "" is for a line without one. */
  levels?: Record<string, Level>;
  /** Indented lines that follow are part of the record. */
  indents?: boolean;
}

/** A stack trace, or a part of one. A trace that belongs to no record is an error by itself. */
export interface TraceFormat {
  kind: "trace";
  name: string;
  /** Matches whole lines, each with its line break. The groups `error` and `cause` are what it comes down to. */
  pattern: RegExp;
  /** It belongs to the record before it: to any, or to one of these levels. Otherwise it begins one. */
  joins?: "any" | readonly Level[];
}

/** What a program that merges the output of others puts before each of their lines. */
export interface PrefixFormat {
  kind: "prefix";
  name: string;
  /** Named groups become fields. */
  pattern: RegExp;
  /** Text that every line with such a prefix has. Output without it is spared the pattern. */
  sign: string;
}

/**
 * A format is plain data, so that it can be sent to the thread that reads. Of each kind, the first that fits is used.
 * A pattern has no flags, and every group of it that captures has a name.
 */
export type LogFormat = KeysFormat | LineFormat | TraceFormat | PrefixFormat;

export const logFormatsPoint: ExtensionPoint<LogFormat> = {
  id: "porthole.log-formats",
  description: "Ways in which programs write log records and stack traces.",
  nameOf: (format) => format.name,
};

/** A pattern in the manner of a template string, whose parts may be other patterns. */
export function pattern(strings: TemplateStringsArray, ...parts: (RegExp | string)[]): RegExp {
  const sources = parts.map((part) => (typeof part === "string" ? part : `(?:${part.source})`));
  return new RegExp(String.raw(strings, ...sources));
}
