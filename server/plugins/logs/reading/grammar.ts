import type { LineFormat, LogFormat, PrefixFormat, TraceFormat } from "../formats/format";

/** Gives the first format that fits a text at a position. */
type Fitter<Format> = (
  text: string,
  position: number,
) => { format: Format; match: RegExpExecArray } | undefined;

/** The contributed formats, ready for use. */
export interface Grammar {
  keys: Record<"level" | "message" | "error", string[]>;
  lineAt: Fitter<LineFormat>;
  traceAt: Fitter<TraceFormat>;
  /** Their patterns match at the start of any line. */
  prefixes: PrefixFormat[];
}

export function grammarOf(formats: LogFormat[]): Grammar {
  const loggers = formats.filter((format) => format.kind === "keys");
  const keysFor = (purpose: keyof Grammar["keys"]): string[] => [
    ...new Set(loggers.flatMap((logger) => logger[purpose] ?? [])),
  ];
  return {
    keys: { level: keysFor("level"), message: keysFor("message"), error: keysFor("error") },
    lineAt: fitterOf(formats.filter((format) => format.kind === "line")),
    traceAt: fitterOf(formats.filter((format) => format.kind === "trace")),
    prefixes: formats
      .filter((format) => format.kind === "prefix")
      .map((format) => ({ ...format, pattern: new RegExp(`^(?:${format.pattern.source})`, "m") })),
  };
}

/** For a sticky pattern. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** The same without the cost of a match's groups. */
export function testAt(pattern: RegExp, text: string, position: number): boolean {
  pattern.lastIndex = position;
  return pattern.test(text);
}

function fitterOf<Format extends { pattern: RegExp }>(formats: Format[]): Fitter<Format> {
  const patterns = formats.map(({ pattern }) => new RegExp(pattern, "y"));
  // Trying each in turn would cost a line forty calls. One pattern for all tells in one call which fits.
  const unnamed = formats.map(({ pattern }) => `(${pattern.source.replaceAll(/\(\?<\w+>/g, "(?:")})`);
  const any = new RegExp(unnamed.join("|"), "y");
  return (text, position) => {
    const groups = matchAt(any, text, position);
    const index = groups ? groups.indexOf(groups[0], 1) - 1 : -1;
    const [format, pattern] = [formats[index], patterns[index]];
    const match = pattern && matchAt(pattern, text, position);
    return format && match ? { format, match } : undefined;
  };
}
