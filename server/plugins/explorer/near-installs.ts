/** For a path that is no IDE, and may be a near miss: the folder above an install, or one inside it. */
import { dirname } from "node:path";
import { PortholeError } from "../../kernel/errors";
import type { Disk } from "./disk";
import type { DiskSource } from "./source";

/** Toolbox keeps an install in apps/PRODUCT/ch-0/BUILD. */
const MAX_LEVELS = 4;
const MAX_FOLDERS_A_LEVEL = 500;
const MAX_NAMED = 10;

/** The paths of the installs nearest below `path` or, without any, of the one that it is inside. */
export async function installsAround(path: string, sources: DiskSource[], disk: Disk): Promise<string[]> {
  const installsAmong = async (paths: string[]): Promise<string[]> => {
    const found = await Promise.all(
      paths.flatMap((one) => sources.map((source) => source.installAt(one, disk))),
    );
    return [...new Set(found.flatMap((install) => install?.path ?? []))];
  };
  let folders = [path];
  for (let level = 0; level < MAX_LEVELS; level++) {
    folders = (await Promise.all(folders.map((folder) => foldersIn(folder, disk))))
      .flat()
      .slice(0, MAX_FOLDERS_A_LEVEL);
    const installs = await installsAmong(folders);
    if (installs.length > 0) return installs;
  }
  return installsAmong([dirname(path)]);
}

async function foldersIn(folder: string, disk: Disk): Promise<string[]> {
  const paths = (await disk.below(folder, 1)).slice(0, MAX_FOLDERS_A_LEVEL);
  const verdicts = await Promise.all(paths.map((path) => disk.isDirectory(path)));
  return paths.filter((_path, place) => verdicts[place]);
}

export function noIdeAt(path: string, installs: string[]): PortholeError {
  const expected = "an IntelliJ or VS Code install, a folder of plugins or extensions, or one plugin";
  const message =
    installs.length === 0
      ? `${path} is not ${expected}.`
      : `${path} holds ${installs.length} IDEs. Add one at a time: ${installs.slice(0, MAX_NAMED).join(", ")}.`;
  return new PortholeError("invalid_input", message);
}
