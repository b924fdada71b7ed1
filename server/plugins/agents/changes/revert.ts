import {
  chmod,
  mkdir,
  readdir,
  realpath,
  rename,
  rm,
  rmdir,
  symlink,
  unlink,
  writeFile,
} from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import { namesOf } from "../transcript";
import { areSame, type FileState, isFileOrLink, isLink, readState } from "./file-state";
import { isOlder } from "./snapshot";
import { type ChangeStore, hashOf } from "./store";
import { foldersAbove, type RawPath, shownPath, Tree } from "./tree";
import { DOUBTS, type RecordedChange, type TurnRecord } from "./turn-record";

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
  if ((await realpath(turn.root).catch(() => undefined)) !== turn.root)
    throw new PortholeError("invalid_input", `Nothing was reverted, since ${turn.root} has gone or moved.`);
  const tree = new Tree(turn.root);
  const present = new Map<RecordedChange, FileState | undefined>();
  for (const change of changes) {
    const stats = await tree.stat(change.path);
    present.set(
      change,
      stats && isFileOrLink(stats) ? await readState(tree, change.path, stats, hashOf) : undefined,
    );
  }
  const due = changes.filter((change) => !areSame(present.get(change), change.before));
  const deletions = due.filter(({ before }) => !before);
  const deleted = new Set(deletions.map(({ path }) => path));
  for (const { path, before } of due) {
    if (!before?.hash) continue;
    await requireRoom(tree, path, deleted);
    await store.bytesOf(before.hash);
  }
  if (!force && due.length > 0) {
    const edited = due.filter((change) => !areSame(present.get(change), change.after));
    requireNoLoss(turn, due, edited);
  }

  for (const change of [...deletions, ...due.filter(({ before }) => before)]) {
    const { path, before } = change;
    try {
      if (before?.hash) await restore(tree, path, before, await store.bytesOf(before.hash));
      else await remove(tree, path, turn.startTime);
    } catch (error) {
      throw new PortholeError("unavailable", `Reverting stopped at ${shownPath(path)}: ${messageOf(error)}`);
    }
    change.isReverted = true;
  }
  for (const change of changes) change.isReverted = true;
}

function requireNoLoss({ doubt }: TurnRecord, due: RecordedChange[], edited: RecordedChange[]): void {
  const movedIn = due.filter(({ wasMovedIn }) => wasMovedIn);
  const reasons = [
    edited.length > 0 && `Later edits would be lost in ${named(edited)}.`,
    movedIn.length > 0 &&
      `The turn moved ${named(movedIn)} here, and reverting would delete and not move back.`,
    doubt && `${DOUBTS[doubt]} Look at ${named(due)} first.`,
  ].filter(Boolean);
  if (reasons.length > 0)
    throw new PortholeError(
      "conflict",
      `Nothing was reverted. ${reasons.join(" ")} To revert anyway, set force.`,
    );
}

/** A revert never writes through a link, and never deletes what is no part of it. */
async function requireRoom(tree: Tree, path: RawPath, deleted: Set<RawPath>): Promise<void> {
  const above = await tree.obstacleAbove(path);
  const inTheWay = above === undefined ? await filesBelow(tree, path) : [above];
  const obstacle = inTheWay.find((other) => !deleted.has(other));
  if (obstacle === undefined) return;
  throw new PortholeError(
    "invalid_input",
    `Nothing was reverted, since ${shownPath(obstacle)} is in the way of ${shownPath(path)}. Move it first.`,
  );
}

async function filesBelow(tree: Tree, path: RawPath): Promise<RawPath[]> {
  const folders = (await tree.stat(path))?.isDirectory() ? [path] : [];
  const files: RawPath[] = [];
  for (const folder of folders) {
    for (const name of await readdir(tree.locate(folder), "latin1")) {
      const inner = join(folder, name);
      ((await tree.stat(inner))?.isDirectory() ? folders : files).push(inner);
    }
  }
  return files;
}

/** Folders that the turn made go with their last file. */
async function remove(tree: Tree, path: RawPath, startTime: number): Promise<void> {
  await unlink(tree.locate(path));
  for (const folder of foldersAbove(path).toReversed()) {
    const stats = await tree.stat(folder);
    if (!stats || isOlder(stats, startTime)) return;
    await rmdir(tree.locate(folder)).catch(() => {});
  }
}

/** The file has all of its present bytes or all of its old ones, whenever this stops. */
async function restore({ root }: Tree, path: RawPath, state: FileState, bytes: Buffer): Promise<void> {
  // The deletions have changed the folders.
  const tree = new Tree(root);
  await requireRoom(tree, path, new Set());
  const [target, draft] = [tree.locate(path), tree.locate(join(dirname(path), `.porthole-${newId()}`))];
  await mkdir(tree.locate(dirname(path)), { recursive: true });
  try {
    if (isLink(state)) await symlink(bytes, draft);
    else
      await writeFile(draft, bytes, { flag: "wx", mode: 0o600 }).then(() => chmod(draft, state.mode & 0o777));
    if ((await tree.stat(path))?.isDirectory()) await rm(target, { recursive: true });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}
