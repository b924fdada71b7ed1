import { isUtf8 } from "node:buffer";
import { OMIT_HEADERS, formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import { MEGABYTE } from "../../../../shared/sizes";
import { linesIn } from "../files";
import type { FileChange, FileState } from "./file-state";
import type { ChangeStore } from "./store";
import { shownPath } from "./tree";

const MAX_TEXT_BYTES = MEGABYTE;
/** Finding the smallest difference takes time that grows with the square of this. */
const MAX_EDITED_LINES = 1500;

export interface LineCounts {
  added: number;
  removed: number;
}

/** Both sides of a change as text, or why they cannot be shown. */
function textsOf(change: FileChange, store: ChangeStore): [string, string] | string {
  const read = (state?: FileState): Buffer | undefined =>
    state ? (state.hash === undefined ? undefined : store.bytesOf(state.hash)) : Buffer.alloc(0);
  const [before, after] = [read(change.before), read(change.after)];
  if (!before || !after) return "The file is too large to compare, or could not be read.";
  if (before.includes(0) || after.includes(0)) return "Binary files differ.";
  if (Math.max(before.length, after.length) > MAX_TEXT_BYTES) return "The file is too large to compare.";
  // Latin-1 has a character for each byte, so that no difference is lost.
  const encoding = isUtf8(before) && isUtf8(after) ? "utf8" : "latin1";
  return [before.toString(encoding), after.toString(encoding)];
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  if (before === after) return [];
  const options = { context: 3, maxEditLength: MAX_EDITED_LINES };
  const patch = before && after && structuredPatch("", "", before, after, undefined, undefined, options);
  if (patch) return patch.hunks;
  const [old, now] = [linesIn(before), linesIn(after)];
  const marked = (sign: string) => (line: string) =>
    line.endsWith("\n") ? sign + line.slice(0, -1) : [sign + line, "\\ No newline at end of file"];
  const lines = [...old.flatMap(marked("-")), ...now.flatMap(marked("+"))];
  return [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: now.length, lines }];
}

/** A unified diff. What is not text gets a sentence in place of its hunks. */
export function diffOf(change: FileChange, store: ChangeStore): string {
  const { before, after } = change;
  const name = (side: string, state?: FileState): string => {
    const path = state ? `${side}/${shownPath(change.path)}` : "/dev/null";
    return /["\\\p{Cc}]/u.test(path) ? JSON.stringify(path) : path;
  };
  const modes =
    before && after && before.mode !== after.mode
      ? `old mode ${before.mode.toString(8)}\nnew mode ${after.mode.toString(8)}\n`
      : "";
  const head = `${modes}--- ${name("a", before)}\n+++ ${name("b", after)}\n`;
  if (before?.hash && before.hash === after?.hash) return head;
  const texts = textsOf(change, store);
  if (typeof texts === "string") return `${head}${texts}\n`;
  const hunks = hunksOf(...texts);
  const names = { oldFileName: "", newFileName: "", oldHeader: undefined, newHeader: undefined };
  return hunks.length > 0 ? head + formatPatch({ ...names, hunks }, OMIT_HEADERS) : head;
}

/** Unless `isExact`, a line that only moved is not counted, which takes time in step with the file's size. */
export function countLines(change: FileChange, store: ChangeStore, isExact: boolean): LineCounts {
  const texts = textsOf(change, store);
  if (typeof texts === "string") return { added: 0, removed: 0 };
  if (isExact) {
    const lines = hunksOf(...texts).flatMap((hunk) => hunk.lines);
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    return { added: count("+"), removed: count("-") };
  }
  const [old, now] = [linesIn(texts[0]), linesIn(texts[1])];
  const gains = new Map<string, number>();
  for (const line of now) gains.set(line, (gains.get(line) ?? 0) + 1);
  for (const line of old) gains.set(line, (gains.get(line) ?? 0) - 1);
  const added = [...gains.values()].reduce((sum, gain) => sum + Math.max(gain, 0), 0);
  return { added, removed: added + old.length - now.length };
}
