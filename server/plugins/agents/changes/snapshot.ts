import type { Stats } from "node:fs";
import { basename, join, relative } from "node:path";
import { MEGABYTE } from "../../../../shared/sizes";
import { PortholeError } from "../../../kernel/errors";
import { checkoutOf } from "../../../system/checkout";
import { isWithin } from "../../../system/paths";
import { GENERATED_FOLDERS, MAX_FILE_BYTES } from "../files";
import {
  areSame,
  type FileChange,
  type FileState,
  inodeOf,
  isFileOrLink,
  readState,
  stampOf,
} from "./file-state";
import { listFolder } from "./listing";
import { paced } from "./paced";
import type { ChangeStore } from "./store";
import { foldersAbove, type RawPath, rawPath, shownPath, Tree } from "./tree";

const MAX_FILES = 50_000;
const MAX_MEGABYTES = 500;
const MAX_LISTING_SECONDS = 10;
/** Within a tick of a file system's clock, a second write may leave the stamp as it was. */
const CLOCK_TICK_MS = 2000;

/** A directory's files at one moment. */
export interface Snapshot {
  time: number;
  /** Null for a path that is watched, and had no file. */
  files: Map<RawPath, FileState | null>;
  /** What was left out. Absent if the directory was not listed, so that only `files` are known. */
  ignored?: Set<RawPath>;
}

export interface Place {
  root: string;
  store: ChangeStore;
  /** An absolute folder that is left out, if it lies inside the root. */
  hidden: string;
}

/** Copies the directory's files. Those that are as `previous` has them are not read again. */
export async function takeSnapshot(
  place: Place,
  previous?: Snapshot,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const time = Date.now();
  const { found, ignored } = await survey(place, signal);
  return { time, files: await statesOf(place, found, previous, signal), ignored };
}

/** Whether a snapshot says what was at a path, which may be that nothing was. */
export function covers({ files, ignored }: Snapshot, path: RawPath): boolean {
  if (files.has(path)) return true;
  return ignored !== undefined && ![...foldersAbove(path), path].some((part) => ignored.has(part));
}

/** Has a snapshot watch one more path, even one that is ignored. */
export async function watch(place: Place, snapshot: Snapshot, path: RawPath): Promise<void> {
  const states = covers(snapshot, path) ? undefined : await statesOf(place, await statAll(place, [path]));
  snapshot.files.set(path, states?.get(path) ?? null);
}

/** What has changed since `before`, and the snapshot that shows it. Only its own files are looked at unless `isListed`. */
export async function compare(
  place: Place,
  before: Snapshot,
  isListed: boolean,
): Promise<{ changes: FileChange[]; after: Snapshot }> {
  const time = Date.now();
  // A turn may change the ignore rules. That neither adds a file nor deletes one.
  const listed = isListed ? [...(await survey(place)).found].filter(([path]) => covers(before, path)) : [];
  const found = new Map(listed);
  const unlisted = [...before.files.keys()].filter((path) => !found.has(path));
  for (const [path, stats] of await statAll(place, unlisted)) found.set(path, stats);
  const files = await statesOf(place, found, before);

  const copiedInodes = new Set([...before.files.values()].map((state) => state?.hash && inodeOf(state)));
  const changes = [...new Set([...before.files.keys(), ...files.keys()])].flatMap((path): FileChange[] => {
    const [old, now, stats] = [before.files.get(path) ?? undefined, files.get(path), found.get(path)];
    if (areSame(old, now)) return [];
    const isAnotherFile = stats && stats.ino !== (old && inodeOf(old));
    const wasMovedIn = isAnotherFile && isOlder(stats, before.time) && !copiedInodes.has(stats.ino);
    return [{ path, before: old, after: now, wasMovedIn: wasMovedIn || undefined }];
  });
  return { changes: changes.toSorted((a, b) => (a.path < b.path ? -1 : 1)), after: { time, files } };
}

