/** Tells a running program of the VS Code family from other processes, and finds the folders that it really uses. */
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { parse as parseYaml } from "yaml";
import { isObject, type JsonObject } from "../../../shared/json";
import { realOrSame } from "../../system/paths";
import { HAS_PROC, type ProcessEntry, type ProcessIdentity, processTable } from "../../system/process-table";
import { Disk, type IdeLocation, type UserFolders } from "../explorer/plugin";
import { CommandLine } from "./command-line";
import { peekObject, textOf } from "./json";
import { productAt } from "./product";

/** With one of these, the program does one job and ends. */
const ONE_JOB_FLAGS = [
  "--install-extension",
  "--uninstall-extension",
  "--list-extensions",
  "--locate-extension",
  "--update-extensions",
  "--version",
  "--help",
];
const MAX_KEY_LENGTH = 1000;

/** `path` is its install. */
export type Instance = ProcessIdentity & IdeLocation & UserFolders;

const verdicts = new LRUCache<string, { instance?: Instance }>({ max: 2000 });

export async function recogniseInstance(entry: ProcessEntry): Promise<Instance | undefined> {
  if (!HAS_PROC) return undefined;
  // An `exec` keeps the pid: a launcher becomes the editor, and the editor's fork becomes something else.
  const key = [entry.pid, entry.start, ...processTable.argumentsOf(entry.pid)]
    .join(" ")
    .slice(0, MAX_KEY_LENGTH);
  const verdict = verdicts.get(key) ?? { instance: await describe(entry).catch(() => undefined) };
  verdicts.set(key, verdict);
  return verdict.instance;
}

/** Those that share the server's home come first, and then the oldest. */
export async function runningInstalls(): Promise<(IdeLocation & { folders: UserFolders })[]> {
  const found = await Promise.all((HAS_PROC ? processTable.list() : []).map(recogniseInstance));
  const instances = found.filter((instance) => instance !== undefined);
  const homes = processTable.variableOf(
    instances.map(({ pid }) => pid),
    "HOME",
  );
  const rankOf = ({ pid }: Instance): number => Number(homes.get(pid) !== homedir());
  return instances
    .toSorted((a, b) => rankOf(a) - rankOf(b) || Number(a.start) - Number(b.start))
    .map(({ path, name, version, extensionsPath, dataPath }) => ({
      path,
      name,
      version,
      folders: { extensionsPath, dataPath },
    }));
}

async function describe({ pid, start, parent }: ProcessEntry): Promise<Instance | undefined> {
  if ((await stat(`/proc/${pid}`)).uid !== process.getuid?.()) return undefined;
  const command = await CommandLine.of(pid);
  if (!command || command.has("--type", ...ONE_JOB_FLAGS)) return undefined;
  // code-server runs as two processes, and the first one has the flags.
  if (command.variable("CODE_SERVER_PARENT_PID") === String(parent)) return undefined;

  const disk = new Disk();
  for (const [path, foldersOf] of await layoutsOf(command)) {
    const product = await productAt(path, disk);
    if (!product) continue;
    const folders = await foldersOf(command, await peekObject(join(path, "product.json"), disk), disk);
    return { pid, start, path, name: product.name, version: product.version, ...folders };
  }
  return undefined;
}

type FoldersOf = (
  command: CommandLine,
  product: JsonObject,
  disk: Disk,
) => UserFolders | Promise<UserFolders>;

/** Where its product.json would be, for each kind of program that it could be. */
async function layoutsOf(command: CommandLine): Promise<[string, FoldersOf][]> {
  if (!/\/node(js)?[\d.]*$/.test(command.program)) {
    const isApp = !command.variable("ELECTRON_RUN_AS_NODE");
    return isApp ? [[join(dirname(command.program), "resources/app"), desktopFolders]] : [];
  }
  const typed = command.absolute(command.words.find((word) => !word.startsWith("-")));
  if (!typed) return [];
  const script = await realOrSame(typed);
  if (script.endsWith("/out/server-main.js")) return [[dirname(dirname(script)), serverFolders]];
  return [[join(script.replace(/\/out\/node\/entry(\.js)?$/, ""), "lib/vscode"), codeServerFolders]];
}

const homeOf = (command: CommandLine): string => command.variable("HOME") ?? homedir();
const configHomeOf = (command: CommandLine): string =>
  command.pathIn("XDG_CONFIG_HOME") ?? join(homeOf(command), ".config");

/** The server of Remote-SSH and of tunnels, Cursor's, and openvscode-server. */
function serverFolders(command: CommandLine, product: JsonObject): UserFolders {
  const root =
    command.pathAfter("--server-data-dir") ??
    command.pathIn("VSCODE_AGENT_FOLDER") ??
    join(homeOf(command), textOf(product.serverDataFolderName) ?? ".vscode-remote");
  return {
    extensionsPath: command.pathAfter("--extensions-dir") ?? join(root, "extensions"),
    dataPath: command.pathAfter("--user-data-dir") ?? join(root, "data"),
  };
}

/** Each flag of code-server's may also be a key of its config file. */
async function codeServerFolders(
  command: CommandLine,
  _product: JsonObject,
  disk: Disk,
): Promise<UserFolders> {
  const file =
    command.pathAfter("--config") ??
    command.pathIn("CODE_SERVER_CONFIG") ??
    join(configHomeOf(command), "code-server/config.yaml");
  // code-server's own parser also takes a lone CR for the end of a line.
  const text = (await disk.readText(file))?.replaceAll(/\r\n?/g, "\n");
  const config: unknown = parseYaml(text ?? "", { logLevel: "silent" });
  const folder = (name: string): string | undefined =>
    command.pathAfter(`--${name}`) ?? command.absolute(isObject(config) ? textOf(config[name]) : undefined);
  const dataHome = command.pathIn("XDG_DATA_HOME") ?? join(homeOf(command), ".local/share");
  const dataPath = folder("user-data-dir") ?? join(dataHome, "code-server");
  return { extensionsPath: folder("extensions-dir") ?? join(dataPath, "extensions"), dataPath };
}

function desktopFolders(command: CommandLine, product: JsonObject): UserFolders {
  const portable = command.pathIn("VSCODE_PORTABLE");
  return {
    extensionsPath:
      command.pathAfter("--extensions-dir") ??
      command.pathIn("VSCODE_EXTENSIONS") ??
      join(portable ?? join(homeOf(command), textOf(product.dataFolderName) ?? ".vscode"), "extensions"),
    dataPath:
      (portable && join(portable, "user-data")) ??
      command.pathAfter("--user-data-dir") ??
      join(configHomeOf(command), textOf(product.nameShort) ?? "Code"),
  };
}
