import { lstat, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { PortholeError } from "../../kernel/errors";
import { resolveTyped } from "../../store/typed-path";
import { isWithin, realOrSame } from "../../system/paths";

/** An IDE's folder, as the IDE spells it and with its links resolved. */
export interface Folder {
  path: string;
  real: string;
}

export function withRealPaths(paths: string[]): Promise<Folder[]> {
  return Promise.all(paths.map(async (path) => ({ path, real: await realOrSame(path) })));
}

/**
 * An editor takes two spellings of one file for two files, and hears of changes only under the real one. Undefined for
 * a path outside its folders.
 */
async function spelledAsIn(folders: Folder[], path: string): Promise<string | undefined> {
  const real = await realOrSame(path);
  const around = folders.find((folder) => isWithin(path, folder.path));
  const holder = [around, ...folders].find((folder) => folder && isWithin(real, folder.real));
  if (holder) return join(holder.path, relative(holder.real, real));
  // A linked folder can be watched where it is. A linked file cannot.
  return around && ((await lstat(path)).isSymbolicLink() ? real : path);
}

/** A relative path is tried in the project and then in the IDE's folders. One that the IDE holds is preferred. */
export async function findPath(
  typed: string,
  project: string,
  folders: Folder[],
): Promise<{ path: string; isFolder: boolean }> {
  const tried = new Set(
    [project, ...folders.map(({ path }) => path)].map((base) => resolveTyped(base, typed)),
  );
  const inside = new Map<string, boolean>();
  let outside;
  for (const path of tried) {
    const stats = await stat(path).catch(() => undefined);
    if (!stats) continue;
    const isFolder = stats.isDirectory();
    if (!isFolder && !stats.isFile()) throw notAFile(path);
    const spelled = await spelledAsIn(folders, path);
    if (spelled && path === resolveTyped(project, typed)) return { path: spelled, isFolder };
    if (spelled) inside.set(spelled, isFolder);
    else outside ??= { path, isFolder };
  }
  const [first, second] = inside;
  if (second)
    throw new PortholeError(
      "invalid_input",
      `${typed} may be ${[...inside.keys()].join(" or ")}. Give the whole path.`,
    );
  if (first) return { path: first[0], isFolder: first[1] };
  if (outside) return outside;
  throw new PortholeError("not_found", `There is no file ${[...tried].join(" or ")} on the server's box.`);
}

export async function findFile(typed: string, project: string, folders: Folder[]): Promise<string> {
  const { path, isFolder } = await findPath(typed, project, folders);
  if (isFolder) throw notAFile(path);
  return path;
}

export async function firstFile(typed: string[], project: string): Promise<string | undefined> {
  const found = await Promise.all(
    typed.map((one) => stat(resolveTyped(project, one)).catch(() => undefined)),
  );
  return typed.find((_, index) => found[index]?.isFile());
}

const notAFile = (path: string): PortholeError =>
  new PortholeError("invalid_input", `${path} is not a file.`);