/** What has gone since `before`, and was not copied because it was ignored or too large. */
export async function lostSince(place: Place, { files, ignored = new Set() }: Snapshot): Promise<RawPath[]> {
  const uncopied = [
    ...[...files].flatMap(([path, state]) => (state && !state.hash ? path : [])),
    ...[...ignored].filter((path) => !files.has(path) && !GENERATED_FOLDERS.includes(basename(path))),
  ];
  const left = await statAll(place, uncopied);
  return uncopied.filter((path) => !left.has(path));
}

/** A file system that keeps no time of birth gives 0. */
export function isOlder({ birthtimeMs }: Stats, time: number): boolean {
  return birthtimeMs > 0 && birthtimeMs < time;
}

async function survey(
  place: Place,
  cancelled?: AbortSignal,
): Promise<{ found: Map<RawPath, Stats>; ignored: Set<RawPath> }> {
  const { root, store } = place;
  if (root === place.hidden) throw new Error("The chat's directory is Porthole's own home.");
  const hidden = rawPath(relative(root, place.hidden));
  const isShown = (path: RawPath): boolean => !isWithin(path, hidden);
  const found = new Map<RawPath, Stats>();
  const ignored = new Set(isWithin(place.hidden, root) ? [hidden] : []);
  const repositories = [""];
  for (const prefix of repositories) {
    const timeout = AbortSignal.timeout(MAX_LISTING_SECONDS * 1000);
    const signal = AbortSignal.any([timeout, ...(cancelled ? [cancelled] : [])]);
    const listing = await listFolder(join(root, shownPath(prefix)), store.emptyRepository, signal).catch(
      (error: NodeJS.ErrnoException) => {
        if (timeout.aborted) throw tooLarge(`takes over ${MAX_LISTING_SECONDS} s to list`);
        throw error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER" ? tooManyFiles() : error;
      },
    );
    const paths = listing.paths.map((path) => join(prefix, path)).filter(isShown);
    if (found.size + paths.length > MAX_FILES) throw tooManyFiles();
    for (const path of listing.ignored) ignored.add(join(prefix, path));
    for (const [path, stats] of await statAll(place, paths)) {
      if (!stats.isDirectory()) {
        found.set(path, stats);
        continue;
      }
      const folder = join(root, shownPath(path));
      const nested = checkoutOf(folder);
      if (nested?.root !== folder) continue;
      // Another worktree is someone else's work.
      if (nested.isLinked) ignored.add(path);
      else repositories.push(path);
    }
  }
  const bytes = [...found.values()].reduce((sum, { size }) => sum + (size > MAX_FILE_BYTES ? 0 : size), 0);
  if (bytes > MAX_MEGABYTES * MEGABYTE)
    throw tooLarge(`has over ${MAX_MEGABYTES} MB of files that are not ignored`);
  return { found, ignored };
}

async function statAll({ root }: Place, paths: RawPath[]): Promise<Map<RawPath, Stats>> {
  const [tree, found] = [new Tree(root), new Map<RawPath, Stats>()];
  await paced(paths, (path) => {
    const stats = tree.stat(path);
    if (stats) found.set(path, stats);
  });
  return found;
}

async function statesOf(
  { root, store }: Place,
  found: Map<RawPath, Stats>,
  previous?: Snapshot,
  signal?: AbortSignal,
): Promise<Map<RawPath, FileState>> {
  const [tree, states] = [new Tree(root), new Map<RawPath, FileState>()];
  await paced(found, ([path, stats]) => {
    signal?.throwIfAborted();
    if (!isFileOrLink(stats)) return;
    const known = previous && stats.ctimeMs < previous.time - CLOCK_TICK_MS && previous.files.get(path);
    const isAsKnown = known && known.stamp === stampOf(stats);
    const state = isAsKnown ? known : readState(tree, path, stats, (bytes) => store.copy(bytes));
    states.set(path, { ...state, folderModes: tree.modesAbove(path) });
  });
  return states;
}

const tooLarge = (why: string): PortholeError =>
  new PortholeError("too_large", `The chat's directory ${why}.`);
const tooManyFiles = (): PortholeError =>
  tooLarge(`has over ${MAX_FILES.toLocaleString("en")} files that are not ignored`);
