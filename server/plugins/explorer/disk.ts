import { readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, sep } from "node:path";
import { isMainThread } from "node:worker_threads";
import pLimit from "p-limit";

const MAX_FILE_MB = 8;
const STATS_AT_ONCE = 64;

/** For each path, how it was when it was looked at. */
export type Stamps = [path: string, stamp: string][];

/** A worker may block, and doing so spares it a trip to the thread pool for each of thousands of files. */
async function statOf(path: string): Promise<Stats | undefined> {
  try {
    return isMainThread ? await stat(path) : statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

// The change time catches what keeps the modification time: unpacking an archive, `cp -p`, `chmod`.
const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "absent";

export async function areCurrent(stamps: Stamps): Promise<boolean> {
  let hasChanged = false;
  await pLimit(STATS_AT_ONCE).map(stamps, async ([path, stamp]) => {
    if (!hasChanged && stampOf(await statOf(path)) !== stamp) hasChanged = true;
  });
  return !hasChanged;
}

/** The file system as sources see it. It bounds each read, and remembers all that it was asked about. */
export class Disk {
  readonly home = homedir();
  readonly dataHome = this.#folder("XDG_DATA_HOME", ".local/share", "Library/Application Support");
  readonly configHome = this.#folder("XDG_CONFIG_HOME", ".config", "Library/Application Support");
  readonly cacheHome = this.#folder("XDG_CACHE_HOME", ".cache", "Library/Caches");
  readonly #seen = new Map<string, Stats | undefined>();

  stamps(): Stamps {
    return [...this.#seen].map(([path, stats]) => [path, stampOf(stats)]);
  }

  /** False for a pipe or a device, whose reading might never end. */
  async isFile(path: string): Promise<boolean> {
    return (await this.#stat(path))?.isFile() ?? false;
  }

  async isDirectory(path: string): Promise<boolean> {
    return (await this.#stat(path))?.isDirectory() ?? false;
  }

  /** The paths in a directory, sorted, without hidden ones. None if there is no such directory. */
  async list(directory: string): Promise<string[]> {
    if (!(await this.isDirectory(directory))) return [];
    const names = (await readdir(directory)).filter((name) => !name.startsWith("."));
    return names.toSorted().map((name) => join(directory, name));
  }

  /** The paths that lie exactly `depth` levels down. It passes over what it may not read. */
  async below(directory: string, depth: number): Promise<string[]> {
    if (depth === 0) return [directory];
    const children = await this.list(directory).catch(() => []);
    return (await Promise.all(children.map((child) => this.below(child, depth - 1)))).flat();
  }

  /** The real paths of the programs on PATH that have one of these names. */
  async programs(names: string[]): Promise<string[]> {
    const directories = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
    const candidates = directories.flatMap((directory) => names.map((name) => join(directory, name)));
    const found = await Promise.all(candidates.map((path) => realpath(path).catch(() => [])));
    return found.flat();
  }

  /** Undefined if there is no such file. Viewers are shown descriptors, so `within` stops links that lead out. */
  async read(path: string, within?: string): Promise<Buffer | undefined> {
    const stats = await this.#stat(path);
    if (!stats?.isFile()) return undefined;
    this.checkSize(stats.size);
    if (within && !realpathSync.native(path).startsWith(realpathSync.native(within) + sep)) {
      throw new Error("it is a link that leads out of the plugin");
    }
    return isMainThread ? readFile(path) : readFileSync(path);
  }

  async readText(path: string, within?: string): Promise<string | undefined> {
    const bytes = await this.read(path, within);
    return bytes && this.decode(bytes);
  }

  decode(bytes: Uint8Array, encoding = "utf-8"): string {
    const text = new TextDecoder(encoding).decode(bytes);
    if (text.includes("\0")) throw new Error("it is not UTF-8 text");
    return text;
  }

  checkSize(bytes: number): void {
    if (bytes > MAX_FILE_MB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MB} MB`);
  }

  async #stat(path: string): Promise<Stats | undefined> {
    if (!this.#seen.has(path)) this.#seen.set(path, await statOf(path));
    return this.#seen.get(path);
  }

  #folder(variable: string, onLinux: string, onMac: string): string {
    return process.env[variable] || join(this.home, process.platform === "darwin" ? onMac : onLinux);
  }
}
