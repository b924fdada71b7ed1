import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { syncNow, syncSoon } from "./disk-sync";
import {
  encodeMark,
  INDEX_HEADER,
  type Mark,
  removeSegment,
  segmentPath,
  type StreamName,
  type TerminalSize,
} from "./format";

const MAX_SEGMENT_BYTES = 8 * 1024 * 1024;
const MIN_SEGMENT_BYTES = 4096;
// Whole segments are dropped, so this many of them keep a log within an eighth of its limit.
const SEGMENTS_PER_LIMIT = 8;
// A reader loads a segment's whole index.
const MAX_MARKS_PER_SEGMENT = 16_384;
// Each millisecond with output gets a mark, so that logs can be merged in order. Past a burst of them, steady
// output gets one an interval, which keeps the index small.
const MARK_BURST = 100;
const MARK_INTERVAL_MS = 100;

interface Segment {
  start: number;
  /** Output and index together. */
  diskBytes: number;
}

interface OpenFile {
  path: string;
  fd: number;
}

interface OpenSegment {
  segment: Segment;
  log: OpenFile;
  index: OpenFile;
  marks: number;
  lastMark?: Mark;
}

/**
 * Appends a run's output. Writes are synchronous, so a byte that was read from the process is in the
 * file before anything else can happen.
 */
export class LogWriter {
  /** The offset of the next byte. */
  end = 0;
  #keptFrom = Infinity;
  readonly #segments: Segment[] = [];
  readonly #segmentBytes: number;
  #diskBytes = 0;
  #open?: OpenSegment;
  #failing = false;
  #timeMarks = { left: MARK_BURST, countedAt: performance.now() };

  constructor(
    private readonly directory: string,
    private readonly limitBytes: number,
    /** The size that later bytes are marked with. */
    public size: TerminalSize,
    /** Called with the error when writes start to fail, and with none when they work again. */
    private readonly onTrouble: (error?: Error) => void,
  ) {
    const share = Math.floor(limitBytes / SEGMENTS_PER_LIMIT);
    this.#segmentBytes = Math.max(MIN_SEGMENT_BYTES, Math.min(MAX_SEGMENT_BYTES, share));
  }

  /** Never throws. Bytes that cannot be written still take up their offsets, so readers see a gap. */
  append(stream: StreamName, bytes: Buffer): void {
    const end = this.end + bytes.length;
    let failure: Error | undefined;
    try {
      while (this.end < end) this.#appendToSegment(stream, bytes.subarray(this.end - end));
      this.#dropOldest();
    } catch (error) {
      failure = error as Error;
      this.#abandonSegment();
      this.end = end;
    }
    this.#noteTrouble(failure);
  }

  /** Keeps the bytes from `offset` on, even past the limit. With Infinity, only the limit counts. */
  keepFrom(offset: number): void {
    this.#keptFrom = offset;
    this.#dropOldest();
  }

  /** Whether it is over its limit, because of what it has to keep. */
  get isFull(): boolean {
    return this.#isOverLimit() && !this.#canDropOldest();
  }

  close(): void {
    this.#closeSegment();
    void syncNow(this.directory);
  }

  readonly #noteTrouble = (failure?: Error): void => {
    if (this.#failing === (failure !== undefined)) return;
    this.#failing = !this.#failing;
    this.onTrouble(failure);
  };

  #closeSegment(): void {
    const open = this.#open;
    this.#open = undefined;
    if (!open) return;
    closeSync(open.log.fd);
    closeSync(open.index.fd);
  }

  #appendToSegment(stream: StreamName, bytes: Buffer): void {
    const open = this.#segmentWithRoom();
    const mark = { offset: this.end, time: Date.now(), stream, ...this.size };
    // The mark goes first: after a crash a mark without bytes is harmless, and bytes without one are not.
    if (
      !open.lastMark ||
      differs(mark, open.lastMark) ||
      (mark.time !== open.lastMark.time && this.#takeTimeMark())
    ) {
      this.#write(open, open.index, encodeMark(mark));
      open.lastMark = mark;
      open.marks += 1;
    }
    const part = bytes.subarray(0, this.#segmentBytes - (this.end - open.segment.start));
    this.#write(open, open.log, part);
    this.end += part.length;
  }

  #takeTimeMark(): boolean {
    const now = performance.now();
    const earned = (now - this.#timeMarks.countedAt) / MARK_INTERVAL_MS;
    const left = Math.min(MARK_BURST, this.#timeMarks.left + earned);
    if (left < 1) return false;
    this.#timeMarks = { left: left - 1, countedAt: now };
    return true;
  }

  #segmentWithRoom(): OpenSegment {
    const open = this.#open;
    const hasRoom =
      open && this.end - open.segment.start < this.#segmentBytes && open.marks < MAX_MARKS_PER_SEGMENT;
    // Writes to a file that someone has deleted or moved would succeed, and nobody could read them.
    if (hasRoom && existsSync(open.log.path)) return open;
    if (hasRoom) this.#noteTrouble(new Error("Its output folder was deleted or moved while it ran."));

    this.#closeSegment();
    if (mkdirSync(this.directory, { recursive: true, mode: 0o700 })) syncSoon(dirname(this.directory));
    const segment = { start: this.end, diskBytes: 0 };
    this.#segments.push(segment);
    const index = this.#create(segment, "idx");
    try {
      writeFileSync(index.fd, INDEX_HEADER);
      this.#open = { segment, log: this.#create(segment, "log"), index, marks: 0 };
      syncSoon(this.directory);
      return this.#open;
    } catch (error) {
      closeSync(index.fd);
      throw error;
    }
  }

  #create({ start }: Segment, extension: "log" | "idx"): OpenFile {
    const path = segmentPath(this.directory, start, extension);
    return { path, fd: openSync(path, "a", 0o600) };
  }

  #write({ segment }: OpenSegment, { path, fd }: OpenFile, bytes: Buffer): void {
    writeFileSync(fd, bytes);
    syncSoon(path, this.#noteTrouble);
    segment.diskBytes += bytes.length;
    this.#diskBytes += bytes.length;
  }

  #isOverLimit(): boolean {
    return this.#diskBytes > this.limitBytes && this.#segments.length > 1;
  }

  #canDropOldest(): boolean {
    return (this.#segments[1]?.start ?? 0) <= this.#keptFrom;
  }

  #dropOldest(): void {
    while (this.#isOverLimit() && this.#canDropOldest()) this.#drop(this.#segments.shift());
  }

  /** After a failed write the next bytes need a new segment, and a full disk must not collect empty ones. */
  #abandonSegment(): void {
    try {
      this.#closeSegment();
      if (this.#segments.at(-1)?.start === this.end) this.#drop(this.#segments.pop());
    } catch {
      // The failure that led here has been reported, and the process must keep running.
    }
  }

  #drop(segment: Segment | undefined): void {
    if (!segment) return;
    this.#diskBytes -= segment.diskBytes;
    removeSegment(this.directory, segment.start);
  }
}

function differs(mark: Mark, previous: Mark): boolean {
  return mark.stream !== previous.stream || mark.cols !== previous.cols || mark.rows !== previous.rows;
}
