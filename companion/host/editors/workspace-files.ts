import { type FSWatcher, watch } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isWithin } from "../../../server/system/paths";
import { textOf } from "./documents";
import { holdsSource } from "./source-folders";

/** Each folder costs one of the account's inotify watches. */
export const MAX_FOLDERS = 2000;
const MAX_FILES = 50_000;
const MAX_TOUCHED = 5000;
const MAX_KEPT_LENGTH = 8_000_000;
/** By then, a language server has heard of a change by itself. */
const RECENT_MS = 30_000;

export interface Change {
  path: string;
  time: number;
  /** When the file came or went, if that is part of the change. */
  arrivalTime?: number;
}

/**
 * The workspace's files, and which of them have just changed. The editor's own watcher tells of a change some
 * tenths of a second late, by when an agent has asked its next question.
 */
export class WorkspaceFiles {
  /** Shallow ones first. */
  readonly paths = new Set<string>();
  /** Rises whenever a file comes or goes, or a config of TypeScript's changes. */
  revision = 0;
  isPartial = false;
  /** Any file may have changed up to this time, unseen. */
  blindUntil = performance.now();
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #touched = new Map<string, number>();
  readonly #changes = new Map<string, Change>();
  readonly #texts = new Map<string, string>();
  #keptLength = 0;
  #work: Promise<void>;
  #isDisposed = false;

  constructor(private readonly roots: string[]) {
    this.#work = this.#walk(roots);
  }

  /** Brings `paths` up to date as well. */
  async recentChanges(): Promise<Change[]> {
    // The kernel's notice of a write may be waiting in this same turn of the event loop.
    await nextTurn();
    await (this.#work = this.#work.then(() => this.#takeIn()));
    for (const { path, time } of this.#changes.values())
      if (performance.now() - time > RECENT_MS) this.#changes.delete(path);
    return [...this.#changes.values()];
  }

  /** As of the last `recentChanges`. Each search looks through the same files, so their texts are kept. */
  async textOf(path: string): Promise<string> {
    const kept = this.#texts.get(path);
    if (kept !== undefined) return kept;
    const change = this.#changes.get(path);
    const text = await textOf(path);
    const wouldHear = this.#watchers.has(dirname(path)) && this.#changes.get(path) === change;
    if (wouldHear && !this.#texts.has(path) && this.#keptLength + text.length <= MAX_KEPT_LENGTH) {
      this.#texts.set(path, text);
      this.#keptLength += text.length;
    }
    return text;
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  async #takeIn(): Promise<void> {
    const touched = [...this.#touched];
    this.#touched.clear();
    if (touched.length >= MAX_TOUCHED) return this.#walkAgain(this.roots, performance.now());
    for (const [path, time] of touched) {
      const stats = await lstat(path).catch(() => undefined);
      if (this.#watchers.has(path) || (stats?.isDirectory() && holdsSource(path, this.roots)))
        await this.#walkAgain([path], time);
      else this.#note(path, time, stats?.isFile() ?? false);
    }
  }

  #note(path: string, time: number, exists: boolean): void {
    const existed = this.paths.has(path);
    if (!exists && !existed) return;
    this.#forget(path);
    if (exists) this.paths.add(path);
    else this.paths.delete(path);
    if (exists !== existed || /[jt]sconfig[^/]*\.json$/.test(path)) this.revision += 1;
    const arrivalTime = exists === existed ? this.#changes.get(path)?.arrivalTime : time;
    this.#changes.set(path, { path, time, arrivalTime });
  }

  #forget(path: string): void {
    this.#keptLength -= this.#texts.get(path)?.length ?? 0;
    this.#texts.delete(path);
  }

  async #walkAgain(folders: string[], time: number): Promise<void> {
    const isInside = (path: string): boolean => folders.some((one) => isWithin(path, one));
    for (const path of this.paths) {
      if (!isInside(path)) continue;
      this.paths.delete(path);
      this.#forget(path);
    }
    for (const [path, watcher] of this.#watchers) {
      if (!isInside(path)) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
    await this.#walk(folders);
    this.blindUntil = Math.max(this.blindUntil, time);
  }

  async #walk(from: string[]): Promise<void> {
    const queue = [...from];
    for (const folder of queue) {
      if (this.#isDisposed) return;
      if (this.#watchers.size >= MAX_FOLDERS || this.paths.size >= MAX_FILES) {
        this.isPartial = true;
        break;
      }
      this.#watch(folder);
      for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
        const path = join(folder, entry.name);
        if (entry.isFile()) this.paths.add(path);
        else if (entry.isDirectory() && holdsSource(path, this.roots)) queue.push(path);
      }
    }
    this.revision += 1;
  }

  #watch(folder: string): void {
    if (this.#watchers.has(folder)) return;
    try {
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        if (name && this.#touched.size < MAX_TOUCHED)
          this.#touched.set(join(folder, name), performance.now());
      });
      this.#watchers.set(
        folder,
        watcher.on("error", () => watcher.close()),
      );
    } catch {
      // It has gone, or the account has no watch left. The language server's own watcher remains.
    }
  }
}
