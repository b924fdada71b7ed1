import { realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** With its links resolved, or as it is if that cannot be done. */
export function realOrSame(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** For a folder that may have been deleted: the links above it are still resolved. */
export function realAsFarAsItExists(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realAsFarAsItExists(dirname(path)), basename(path));
  }
}
