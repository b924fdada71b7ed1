/** Where output can be cut without breaking a character, an escape sequence or a line. */

import { MAX_SEQUENCE_LENGTH, unfinishedEscape } from "../../shared/escapes";

export const ESCAPE = 0x1b;
export const NEWLINE = 0x0a;
const CARRIAGE_RETURN = 0x0d;

/** How many bytes at the end are the start of a UTF-8 character. */
export function unfinishedCharacter(bytes: Buffer): number {
  for (let length = 1; length <= Math.min(3, bytes.length); length += 1) {
    const byte = bytes.readUInt8(bytes.length - length);
    if (isContinuation(byte)) continue;
    return length < characterLength(byte) ? length : 0;
  }
  return 0;
}

/** How many bytes at the end cannot be turned into text without what follows them. */
export function unfinishedText(bytes: Buffer): number {
  const tail = bytes.subarray(-MAX_SEQUENCE_LENGTH).toString("latin1");
  return unfinishedEscape(tail)?.length ?? unfinishedCharacter(bytes);
}

/** The nearest place at or before `position` that is inside neither a character nor an escape sequence. */
export function cleanCut(bytes: Buffer, position: number): number {
  const before = bytes.subarray(0, position);
  return before.length - (before.at(-1) === NEWLINE ? 0 : unfinishedText(before));
}

/** How many bytes at the end come after the last line break, or undefined if there is none. */
export function unfinishedLine(bytes: Buffer): number | undefined {
  const newline = bytes.lastIndexOf(NEWLINE);
  // A progress bar may fill a page with one line. A cut before a redraw leaves each page one whole state.
  const cut = newline >= 0 ? newline + 1 : bytes.lastIndexOf(CARRIAGE_RETURN);
  return cut > 0 ? bytes.length - cut : undefined;
}

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

function characterLength(leadByte: number): number {
  if (leadByte < 0xc2 || leadByte > 0xf4) return 1;
  if (leadByte < 0xe0) return 2;
  return leadByte < 0xf0 ? 3 : 4;
}
