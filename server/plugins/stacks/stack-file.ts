import { unwatchFile, watchFile } from "node:fs";
import { messageOf } from "../../kernel/errors";
import { stampOf } from "../../store/file-stamp";
import { headFileOf } from "../../system/checkout";
import { folderOf, type StackFormat, type StackSource } from "./definition";
import { type LoadedStack, loadStack } from "./loading";
import type { PortChoice } from "./ports/choice";

const WATCH_INTERVAL_MS = 1000;

/** What a stack's files say now, which may differ from what is running. */
export class StackFile {
  /** The last content that could be loaded. */
  loaded?: LoadedStack;
  error?: string;
  /** Each file's stamp from just before it was read, so that a save which was under way counts as a change. */
  #stamps?: Map<string, string>;
  readonly #onFileChange = (): void => this.refresh();

  constructor(
    private readonly formats: () => StackFormat[],
    private readonly source: () => StackSource,
    private readonly onChange: () => void,
    private readonly portsInForce?: () => PortChoice,
  ) {}

  /** Reads the files again if any has changed. */
  refresh(): void {
    if (this.#stamps && [...this.#stamps].every(([file, stamp]) => stampOf(file) === stamp)) return;
    try {
      this.load();
    } catch {
      // It is kept in `error`.
    }
  }

  load(ports = this.portsInForce?.()): LoadedStack {
    const stamps = new Map<string, string>();
    const onFile = (file: string): void => void stamps.set(file, stamps.get(file) ?? stampOf(file));
    const folder = folderOf(this.source().file);
    // The status has the branch.
    const head = headFileOf(folder);
    if (head) onFile(head);
    try {
      this.loaded = loadStack(this.formats(), this.source(), onFile, ports);
      this.error = undefined;
      return this.loaded;
    } catch (error) {
      this.error = messageOf(error);
      // A large folder goes some time after the stack's file has.
      onFile(folder);
      throw error;
    } finally {
      this.#watch(stamps);
      this.onChange();
    }
  }

  close(): void {
    this.#watch(new Map());
  }

  #watch(stamps: Map<string, string>): void {
    for (const file of this.#stamps?.keys() ?? [])
      if (!stamps.has(file)) unwatchFile(file, this.#onFileChange);
    for (const file of stamps.keys()) {
      if (!this.#stamps?.has(file))
        watchFile(file, { interval: WATCH_INTERVAL_MS, persistent: false }, this.#onFileChange);
    }
    this.#stamps = stamps;
  }
}
