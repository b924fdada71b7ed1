/**
 * The on-disk format of a run's output. docs/storage.md describes it for readers of the files.
 *
 * A log is a directory of segments. A segment is a `.log` file of raw bytes and an `.idx` file of
 * marks, both named after the offset of the segment's first byte. Offsets are absolute and never reused.
 */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

export const STREAMS = ["stdout", "stderr"] as const;
export type StreamName = (typeof STREAMS)[number];

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** Describes the bytes from `offset` up to the next mark. */
export interface Mark extends TerminalSize {
  offset: number;
  time: number;
  stream: StreamName;
}

/** The last two characters are the format's version. */
export const INDEX_HEADER = Buffer.from("PHOLE 01");
export const MARK_BYTES = 17;
const STAT_BLOCK_BYTES = 512;

export function encodeMark(mark: Mark): Buffer {
  const bytes = Buffer.allocUnsafe(MARK_BYTES);
  bytes.writeUIntLE(mark.offset, 0, 6);
  bytes.writeUIntLE(mark.time, 6, 6);
  bytes.writeUInt16LE(mark.cols, 12);
  bytes.writeUInt16LE(mark.rows, 14);
  bytes.writeUInt8(STREAMS.indexOf(mark.stream), 16);
  return bytes;
}

/** A torn last mark is not counted. */
export function countMarks(index: Buffer): number {
  return Math.max(0, Math.floor((index.length - INDEX_HEADER.length) / MARK_BYTES));
}

export function decodeMark(index: Buffer, position: number): Mark {
  const at = INDEX_HEADER.length + position * MARK_BYTES;
  return {
    offset: index.readUIntLE(at, 6),
    time: index.readUIntLE(at + 6, 6),
    cols: index.readUInt16LE(at + 12),
    rows: index.readUInt16LE(at + 14),
    stream: STREAMS[index.readUInt8(at + 16)] ?? "stdout",
  };
}

export function segmentPath(directory: string, start: number, extension: "log" | "idx"): string {
  return join(directory, `${String(start).padStart(16, "0")}.${extension}`);
}

/** The start offsets of a log's segments, oldest first. */
export function listSegments(directory: string): number[] {
  return filesIn(directory)
    .filter((name) => /^\d{16}\.log$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .toSorted((a, b) => a - b);
}

export function removeSegment(directory: string, start: number): void {
  // The bytes go first, so that no reader finds them without their marks.
  rmSync(segmentPath(directory, start, "log"), { force: true });
  rmSync(segmentPath(directory, start, "idx"), { force: true });
}

/** Retention may remove a file at any moment, and a run that printed nothing has none. */
export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR" || code === "EACCES") return undefined;
    throw error;
  }
}

/** The room that a log takes on the disk: whole blocks, with those of its indexes and its folder. */
export function diskBytesOf(directory: string): number {
  if (!existsSync(directory)) return 0;
  return [".", ...filesIn(directory)].reduce((sum, name) => {
    const { size = 0, blocks = 0 } = unlessMissing(() => statSync(join(directory, name))) ?? {};
    // Some file systems count a file's blocks only once it is written out.
    return sum + Math.max(size, blocks * STAT_BLOCK_BYTES);
  }, 0);
}

function filesIn(directory: string): string[] {
  // Many runs print nothing, and an exception costs ten times as much as this look.
  if (!existsSync(directory)) return [];
  return unlessMissing(() => readdirSync(directory)) ?? [];
}
