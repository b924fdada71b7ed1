/** Which files a JavaScript file may read. Inspecting a checkout must not hand it the account's keys. */
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../../../system/paths";

const realOf = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** The folder and those around it, the nearest first. */
export function foldersAround(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersAround(dirname(folder))];
}

/** The project is the checkout around the folder, or else the outermost package, or else the folder itself. */
export function projectAround(folder: string): { root: string; has: (path: string) => boolean } {
  const [start, home] = [realOf(folder), realOf(homedir())];
  const candidates = foldersAround(start).filter((one) => !isWithin(home, one));
  const root =
    candidates.find((one) => existsSync(join(one, ".git"))) ??
    candidates.findLast((one) => existsSync(join(one, "package.json"))) ??
    start;
  // A file in the home directory has all of that as its project, but for the hidden files there.
  const isPrivate = (path: string): boolean =>
    isWithin(home, root) && isWithin(path, home) && relative(home, path).startsWith(".");
  return {
    root,
    has(path) {
      const real = realOf(path);
      return isWithin(real, root) && !isPrivate(real);
    },
  };
}
