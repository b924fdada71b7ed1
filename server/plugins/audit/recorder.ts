import { RateLimit } from "../../access/rate-limit";
import type { Auditor, Call } from "../../kernel/activity";
import { messageOf, nothingChanged, troubleIn } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { Logger } from "../../kernel/logger";
import type { Database } from "../../store/database";
import { WriteQueue } from "../../store/write-queue";
import { activityOf, type Audited, entryOf } from "./entries";
import type { Journal, JournalEntry } from "./journal";

const MINUTE_MS = 60_000;
const MAX_JOURNAL_BYTES = 256 * 1024;
const BATCH_DELAY_MS = 5;

// After a crash the journal may repeat entries, and on SQLite Prisma's `createMany` cannot skip those.
const INSERT_BATCH = `
  INSERT OR IGNORE INTO AuditEntry (key, time, userName, userId, kind, credentialId, action, door, outcome, details)
  SELECT value ->> 'key', value ->> 'time', value ->> 'userName', value ->> 'userId', value ->> 'kind',
    value ->> 'credentialId', value ->> 'action', value ->> 'door', value ->> 'outcome', value ->> 'details'
  FROM json_each(?)`;

/** Writes each entry to the journal at once, and moves entries to the database in batches. */
export class Recorder implements Auditor {
  readonly name = "trail";
  // Whoever has no account must not be able to fill the disk.
  readonly #strangers = new RateLimit(300, MINUTE_MS);
  /** The calls that are under way, as they will be recorded if the server dies first. */
  readonly #begun = new Map<Call, JournalEntry>();
  #batch: JournalEntry[];
  #isClosed = false;
  readonly #writes = new WriteQueue(() => this.#write());

  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly log: Logger,
    private readonly onWrite: () => void,
  ) {
    this.#batch = journal.recovered.splice(0);
  }

  begin(call: Call): void {
    const entry = entryOf(newId(), { ...activityOf(call), outcome: "interrupted" });
    const failure = this.#journalise(entry);
    if (failure && !call.tool.essential)
      throw nothingChanged(
        troubleIn(failure) ?? `The audit trail cannot be written (${messageOf(failure)}).`,
      );
    this.#begun.set(call, entry);
  }

  end(call: Call): void {
    const begun = this.#begun.get(call);
    this.#begun.delete(call);
    if (begun) this.#add(entryOf(begun.key, activityOf(call)));
    else this.record(activityOf(call));
  }

  record(activity: Audited): void {
    const { caller, details } = activity;
    const isStranger = !caller || caller.kind === "share";
    const excess = isStranger ? this.#strangers.use(caller?.credential_id ?? "") : 0;
    if (excess > 1) return;
    const note =
      excess === 1 ? "There were too many of these, so the rest of this minute's are left out." : undefined;
    this.#add(entryOf(newId(), { ...activity, details: { note, ...details } }));
  }

  async sync(): Promise<void> {
    await Promise.all([this.journal.sync(), this.database.sync()]);
  }

  /** Resolves once the database has every entry, or has refused them for now. */
  flush(): Promise<void> {
    return this.#writes.flush();
  }

  async close(): Promise<void> {
    await this.flush();
    await this.#writes.add(() => this.#emptyJournal());
    await this.#writes.close();
    this.#isClosed = true;
    await this.journal.close();
  }

  #add(entry: JournalEntry): void {
    // It then waits in memory, and its call's first line stands in for it.
    this.#journalise(entry);
    if (this.#batch.push(entry) === 1) this.#writes.flushLater(BATCH_DELAY_MS);
  }

  /** Returns the error, if it could not. */
  #journalise(entry: JournalEntry): unknown {
    if (this.#isClosed) return new Error("Porthole is stopping");
    try {
      return this.journal.append(entry);
    } catch (error) {
      return error;
    }
  }

  async #write(): Promise<void> {
    const entries = this.#batch.splice(0);
    if (entries.length === 0) return;
    try {
      await this.database.$executeRawUnsafe(INSERT_BATCH, JSON.stringify(entries));
    } catch (error) {
      if (!troubleIn(error)) this.log.error({ err: error }, "Audit entries could not be stored");
      this.#batch = [...entries, ...this.#batch];
      return this.#writes.flushLater();
    }
    this.onWrite();
    if (this.journal.writtenBytes > MAX_JOURNAL_BYTES) await this.#emptyJournal();
  }

  async #emptyJournal(): Promise<void> {
    await this.database.sync();
    if (this.#batch.length > 0) return;
    this.journal.empty();
    for (const entry of this.#begun.values()) this.#journalise(entry);
  }
}
