import type { FileChange } from "./file-tree";

/** Changes that lead to one restart, once they have been quiet for a while. */
export class Burst {
  /** The latest comes last. */
  readonly #changes = new Map<string, FileChange>();
  #timer?: NodeJS.Timeout;
  #waitMs?: number;

  constructor(private readonly onQuiet: () => void) {}

  get keys(): Iterable<string> {
    return this.#changes.keys();
  }

  /** The file to name, with the time of the last change. Undefined while it is empty. */
  get summary(): FileChange | undefined {
    const changes = [...this.#changes.values()];
    // The last thing that an editor does may be to remove its own scratch file.
    const named = changes.findLast(({ kind }) => kind !== "removed") ?? changes.at(-1);
    return named && { ...named, time: changes.reduce((latest, { time }) => Math.max(latest, time), 0) };
  }

  add(key: string, change: FileChange, waitMs: number): void {
    const earlier = this.#changes.get(key);
    const hidesAnother =
      earlier?.kind === "added" && change.kind === "removed" && earlier.path !== change.path;
    this.#changes.delete(key);
    this.#changes.set(key, {
      ...(hidesAnother ? earlier : change),
      time: Math.max(change.time, earlier?.time ?? 0),
    });
    if (waitMs === this.#waitMs) return void this.#timer?.refresh();
    clearTimeout(this.#timer);
    this.#waitMs = waitMs;
    this.#timer = setTimeout(this.onQuiet, waitMs).unref();
  }

  remove(key: string): void {
    this.#changes.delete(key);
  }

  clear(): void {
    this.#changes.clear();
    clearTimeout(this.#timer);
    this.#waitMs = undefined;
  }
}
