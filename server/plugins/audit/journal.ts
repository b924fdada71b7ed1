import { closeSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import type { Prisma } from "../../store/database";
import { FileSync } from "../../store/file-sync";
import type { Home } from "../../store/home";

const FILE_NAME = "audit.journal";
const VERSION = 1;

export type JournalEntry = Prisma.AuditEntryCreateManyInput & { key: string };

/**
 * Holds audit entries until the database has them, and takes them even while that is locked. It has a line of JSON
 * for each. Of the lines that share a key, the last counts.
 */
export class Journal {
  /** What an earlier server left, oldest first. */
  readonly recovered: JournalEntry[];
  /** Since it was last emptied. */
  writtenBytes = 0;
  readonly #fd: number;
  readonly #sync = new FileSync(() => this.#fd);

  constructor(home: Home) {
    const text = home.read(FILE_NAME) ?? "";
    const entries = text.split("\n").flatMap(parseLine);
    this.recovered = [...new Map(entries.map((entry) => [entry.key, entry])).values()];
    this.writtenBytes = text.length;
    this.#fd = openSync(home.path(FILE_NAME), "a", 0o600);
  }

  append(entry: JournalEntry): void {
    // The newline comes first, to end a line that was torn.
    const line = `\n${JSON.stringify({ version: VERSION, ...entry })}`;
    writeFileSync(this.#fd, line);
    this.writtenBytes += line.length;
    this.#sync.noteWrite();
  }

  sync(): Promise<void> {
    return this.#sync.now();
  }

  empty(): void {
    ftruncateSync(this.#fd);
    this.writtenBytes = 0;
  }

  async close(): Promise<void> {
    await this.sync().finally(() => closeSync(this.#fd));
  }
}

function parseLine(line: string): JournalEntry[] {
  try {
    const { version, ...entry } = JSON.parse(line) as JournalEntry & { version: number };
    return version === VERSION ? [entry] : [];
  } catch {
    return [];
  }
}
