import { closeSync, constants, openSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { MAX_FILE_BYTES } from "../files";
import { ifReachable, type RawPath, type Tree } from "./tree";

/** A file or a symlink at one moment. It is stored, so fields may only be added. */
export interface FileState {
  /** Its type and permissions. */
  mode: number;
  /** Of its bytes, or of a link's target. Absent if it was too large or could not be read. */
  hash?: string;
  /** Changes whenever the file is written. */
  stamp: string;
  /** Of the folders above it, so that a private one does not come back open to all. */
  folderModes?: number[];
}

/** Without `before` the file was added, and without `after` it was deleted. It is stored too. */
export interface FileChange {
  path: RawPath;
  before?: FileState;
  after?: FileState;
  /** It is older than the turn, and came from a place of which there is no copy. */
  wasMovedIn?: boolean;
}

export const isLink = ({ mode }: FileState): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

export const isFileOrLink = (stats: Stats): boolean => stats.isFile() || stats.isSymbolicLink();

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  [ino, size, mtimeMs, ctimeMs].join();

export const inodeOf = ({ stamp }: FileState): number => Number.parseInt(stamp);

export function areSame(one: FileState | undefined, other: FileState | undefined): boolean {
  if (!one || !other) return one === other;
  return one.mode === other.mode && (one.hash ? one.hash === other.hash : one.stamp === other.stamp);
}

/** `take` is given the bytes, and answers with their hash. */
export function readState(
  tree: Tree,
  path: RawPath,
  stats: Stats,
  take: (bytes: Buffer) => string,
): FileState {
  const state = { mode: stats.mode, stamp: stampOf(stats) };
  if (stats.size > MAX_FILE_BYTES) return state;
  const file = tree.locate(path);
  const bytes = ifReachable(() =>
    stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readPlainFile(file),
  );
  return { ...state, hash: bytes && take(bytes) };
}

function readPlainFile(file: Buffer): Buffer {
  // It may have become a link or a pipe since it was looked at.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
