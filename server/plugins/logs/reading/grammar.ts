import type { KeysFormat, LineFormat, LogFormat, TraceFormat } from "../formats/format";

/** The contributed formats, ready for use. The patterns of lines and traces match only at their `lastIndex`. */
export interface Grammar {
  keys: Record<"level" | "message" | "error", string[]>;
  lines: LineFormat[];
  traces: TraceFormat[];
  /** These match at the start of any line. */
  prefixes: RegExp[];
}

export function grammarOf(formats: LogFormat[]): Grammar {
  const loggers = formats.filter((format): format is KeysFormat => format.kind === "keys");
  const keysFor = (purpose: keyof Grammar["keys"]): string[] => [
    ...new Set(loggers.flatMap((logger) => logger[purpose] ?? [])),
  ];
  const sticky = <Format extends { pattern: RegExp }>(format: Format): Format => ({
    ...format,
    pattern: new RegExp(format.pattern, "y"),
  });
  return {
    keys: { level: keysFor("level"), message: keysFor("message"), error: keysFor("error") },
    lines: formats.filter((format) => format.kind === "line").map(sticky),
    traces: formats.filter((format) => format.kind === "trace").map(sticky),
    prefixes: formats
      .filter((format) => format.kind === "prefix")
      .map(({ pattern }) => new RegExp(`^(?:${pattern.source})`, "m")),
  };
}

export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** The first format that fits the text at a position. */
export function firstFit<Format extends { pattern: RegExp }>(
  formats: Format[],
  text: string,
  position: number,
): { format: Format; match: RegExpExecArray } | undefined {
  for (const format of formats) {
    const match = matchAt(format.pattern, text, position);
    if (match) return { format, match };
  }
  return undefined;
}
