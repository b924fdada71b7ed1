import { cleanCut, NEWLINE } from "../../output/boundaries";
import { type StreamName, STREAMS } from "../../output/format";
import { HISTORY_PAGE_BYTES } from "../../output/history";
import { bytesOf, LogReader } from "../../output/log-reader";
import { LEAVES_LINE } from "../../output/text";
import { Block } from "./block";
import type { LineMatch, Matcher } from "./matcher";
import { narrow } from "./narrow";
import { PIECE_BYTES, type Range } from "./pieces";

// A line longer than a block is searched in parts that overlap by more than any literal's length.
const OVERLAP_BYTES = 8 * 1024;
/** A match that is further into its line than this may be missing from a page that starts with the line. */
const MAX_BYTES_TO_MATCH = 8 * 1024;

export interface Hit {
  /** Where its line starts. Hits are in this order, and a search goes on from here. */
  start: number;
  offset: number;
  stream: StreamName;
  line: string;
  time: number;
  shown_by?: Range;
}

export interface ScanRequest {
  directory: string;
  from: number;
  limit: number;
}

/** The first matching lines of one log. Each stream is read by itself, since one can cut into the other's line. */
export function scanLog(
  { directory, from, limit }: ScanRequest,
  matcher: Matcher,
  onProgress: () => void,
): Hit[] {
  const log = new LogReader(directory, { end: 0, closed: true });
  let hits: Hit[] = [];
  for (const stream of STREAMS) {
    const to = hits.length === limit ? hits.at(-1)?.start : undefined;
    let found = 0;
    for (const hit of scanStream(log, stream, from, matcher, onProgress)) {
      if (hit.start > (to ?? Infinity)) break;
      hits.push(hit);
      if ((found += 1) === limit) break;
    }
    hits = hits.toSorted((a, b) => a.start - b.start).slice(0, limit);
  }
  return hits;
}

function* scanStream(
  log: LogReader,
  stream: StreamName,
  cursor: number,
  matcher: Matcher,
  onProgress: () => void,
): Generator<Hit> {
  // What follows a cursor may draw over what came before it, or end a line that an earlier page has covered.
  const before = log.readLast({ to: cursor, streams: [stream], maxBytes: 2 * PIECE_BYTES });
  let block = new Block(log, stream, before[0]?.offset ?? cursor);
  let from = bytesOf(before).lastIndexOf(NEWLINE) + 1;
  /** The start of the line that the block begins in the middle of. */
  let longLine: number | undefined;
  let lastStart = cursor - 1;

  for (;;) {
    const { bytes, isLast } = block;
    const wholeLines = bytes.lastIndexOf(NEWLINE) + 1;
    const endsInLine = !isLast && wholeLines <= from;
    const end = isLast || endsInLine ? bytes.length : wholeLines;
    const searched = bytes.subarray(0, endsInLine ? cleanCut(bytes, end) : end);
    for (const match of matcher.matches(searched, from, block.breaksBefore(searched.length))) {
      const start = (match.position === from ? longLine : undefined) ?? block.offsetAt(match.position);
      if (start <= lastStart) continue;
      lastStart = start;
      const time = log.read({ from: start, maxBytes: 1 })[0]?.time ?? 0;
      yield { start, stream, time, line: match.line, ...placeOf(match, block, log) };
      onProgress();
    }
    onProgress();
    if (isLast) return;

    longLine = endsInLine ? (longLine ?? block.offsetAt(from)) : undefined;
    const next = endsInLine ? cleanCut(bytes, end - OVERLAP_BYTES) : end;
    const above = cleanCut(bytes, Math.max(0, next - PIECE_BYTES));
    from = next - above;
    block = new Block(log, stream, block.offsetAt(above));
  }
}

/** Where to read to see a match. */
function placeOf(match: LineMatch, block: Block, log: LogReader): Pick<Hit, "offset" | "shown_by"> {
  const source = block.inLog(match.source);
  const range = narrow(block.bytes, match) ?? match.drawnFrom;
  if (!range) return { offset: source.from, ...(mayBeDrawnOver(log, source) && { shown_by: source }) };
  const shown_by = block.inLog(range);
  return { offset: shown_by.from - source.from > MAX_BYTES_TO_MATCH ? shown_by.from : source.from, shown_by };
}

function mayBeDrawnOver(log: LogReader, line: Range): boolean {
  const page = bytesOf(log.read({ from: line.to, maxBytes: HISTORY_PAGE_BYTES }));
  return LEAVES_LINE.test(page.toString("latin1"));
}
