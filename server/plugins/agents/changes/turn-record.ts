import type { ChangedFile, ChangeSummary } from "../schemas";
import { namesOf } from "../transcript";
import { countLines, type LineCounts } from "./file-diff";
import type { FileChange } from "./file-state";
import { paced } from "./paced";
import type { ChangeStore } from "./store";
import { type RawPath, shownPath } from "./tree";

const MAX_FILES_COUNTED_EXACTLY = 200;

export interface RecordedChange extends FileChange, LineCounts {
  isReverted?: boolean;
}

/** What one turn changed. It is stored, so fields may only be added. */
export interface TurnRecord {
  version: 1;
  /** The chat's directory, with its links resolved. */
  root: string;
  startTime: number;
  /** Why some of the changes may be someone else's. */
  doubt?: keyof typeof DOUBTS;
  files: RecordedChange[];
  /** Files and folders that it removed, of which there is no copy. */
  lost?: RawPath[];
}

export const DOUBTS = {
  overlapped: "Another chat worked in this directory during the turn, so some changes may be its own.",
  interrupted: "The server stopped during the turn, so some changes may have been made after it.",
  switched:
    "The branch changed during the turn, so some changes may be its own. A revert does not switch back.",
};

export function lossOf({ lost = [] }: TurnRecord): string | undefined {
  if (lost.length === 0) return undefined;
  return `The turn removed ${namesOf(lost.map(shownPath))}, of which there is no copy.`;
}

export async function withCounts(changes: FileChange[], store: ChangeStore): Promise<RecordedChange[]> {
  const counted: RecordedChange[] = [];
  await paced(changes, (change) => {
    counted.push({ ...change, ...countLines(change, store, counted.length < MAX_FILES_COUNTED_EXACTLY) });
  });
  return counted;
}

export function summaryOf({ files }: TurnRecord, turn: number): ChangeSummary {
  return {
    turn,
    files: files.length,
    added_lines: files.reduce((sum, { added }) => sum + added, 0),
    removed_lines: files.reduce((sum, { removed }) => sum + removed, 0),
    reverted_files: files.filter(({ isReverted }) => isReverted).length,
  };
}

export function describeChange(change: RecordedChange): Omit<ChangedFile, "diff"> {
  const { path, before, after, added, removed, isReverted = false } = change;
  return {
    path: shownPath(path),
    change: before ? (after ? "modified" : "deleted") : "added",
    added_lines: added,
    removed_lines: removed,
    reverted: isReverted,
  };
}
