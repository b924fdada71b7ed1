import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import { realAsFarAsItExists } from "../../../system/paths";
import { namesOf } from "../transcript";
import { areSame, type FileState, isFileOrLink, isLink, readState } from "./file-state";
import { paced } from "./paced";
import { isOlder } from "./snapshot";
import { type ChangeStore, hashOf } from "./store";
import { foldersAbove, type RawPath, shownPath, Tree } from "./tree";
import { DOUBTS, lossOf, type RecordedChange, type TurnRecord } from "./turn-record";

const named = (changes: RecordedChange[]): string => namesOf(changes.map(({ path }) => shownPath(path)));

/** There is no copy of a file that was too large or could not be read. */
export const canRevert = ({ before }: RecordedChange): boolean => !before || before.hash !== undefined;

/**
 * Puts files back as they were before a turn, and marks each as reverted. All are checked before any is touched. A
 * `conflict` is a question that `force` answers. What `force` cannot get past is `invalid_input`.
 */
export async function revert(
  turn: TurnRecord,
  changes: RecordedChange[],
  store: ChangeStore,
  force: boolean,
): Promise<void> {
  if (realAsFarAsItExists(turn.root) !== turn.root)
    throw new PortholeError(
      "invalid_input",
      `Nothing was reverted, since ${turn.root} has become a symlink.`,
    );
  const tree = new Tree(turn.root);
  const present = new Map<RecordedChange, FileState | undefined>();
  await paced(changes, (change) => present.set(change, stateIn(tree, change.path)));
  const due = changes.filter((change) => !areSame(present.get(change), change.before));
  const deletions = due.filter(({ before }) => !before);
  const deleted = new Set(deletions.map(({ path }) => path));
  await paced(due, ({ path, before }) => {
    if (!before?.hash) return;
    requireRoom(tree, path, deleted);
    store.bytesOf(before.hash);
  });
  if (!force && due.length > 0) {
    const edited = due.filter((change) => !areSame(present.get(change), change.after));
    requireNoLoss(turn, due, edited);
  }

  await paced([...deletions, ...due.filter(({ before }) => before)], (change) => {
    const { path, before } = change;
    try {
      // A large revert takes a while, and its own deletions change the folders.
      const now = new Tree(turn.root);
      if (!areSame(stateIn(now, path), present.get(change))) throw new Error("It was edited just now.");
      if (before?.hash) restore(now, path, before, store.bytesOf(before.hash));
      else remove(now, path, turn.startTime);
    } catch (error) {
      throw new PortholeError("unavailable", `Reverting stopped at ${shownPath(path)}: ${messageOf(error)}`);
    }
    change.isReverted = true;
  });
  for (const change of changes) change.isReverted = true;
}

function stateIn(tree: Tree, path: RawPath): FileState | undefined {
  const stats = tree.stat(path);
  return stats && isFileOrLink(stats) ? readState(tree, path, stats, hashOf) : undefined;
}

function requireNoLoss(turn: TurnRecord, due: RecordedChange[], edited: RecordedChange[]): void {
  const [doubt, loss] = [turn.doubt, lossOf(turn)];
  const movedIn = due.filter(({ wasMovedIn }) => wasMovedIn);
  // As after `gzip` on a large file, or a move and then an edit.
  const remains = loss ? due.filter(({ before, wasMovedIn }) => !before && !wasMovedIn) : [];
  const reasons = [
    edited.length > 0 && `Later edits would be lost in ${named(edited)}.`,
    movedIn.length > 0 &&
      `The turn moved ${named(movedIn)} here, and reverting would delete and not move back.`,
    remains.length > 0 && `${loss} What is left of that may be in ${named(remains)}, which would be deleted.`,
    doubt && `${DOUBTS[doubt]} Look at ${named(due)} first.`,
  ].filter(Boolean);
  if (reasons.length > 0)
    throw new PortholeError(
      "conflict",
      `Nothing was reverted. ${reasons.join(" ")} Use force to revert anyway.`,
    );
}

/** A revert never writes through a link, and never deletes what is no part of it. */
function requireRoom(tree: Tree, path: RawPath, deleted: Set<RawPath>): void {
  const above = tree.obstacleAbove(path);
  const inTheWay = above === undefined ? filesBelow(tree, path) : [above];
  const obstacle = inTheWay.find((other) => !deleted.has(other));
  if (obstacle === undefined) return;
  throw new PortholeError(
    "invalid_input",
    `Nothing was reverted, since ${shownPath(obstacle)} is in the way of ${shownPath(path)}. Move it first.`,
  );
}

function filesBelow(tree: Tree, path: RawPath): RawPath[] {
  const folders = tree.stat(path)?.isDirectory() ? [path] : [];
  const files: RawPath[] = [];
  for (const folder of folders) {
    for (const name of readdirSync(tree.locate(folder), "latin1")) {
      const inner = join(folder, name);
      (tree.stat(inner)?.isDirectory() ? folders : files).push(inner);
    }
  }
  return files;
}

/** Folders that the turn made go with their last file. */
function remove(tree: Tree, path: RawPath, startTime: number): void {
  unlinkSync(tree.locate(path));
  for (const folder of foldersAbove(path).toReversed()) {
    const stats = tree.stat(folder);
    if (!stats || isOlder(stats, startTime)) return;
    if (readdirSync(tree.locate(folder)).length > 0) return;
    rmdirSync(tree.locate(folder));
  }
}

/** The file has all of its present bytes or all of its old ones, whenever this stops. */
function restore(tree: Tree, path: RawPath, state: FileState, bytes: Buffer): void {
  requireRoom(tree, path, new Set());
  const [target, draft] = [tree.locate(path), tree.locate(join(dirname(path), `.porthole-${newId()}`))];
  for (const [depth, folder] of foldersAbove(path).entries()) {
    const isMade = mkdirSync(tree.locate(folder), { recursive: true }) !== undefined;
    // Its owner must be able to put the files back.
    if (isMade) chmodSync(tree.locate(folder), (state.folderModes?.[depth] ?? 0) | 0o700);
  }
  try {
    if (isLink(state)) symlinkSync(bytes, draft);
    else writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 });
    if (!isLink(state)) chmodSync(draft, state.mode & 0o777);
    if (tree.stat(path)?.isDirectory()) rmSync(target, { recursive: true });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
