import { isUtf8 } from "node:buffer";
import { lstatSync, type Stats } from "node:fs";

const UNREACHABLE = ["ENOENT", "ENOTDIR", "EISDIR", "EINVAL", "EACCES", "EPERM", "ELOOP"];

/** A path from a tree's root, with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string;

export const rawPath = (path: string): RawPath => Buffer.from(path).toString("latin1");

/** Bytes that are not UTF-8 are written as `\xNN`. */
export function shownPath(path: RawPath): string {
  const bytes = Buffer.from(path, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return path.replaceAll(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

/** The outermost first. */
export function foldersAbove(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** One look at a directory, in which no symlink is followed. It remembers folders, so make a new one for each look. */
export class Tree {
  readonly #folders = new Map<RawPath, Stats | undefined>();

  /** `root` has its own links resolved. */
  constructor(readonly root: string) {}

  locate(path: RawPath): Buffer {
    return Buffer.from(`${rawPath(this.root)}/${path}`, "latin1");
  }

  /** Undefined if nothing is there, or if it could only be reached through a link. */
  stat(path: RawPath): Stats | undefined {
    return this.obstacleAbove(path) === undefined ? this.#stat(path) : undefined;
  }

  /** The permissions of the path's folders, the outermost first. */
  modesAbove(path: RawPath): number[] {
    return foldersAbove(path).map((folder) => (this.#folder(folder)?.mode ?? 0) & 0o7777);
  }

  /** The file or link that stands where one of the path's folders should be. */
  obstacleAbove(path: RawPath): RawPath | undefined {
    for (const folder of foldersAbove(path)) {
      const stats = this.#folder(folder);
      if (!stats?.isDirectory()) return stats && folder;
    }
    return undefined;
  }

  #folder(path: RawPath): Stats | undefined {
    if (!this.#folders.has(path)) this.#folders.set(path, this.#stat(path));
    return this.#folders.get(path);
  }

  #stat(path: RawPath): Stats | undefined {
    return ifReachable(() => lstatSync(this.locate(path)));
  }
}

/** Undefined for a file that has gone, has become something else, or is closed to us. */
export function ifReachable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!UNREACHABLE.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    return undefined;
  }
}
