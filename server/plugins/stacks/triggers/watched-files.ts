import { lstatSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { FileWatch, WatchRoot } from "../definition";
import { Burst } from "./burst";
import { type FileChange, FileTree } from "./file-tree";
import { LOOP_RESTARTS, LoopGuard, type Suspicion } from "./loop-guard";
import { pathFilter } from "./path-filter";

export const DEFAULT_DEBOUNCE_MS = 300;
const MAX_FOLDERS = 50_000;
/** Files that come and go count as one, since a service may give each a new name. */
const ANY_NEW_OR_REMOVED = "";

export interface WatchOptions {
  /** Files are named from here. */
  directory: string;
  /** Porthole's own. */
  home: string;
  /** Files that were written after this time, while nothing watched, count as changed. */
  since?: number;
  /** What `names` was at that time. */
  names?: number;
  /** Whether a change at that time calls for a restart. */
  matters(time: number): boolean;
  restart(file: string): void;
  onProblem(): void;
}

/** Asks for one restart after each burst of changes to a service's files. */
export class WatchedFiles {
  readonly ready: Promise<unknown>;
  readonly #trees: FileTree[];
  readonly #linked = new Map<WatchRoot, FileTree>();
  readonly #saved: Burst = new Burst(() => this.#onQuiet(this.#saved));
  /** What the service seems to write itself. It waits apart, so that it holds up no save. */
  readonly #suspected: Burst = new Burst(() => this.#onQuiet(this.#suspected));
  #guard: LoopGuard;
  #loop?: string;
  #limit?: string;
  #isClosed = false;

  constructor(
    readonly watch: FileWatch,
    private readonly options: WatchOptions,
  ) {
    this.#guard = new LoopGuard(watch.debounceMs);
    this.#trees = watch.roots.map((root) =>
      this.#treeOf(root, root.path, options.since, (change) => {
        if (change.path === root.path) this.#followLink(root);
        this.#onChange(root, change);
      }),
    );
    for (const root of watch.roots) this.#followLink(root, options.since);
    this.ready = Promise.all([...this.#trees, ...this.#linked.values()].map((tree) => tree.ready)).then(() =>
      this.#compareNames(),
    );
  }

  /** Why a change may not restart the service, or not yet. */
  get problem(): string | undefined {
    return this.#loop ?? this.#limit;
  }

  /** A checksum of the paths of all the files. Undefined if a limit has left some out. */
  get names(): number | undefined {
    return this.#limit ? undefined : this.#trees.reduce((sum, tree) => sum + tree.names, 0);
  }

  forgetRestarts(): void {
    this.#guard = new LoopGuard(this.watch.debounceMs);
  }

  close(): void {
    for (const tree of [...this.#trees, ...this.#linked.values()]) tree.close();
    this.#isClosed = true;
    this.#clear();
  }

  #treeOf(
    root: WatchRoot,
    path: string,
    since: number | undefined,
    onChange: (change: FileChange) => void,
  ): FileTree {
    return new FileTree({
      root: path,
      filter: pathFilter(root, this.watch.defaultExcludes),
      home: this.options.home,
      maxFolders: this.watch.maxFolders ?? MAX_FOLDERS,
      since,
      onChange,
      onLimit: (cause) => this.#onLimit(cause),
    });
  }

  /** An edit through a link shows only in the folder of the file that it leads to. */
  #followLink(root: WatchRoot, since?: number): void {
    this.#linked.get(root)?.close();
    this.#linked.delete(root);
    const file = linkedFileOf(root.path);
    const onChange = (change: FileChange): void => this.#onChange(root, { ...change, path: root.path });
    if (file) this.#linked.set(root, this.#treeOf(root, file, since, onChange));
  }

  /** A file that was removed or renamed while nothing watched has left no time to go by. */
  #compareNames(): void {
    const [before, now, [root]] = [this.options.names, this.names, this.watch.roots];
    if (this.#isClosed || !root || before === undefined || now === undefined || before === now) return;
    const path = this.watch.roots.length === 1 ? this.#shown(root, root.path) : "a watched path";
    this.#saved.add(ANY_NEW_OR_REMOVED, { path, kind: "removed", time: Date.now() }, this.watch.debounceMs);
  }

  #onChange(root: WatchRoot, { path, kind, time }: FileChange): void {
    const change = { path: this.#shown(root, path), kind, time };
    const key = kind === "edited" ? path : ANY_NEW_OR_REMOVED;
    const suspicion = this.#guard.onChange(key);
    if (!suspicion) return this.#saved.add(key, change, this.watch.debounceMs);
    this.#saved.remove(key);
    this.#suspected.add(key, change, suspicion.waitMs);
    if (!this.#loop) this.#setLoop(explain(change.path, suspicion));
  }

  #onQuiet(burst: Burst): void {
    const { summary } = burst;
    if (summary && this.options.matters(summary.time)) {
      this.#guard.onRestart(burst === this.#suspected ? burst.keys : []);
      this.#clear();
      this.options.restart(summary.path);
    }
    burst.clear();
    if (!this.#suspected.summary) this.#setLoop(undefined);
  }

  #clear(): void {
    this.#saved.clear();
    this.#suspected.clear();
  }

  #setLoop(loop: string | undefined): void {
    if (loop === this.#loop) return;
    this.#loop = loop;
    this.options.onProblem();
  }

  #onLimit(cause: string): void {
    if (this.#limit) return;
    this.#limit = `Not all of its files are watched, because ${cause}, and then restart it.`;
    this.options.onProblem();
  }

  #shown({ path: root, shownPath }: WatchRoot, path: string): string {
    if (shownPath !== undefined) return join(shownPath, relative(root, path));
    return relative(this.options.directory, path) || ".";
  }
}

function explain(file: string, { kind, waitMs }: NonNullable<Suspicion>): string {
  const fix = "If it writes that file itself, stop watching it.";
  if (kind === "busy") return `It is not restarted for ${file} while that keeps changing. ${fix}`;
  return (
    `${file} has changed after each of ${LOOP_RESTARTS} restarts, which looks like a loop. ` +
    `The next restart waits until that file has been quiet for ${waitMs / 1000} s. ${fix}`
  );
}

function linkedFileOf(path: string): string | undefined {
  try {
    return lstatSync(path).isSymbolicLink() && statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}
