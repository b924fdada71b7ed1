import { createContext, Script } from "node:vm";
import { clipped } from "../../../shared/clipped";
import { PortholeError } from "../../kernel/errors";
import { NEWLINE } from "../../output/boundaries";
import { decode } from "../../output/decode";
import { STREAMS } from "../../output/format";
import { type Chunk, endOf, type LogReader } from "../../output/log-reader";
import { lastChunks } from "../../output/pages";
import type { OutputMatch } from "./schemas";

const STEP_BYTES = 256 * 1024;
// Each step also sees this much of what came before, for a match that began in an earlier write.
const OVERLAP_BYTES = 8 * 1024;
const MAX_MATCH_MS = 250;
const MAX_LINE_LENGTH = 500;

// A script can be given a time limit, which a bare call to a regular expression cannot.
const TEST = new Script("pattern.exec(text)");
const sandbox = createContext({ pattern: /^/, text: "" });

/** Looks for a pattern in the text of a growing log, a step at a time. */
export class PatternSearch {
  /** How far the search has got. */
  offset: number;
  readonly #pattern: RegExp;

  constructor(
    source: string,
    private readonly start: number,
  ) {
    this.#pattern = new RegExp(source, "m");
    this.offset = start;
  }

  /** The first match in the next stretch of the log. */
  step(log: LogReader): OutputMatch | undefined {
    const from = this.offset;
    const fresh = log.read({ from, maxBytes: STEP_BYTES });
    const last = fresh.at(-1);
    this.offset = last ? endOf(last) : log.end;

    const matches = STREAMS.flatMap((stream) => {
      const ofStream = fresh.filter((chunk) => chunk.stream === stream);
      if (ofStream.length === 0) return [];
      const before = { from: this.start, to: from, streams: [stream], maxBytes: OVERLAP_BYTES };
      return this.#firstIn(log, [...lastChunks(log, before).chunks, ...ofStream]) ?? [];
    });
    return matches.toSorted((a, b) => a.offset - b.offset)[0];
  }

  /** Escape codes and redraws part a text's places from the log's, so this looks for the fewest lines that match. */
  #firstIn(log: LogReader, chunks: Chunk[]): OutputMatch | undefined {
    let found = this.#find(decode(log, chunks, "text"));
    if (!found) return undefined;
    const pieces = chunks.flatMap(splitAfterLines);
    let [tooFew, enough] = [0, pieces.length];
    while (enough - tooFew > 1) {
      const count = (tooFew + enough) >> 1;
      const sooner = this.#find(decode(log, pieces.slice(0, count), "text"));
      if (sooner) [found, enough] = [sooner, count];
      else tooFew = count;
    }
    const endsLine = ({ bytes }: Chunk): boolean => bytes.at(-1) === NEWLINE;
    const first = pieces[pieces.slice(0, enough - 1).findLastIndex(endsLine) + 1];
    return first && { line: lineOf(found), offset: first.offset, stream: first.stream, time: first.time };
  }

  #find(text: string): RegExpExecArray | null {
    try {
      const context = Object.assign(sandbox, { pattern: this.#pattern, text });
      return TEST.runInContext(context, { timeout: MAX_MATCH_MS }) as RegExpExecArray | null;
    } catch {
      throw new PortholeError(
        "invalid_input",
        `The pattern took over ${MAX_MATCH_MS} ms on this output, so the wait ended; the process was not stopped. ` +
          "Simplify it: a nested repeat such as (a+)+, or a leading .*, is the usual cause.",
      );
    }
  }
}

function splitAfterLines(chunk: Chunk): Chunk[] {
  const pieces: Chunk[] = [];
  for (let start = 0; start < chunk.bytes.length;) {
    const end = chunk.bytes.indexOf(NEWLINE, start) + 1 || chunk.bytes.length;
    pieces.push({ ...chunk, offset: chunk.offset + start, bytes: chunk.bytes.subarray(start, end) });
    start = end;
  }
  return pieces;
}

/** Of a long line, the part around the match's end. */
function lineOf({ input: text, index, 0: matched }: RegExpExecArray): string {
  const last = index + Math.max(0, matched.length - 1);
  const lineStart = text.slice(0, last).lastIndexOf("\n") + 1;
  const start = Math.max(lineStart, last - MAX_LINE_LENGTH / 2);
  const [line = ""] = text
    .slice(start)
    .replace(/^[\udc00-\udfff]/, "")
    .split("\n", 1);
  return `${start > lineStart ? "…" : ""}${clipped(line, MAX_LINE_LENGTH)}`;
}
