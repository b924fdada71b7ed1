import { realpath } from "node:fs/promises";

/** A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** With its links resolved, or as it is if that cannot be done. */
export function realOrSame(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}
