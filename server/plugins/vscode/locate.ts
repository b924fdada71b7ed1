import { basename, dirname, join } from "node:path";
import { isObject } from "../../../shared/json";
import type { Disk, IdeLocation } from "../explorer/plugin";
import { peekObject } from "./json";
import { type Product, productAt } from "./product";

const PROGRAMS = ["code", "code-insiders", "code-oss", "codium", "cursor", "windsurf", "code-server"];
const PRODUCT_NAME = /code|codium|cursor|windsurf/i;

/** Where product.json may be, from the folder that a person would call the install. */
const LAYOUTS = [
  ".",
  "resources/app",
  "Contents/Resources/app",
  "lib/vscode",
  "share/code-server/lib/vscode",
  "server",
  "current/usr/share/code/resources/app",
];

const DESKTOP_FOLDERS = {
  ".vscode": "Visual Studio Code",
  ".vscode-insiders": "Visual Studio Code Insiders",
  ".vscode-oss": "Code OSS",
  ".cursor": "Cursor",
  ".windsurf": "Windsurf",
};
const SERVER_FOLDERS = {
  ".vscode-server": "VS Code Server",
  ".vscode-server-insiders": "VS Code Server Insiders",
  ".vscodium-server": "VSCodium Server",
  ".cursor-server": "Cursor Server",
  ".windsurf-server": "Windsurf Server",
};

export async function discover(disk: Disk): Promise<IdeLocation[]> {
  const inHome = (...segments: string[]): string => join(disk.home, ...segments);
  const crowded = [
    "/usr/share",
    "/usr/lib",
    "/opt",
    "/snap",
    "/Applications",
    inHome("Applications"),
    inHome(".local/lib"),
  ];
  const candidates = await Promise.all([
    ...crowded.map(async (folder) =>
      (await disk.below(folder, 1)).filter((path) => PRODUCT_NAME.test(basename(path))),
    ),
    ...Object.keys(SERVER_FOLDERS).flatMap((folder) => [
      disk.below(inHome(folder, "bin"), 1),
      disk.below(inHome(folder, "bin", `${process.platform}-${process.arch}`), 1),
      serversOfCli(inHome(folder, "cli"), disk),
    ]),
    ...Object.keys(DESKTOP_FOLDERS).map((folder) => serversOfCli(inHome(folder, "cli"), disk)),
    // A launcher is in bin/, or from npm in out/node/.
    disk
      .programs(PROGRAMS)
      .then((programs) => programs.flatMap((path) => [join(path, "../.."), join(path, "../../..")])),
  ]);
  const products = await Promise.all(candidates.flat().map((path) => installAt(path, disk)));
  const installs = products.filter((product) => product !== undefined);

  // The program may be an AppImage, or gone, while its extensions are still worth seeing.
  const folders = Object.entries({ ...DESKTOP_FOLDERS, ...SERVER_FOLDERS })
    .map(([folder, name]) => ({ path: inHome(folder, "extensions"), name }))
    .concat({ path: join(disk.dataHome, "code-server/extensions"), name: "code-server" })
    .filter(({ path }) => !installs.some(({ userExtensions }) => userExtensions === path));
  const locations = installs.map(locationOf);
  for (const { path, name } of folders) {
    if (await holdsExtensions(path, disk)) locations.push({ path, name: `${name} (user extensions)` });
  }
  return locations;
}

/** What Remote-SSH, `code tunnel` and `code serve-web` have downloaded, less what they are still unpacking. */
async function serversOfCli(folder: string, disk: Disk): Promise<string[]> {
  const paths = await Promise.all(["servers", "serve-web"].map((kind) => disk.below(join(folder, kind), 1)));
  return paths.flat().filter((path) => !path.endsWith(".staging"));
}

export async function recognise(path: string, disk: Disk): Promise<IdeLocation | undefined> {
  const install = await installAt(path, disk);
  if (install) return locationOf(install);
  if (await isExtension(path, disk)) return { path, name: basename(path) };
  for (const folder of [path, join(path, "extensions")]) {
    if (!(await holdsExtensions(folder, disk))) continue;
    const name = basename(folder);
    return { path: folder, name: name === "extensions" ? join(basename(dirname(folder)), name) : name };
  }
  return undefined;
}

function locationOf({ path, name, version }: Product): IdeLocation {
  return { path, name, version };
}

export async function installAt(path: string, disk: Disk): Promise<Product | undefined> {
  if (!(await disk.isDirectory(path))) return undefined;
  for (const layout of LAYOUTS) {
    const product = await productAt(join(path, layout), disk);
    if (product) return product;
  }
  return undefined;
}

/** Tells an extension from any other Node package. */
export async function isExtension(path: string, disk: Disk): Promise<boolean> {
  const { engines, publisher, contributes } = await peekObject(join(path, "package.json"), disk);
  return (isObject(engines) && "vscode" in engines) || publisher !== undefined || isObject(contributes);
}

async function holdsExtensions(folder: string, disk: Disk): Promise<boolean> {
  for (const path of await disk.below(folder, 1)) {
    // In a folder of this name, even a broken manifest is an extension's.
    if (basename(folder) === "extensions" && (await disk.isFile(join(path, "package.json")))) return true;
    if (await isExtension(path, disk)) return true;
  }
  return false;
}
