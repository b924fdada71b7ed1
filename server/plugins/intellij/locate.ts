import { basename, dirname, join } from "node:path";
import type { Disk, IdeLocation } from "../explorer/plugin";
import { isInstall, readProduct } from "./product";

export const MAIN_DESCRIPTOR = "META-INF/plugin.xml";

const LAUNCHERS =
  "idea pycharm webstorm phpstorm goland clion rider rubymine datagrip dataspell rustrover studio".split(" ");
const PRODUCT_NAME = new RegExp([...LAUNCHERS, "intellij", "jetbrains"].join("|"), "i");

export const isJar = (path: string): boolean => /\.jar$/i.test(path);
export const isArchive = (path: string): boolean => /\.(jar|zip)$/i.test(path);

export async function discover(disk: Disk): Promise<IdeLocation[]> {
  const toolbox = join(disk.dataHome, "JetBrains/Toolbox/apps");
  const crowded = [
    disk.home,
    join(disk.home, ".local/opt"),
    disk.dataHome,
    "/usr/share",
    "/usr/local",
    "/snap",
  ];
  const dedicated = [
    toolbox,
    join(disk.cacheHome, "JetBrains/RemoteDev/dist"),
    "/opt",
    "/opt/jetbrains",
    "/Applications",
    join(disk.home, "Applications"),
  ];
  const childrenOf = async (folders: string[]): Promise<string[]> =>
    (await Promise.all(folders.map((folder) => disk.below(folder, 1)))).flat();

  const named = (await childrenOf(crowded)).filter((path) => PRODUCT_NAME.test(basename(path)));
  // Toolbox 1 keeps <product>/ch-0/<build>, with an application inside that on macOS.
  const builds = await childrenOf((await childrenOf([toolbox])).map((path) => join(path, "ch-0")));
  const launchers = await disk.programs(LAUNCHERS.flatMap((name) => [name, `${name}.sh`]));
  const candidates = [
    ...(await childrenOf([...dedicated, ...builds])),
    ...builds,
    ...named.flatMap((path) => [path, join(path, "current")]),
    ...launchers.map((launcher) => dirname(dirname(launcher))),
  ];
  const installs = await Promise.all(candidates.map((path) => installAt(path, disk)));
  return installs.filter((install) => install !== undefined);
}

export async function recognise(path: string, disk: Disk): Promise<IdeLocation | undefined> {
  const install = await installAt(path, disk);
  if (install) return install;
  const holdsPlugins = (await isPlugin(path, disk)) || (await pluginsIn(path, disk)).length > 0;
  return holdsPlugins ? { path, name: basename(path) } : undefined;
}

export async function installAt(path: string, disk: Disk): Promise<IdeLocation | undefined> {
  if (!(await disk.isDirectory(path))) return undefined;
  for (const root of [path, join(path, "Contents")]) {
    if (!(await isInstall(root, disk))) continue;
    const { name = basename(path), version } = await readProduct(root, disk, []);
    return { path: root, name, version };
  }
  return undefined;
}

/** By its shape alone: whether an archive holds a descriptor shows only when it is opened. */
export async function isPlugin(path: string, disk: Disk): Promise<boolean> {
  if (!(await disk.isDirectory(path))) return isArchive(path) && disk.isFile(path);
  return (
    (await disk.isFile(join(path, MAIN_DESCRIPTOR))) ||
    (await disk.isFile(join(path, "classes", MAIN_DESCRIPTOR))) ||
    // An install has jars there too.
    ((await disk.below(join(path, "lib"), 1)).some(isJar) && !(await isInstall(path, disk)))
  );
}

export async function pluginsIn(folder: string, disk: Disk): Promise<string[]> {
  const paths = await disk.list(folder);
  const verdicts = await Promise.all(paths.map((path) => isPlugin(path, disk)));
  return paths.filter((_path, place) => verdicts[place]);
}
