import { type FSWatcher, lstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type { PathFilter } from "./path-filter";

const MAX_FILES = 500_000;
/** The server does other work after this long. */
const SLICE_MS = 5;
/** Linux drops events past 16,384 in its queue, and Node does not say so. */
const EVENTS_OF_A_FLOOD = 8192;

/** They have no files that anyone saves, and would use up the limits of a watch on `/`. */
const KERNEL_FOLDERS = new Set(["/proc", "/sys", "/dev"]);

const SYSTEM_LIMITS: Record<string, string> = {
  ENOSPC: "the box has no inotify watches left. Raise fs.inotify.max_user_watches with sysctl, or watch less",
  EMFILE: "the box has no inotify instances left. Raise fs.inotify.max_user_instances with sysctl",
};

interface Folder {
  /** With a slash at its end. */
  path: string;
  watcher?: FSWatcher;
  /** A file is kept as its stamp. */
  entries: Map<string, Folder | number>;
}

export interface FileChange {
  path: string;
  kind: "added" | "edited" | "removed";
  time: number;
}

export interface TreeOptions {
  root: string;
  filter: PathFilter;
  /** Porthole's own, which is never entered: each run's output would cause the next run. */
  home: string;
  maxFolders: number;
  /** A file that was written after this time counts as changed when it is first seen. */
  since?: number;
  onChange(change: FileChange): void;
  /** Why some of the tree is not watched, as the end of a sentence. */
  onLimit(cause: string): void;
}

/**
 * Reports the files that change under a root. It takes one of the system's watches for each folder, where chokidar
 * and Node's recursive watch take one for each file. An event only says where to look: what changed is found by
 * comparing with what was there, so it does not matter how an editor saves. The folders on the way to the root are
 * watched too, so the root may come and go.
 */
export class FileTree {
  /** Resolves once all that is there is watched. */
  readonly ready: Promise<void>;
  /** A checksum of the paths of its files, in any order. */
  names = 0;
  readonly #top: Folder = { path: "/", entries: new Map() };
  readonly #due = new Map<Folder, Set<string>>();
  readonly #inside: string;
  readonly #home?: Stats;
  #isWorking = false;
  #isFirstLook = true;
  #events = 0;
  #folders = 0;
  #files = 0;

  constructor(private readonly options: TreeOptions) {
    this.#inside = options.root.replace(/\/?$/, "/");
    this.#home = statsOf(options.home, statSync);
    this.#enter(this.#top);
    this.ready = this.#work();
  }

  close(): void {
    this.#forget(this.#top, () => {});
  }

  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;
    while (this.#due.size > 0) {
      await setImmediate();
      if (this.#events >= EVENTS_OF_A_FLOOD) this.#enter(this.#top);
      this.#events = 0;
      this.#examineUntil(performance.now() + SLICE_MS);
    }
    this.#isWorking = false;
    this.#isFirstLook = false;
  }

  #examineUntil(deadline: number): void {
    for (const [folder, names] of this.#due) {
      for (const name of names) {
        if (performance.now() > deadline) return;
        names.delete(name);
        this.#examine(folder, name);
      }
      this.#due.delete(folder);
    }
  }

  #examine(folder: Folder, name: string): void {
    const { root, filter, since = Infinity } = this.options;
    const path = folder.path + name;
    const fromRoot = path.slice(this.#inside.length);
    // Links are followed on the way to the root, and not below it, where they could form a circle.
    const stats = statsOf(path, fromRoot ? lstatSync : statSync);
    const known = folder.entries.get(name);
    const isEntered = stats?.isDirectory() && this.#enters(path, stats);
    if (isEntered && typeof known === "object") return this.#enter(known);

    const isFile = stats?.isFile() || stats?.isSymbolicLink();
    const isTaken = isFile && (fromRoot ? filter.takesFile(fromRoot) : path === root);
    // It leaves out the mode, since a command may well start with a chmod of its own script.
    const stamp = stats && isTaken ? stats.mtimeMs + stats.size + stats.ino : undefined;
    if (!isEntered && stamp === known) return;

    const report = (changed: string, kind: FileChange["kind"], time = Date.now()): void =>
      this.options.onChange({ path: changed, kind, time });
    if (typeof known === "object") this.#forget(known, (file) => report(file, "removed"));
    if (typeof known === "number") this.#count(path, -1);
    if (typeof known === "number" && stamp === undefined) report(path, "removed");
    folder.entries.delete(name);

    if (isEntered) return this.#addFolder(folder, name);
    if (!stats || stamp === undefined) return;
    if (this.#files >= MAX_FILES)
      return this.options.onLimit(`a path has over ${MAX_FILES} files. Watch less`);
    this.#count(path, 1);
    folder.entries.set(name, stamp);
    if (known !== undefined) report(path, "edited");
    else if (!this.#isFirstLook) report(path, "added");
    else if (stats.mtimeMs > since && stats.mtimeMs < Date.now() + 1) report(path, "edited", stats.mtimeMs);
  }

  #enters(path: string, { dev, ino }: Stats): boolean {
    const { root, filter } = this.options;
    // A link may give the home another path.
    const isHome = ino === this.#home?.ino && dev === this.#home.dev;
    const fromRoot = path.slice(this.#inside.length);
    if (fromRoot) return !isHome && !KERNEL_FOLDERS.has(path) && filter.entersFolder(fromRoot);
    if (!isHome || path !== root) return true;
    this.options.onLimit("a path is Porthole's own home, where every run writes. Watch another");
    return false;
  }

  #count(file: string, step: 1 | -1): void {
    this.#files += step;
    this.names += step * crc32(file);
  }

  #addFolder(parent: Folder, name: string): void {
    const folder: Folder = { path: `${parent.path}${name}/`, entries: new Map() };
    const { maxFolders } = this.options;
    if (this.#isInside(folder)) {
      if (this.#folders >= maxFolders)
        return this.options.onLimit(`a path has over ${maxFolders} folders. Watch less`);
      this.#folders += 1;
    }
    parent.entries.set(name, folder);
    this.#enter(folder);
  }

  /** Watches a folder anew, since another may have taken its place, and then looks at all that is or was in it. */
  #enter(folder: Folder): void {
    const onTheWay = this.#isInside(folder)
      ? undefined
      : this.#inside.slice(folder.path.length).split("/")[0];
    const earlier = folder.watcher;
    folder.watcher = this.#watch(folder, onTheWay);
    earlier?.close();
    this.#queue(folder, onTheWay ? [onTheWay] : [...folder.entries.keys(), ...namesIn(folder.path)]);
  }

  #watch(folder: Folder, onlyName?: string): FSWatcher | undefined {
    const onEvent = (kind: string, name: string | null): void => {
      this.#events += 1;
      if (!name || (onlyName && name !== onlyName)) return;
      const known = folder.entries.get(name);
      // A folder's own times and mode say nothing about its files.
      if (kind === "change" && typeof known === "object" && known.watcher) return;
      this.#queue(folder, [name]);
      void this.#work();
    };
    try {
      return watch(folder.path, { persistent: false }, onEvent).on("error", () => {});
    } catch (error) {
      // Otherwise it has just gone, or is not ours to read.
      const limit = SYSTEM_LIMITS[(error as NodeJS.ErrnoException).code ?? ""];
      if (limit) this.options.onLimit(limit);
      return undefined;
    }
  }

  #queue(folder: Folder, names: string[]): void {
    const due = this.#due.get(folder) ?? new Set();
    for (const name of names) due.add(name);
    this.#due.set(folder, due);
  }

  #forget(folder: Folder, onFile: (path: string) => void): void {
    folder.watcher?.close();
    this.#due.delete(folder);
    if (this.#isInside(folder)) this.#folders -= 1;
    for (const [name, entry] of folder.entries) {
      if (typeof entry === "object") {
        this.#forget(entry, onFile);
      } else {
        this.#count(folder.path + name, -1);
        onFile(folder.path + name);
      }
    }
    folder.entries.clear();
  }

  #isInside({ path }: Folder): boolean {
    return path.length >= this.#inside.length;
  }
}

function statsOf(path: string, stat: typeof statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
