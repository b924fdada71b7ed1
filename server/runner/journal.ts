import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { syncSoon } from "../output/disk-sync";
import { withSpareDescriptor } from "../system/descriptors";
import type { RunRecord } from "./protocol";

const JOURNAL_VERSION = 1;
const MAX_LINES = 16;
const RETRY_MS = 1000;

/** What a later runner needs to report a run, and to find what is left of it. */
export interface JournalEntry {
  record: RunRecord;
  bootId: string;
  leaderStart: string;
  spare: string[];
  memoryLimitMb?: number;
}

/**
 * One file for each run that the server has not yet stored for good. Its last whole line is the run's state.
 * Appending takes a fraction of the time of replacing a file, which ext4 answers by writing it to the disk.
 */
export class Journal {
  readonly #lines = new Map<string, number>();
  readonly #unsaved = new Map<string, JournalEntry>();
  #willRetry = false;

  constructor(private readonly directory: string) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  }

  /** False while some state is only in memory. */
  get isComplete(): boolean {
    return this.#unsaved.size === 0;
  }

  save(entry: JournalEntry): void {
    const { id } = entry.record;
    const path = this.#pathOf(id);
    // The newline comes first, to end a line that was torn.
    const line = `\n${JSON.stringify({ version: JOURNAL_VERSION, ...entry })}`;
    const lines = this.#lines.get(id) ?? 0;
    try {
      if (lines === 0 || this.#unsaved.has(id)) mkdirSync(this.directory, { mode: 0o700, recursive: true });
      if (lines < MAX_LINES) {
        withSpareDescriptor(() => appendFileSync(path, line, { mode: 0o600 }));
      } else {
        withSpareDescriptor(() => writeFileSync(`${path}.tmp`, line, { mode: 0o600 }));
        renameSync(`${path}.tmp`, path);
      }
      syncSoon(path);
      if (lines % MAX_LINES === 0) syncSoon(this.directory);
      this.#lines.set(id, (lines % MAX_LINES) + 1);
      this.#unsaved.delete(id);
    } catch (error) {
      // A full disk must not end the runs. A connected server is still told.
      if (!this.#unsaved.has(id)) console.error(`Could not record the state of ${id}:`, error);
      this.#unsaved.set(id, entry);
      if (!this.#willRetry) setTimeout(() => this.#saveUnsaved(), RETRY_MS);
      this.#willRetry = true;
    }
  }

  remove(runId: string): void {
    this.#lines.delete(runId);
    this.#unsaved.delete(runId);
    rmSync(this.#pathOf(runId), { force: true });
  }

  load(): JournalEntry[] {
    const names = readdirSync(this.directory).filter((name) => name.endsWith(".json"));
    return names.flatMap((name) => {
      const lines = readFileSync(join(this.directory, name), "utf8").split("\n");
      const entry = lines.flatMap(parseLine).at(-1);
      if (!entry)
        console.error(`Skipping the journal entry ${name}, which has no line that this release reads.`);
      return entry ?? [];
    });
  }

  #saveUnsaved(): void {
    this.#willRetry = false;
    for (const entry of this.#unsaved.values()) this.save(entry);
  }

  #pathOf(runId: string): string {
    return join(this.directory, `${runId}.json`);
  }
}

function parseLine(line: string): JournalEntry[] {
  try {
    const entry = JSON.parse(line) as JournalEntry & { version: number };
    return entry.version === JOURNAL_VERSION ? [entry] : [];
  } catch {
    return [];
  }
}
