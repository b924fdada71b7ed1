import { basename, dirname, join } from "node:path";
import type { JsonObject } from "../../../shared/json";
import type { Disk, IdeLocation, UserFolders } from "../explorer/plugin";
import { peekObject, textOf } from "./json";

/** An install: the folder that holds product.json and the built-in extensions. */
export interface Product extends IdeLocation {
  userExtensions?: string;
  /** The database in which a desktop program keeps which extensions are disabled. */
  stateFile?: string;
}

const STATE_FILE = "User/globalStorage/state.vscdb";

/** `folders` are those of a program that runs from it. */
export async function productAt(
  path: string,
  disk: Disk,
  folders?: UserFolders,
): Promise<Product | undefined> {
  const product = await withUsualFolders(path, disk);
  if (!product || !folders) return product;
  const stateFile = product.stateFile && join(folders.dataPath, STATE_FILE);
  return { ...product, userExtensions: folders.extensionsPath, stateFile };
}

async function withUsualFolders(path: string, disk: Disk): Promise<Product | undefined> {
  const file = join(path, "product.json");
  if (!(await disk.isFile(file)) || !(await disk.isDirectory(join(path, "extensions")))) return undefined;
  const product = await peekObject(file, disk);
  const name = textOf(product.nameLong) ?? textOf(product.nameShort) ?? basename(path);
  const version =
    textOf(product.codeServerVersion) ??
    textOf(product.version) ??
    textOf((await peekObject(join(path, "package.json"), disk)).version);

  const { VSCODE_EXTENSIONS, VSCODE_PORTABLE } = process.env;
  const chosen = VSCODE_EXTENSIONS || (VSCODE_PORTABLE && join(VSCODE_PORTABLE, "extensions"));
  if (product.codeServerVersion || product.applicationName === "code-server") {
    return { path, name, version, userExtensions: await codeServerExtensions(path, disk) };
  }
  const serverData = await serverDataFolder(path, product, disk);
  if (serverData) {
    return {
      path,
      name: `${name} (remote server)`,
      version,
      userExtensions: chosen || join(serverData, "extensions"),
    };
  }
  const [dataFolder, shortName] = [textOf(product.dataFolderName), textOf(product.nameShort)];
  const userData = VSCODE_PORTABLE
    ? join(VSCODE_PORTABLE, "user-data")
    : shortName && join(disk.configHome, shortName);
  return {
    path,
    name,
    version,
    userExtensions: chosen || (dataFolder && join(disk.home, dataFolder, "extensions")),
    stateFile: userData && join(userData, STATE_FILE),
  };
}

/** conda-forge's launcher keeps them in the prefix, beside lib/vscode. */
async function codeServerExtensions(path: string, disk: Disk): Promise<string> {
  const inPrefix = join(dirname(dirname(path)), "extensions");
  const isLaunched = path.endsWith("/share/code-server/lib/vscode") && (await disk.isDirectory(inPrefix));
  return isLaunched ? inPrefix : join(disk.dataHome, "code-server/extensions");
}

async function serverDataFolder(path: string, product: JsonObject, disk: Disk): Promise<string | undefined> {
  const around = /^(.*\/\.[\w-]+-server[\w-]*)\/(bin|cli)\//.exec(path)?.[1];
  if (around) return around;
  const name = textOf(product.serverDataFolderName);
  // `code tunnel` and `code serve-web` keep the program in the desktop's folder, and its data in the server's.
  const ofCli = /\/\.vscode(-insiders)?\/cli\/(servers|serve-web)\//.exec(path);
  if (ofCli) return join(disk.home, name ?? `.vscode-server${ofCli[1] ?? ""}`);
  return name && (await disk.isFile(join(path, "out/server-main.js"))) ? join(disk.home, name) : undefined;
}
