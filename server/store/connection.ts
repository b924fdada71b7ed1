import { openSync, statSync } from "node:fs";
import Sqlite from "libsql";
import { LRUCache } from "lru-cache";
import { FileSync } from "./file-sync";

// SQLite waits for another program's lock on the server's only thread.
const LOCK_PATIENCE_MS = 100;
const MAX_KEPT_STATEMENTS = 200;

interface Query {
  sql: string;
  args: unknown[];
}

interface Result {
  columns: string[];
  columnTypes: string[];
  rows: unknown[][];
  rowsAffected: number;
}

interface Prepared extends Pick<Result, "columns" | "columnTypes"> {
  statement: Sqlite.Statement;
}

interface Transaction {
  execute: (query: Query) => Result;
  commit: () => void;
  rollback: () => void;
}

/**
 * What Prisma's adapter needs of libsql's client. That client opens a new connection after each transaction,
 * prepares each statement anew, and after meeting a lock reports later writes as done without committing them.
 * The adapter lets one query or transaction run at a time, so one connection is enough.
 */
export class Connection {
  /** SQLite could sync each commit itself, but on the server's only thread. */
  readonly writeAheadLog: FileSync;
  readonly #database: Sqlite.Database;
  readonly #prepared = new LRUCache<string, Prepared>({ max: MAX_KEPT_STATEMENTS });

  constructor(private readonly file: string) {
    this.#database = new Sqlite(file);
    this.#database.exec(
      `PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA busy_timeout = ${LOCK_PATIENCE_MS}`,
    );
    let logFd: number | undefined;
    this.writeAheadLog = new FileSync(() => (logFd ??= openSync(`${file}-wal`, "r")));
  }

  get isFree(): boolean {
    return this.#database.open && !this.#database.inTransaction;
  }

  execute(query: Query): Result {
    if (/^\s*SELECT\b/.test(query.sql)) return this.#run(query);
    // A prepared statement that meets a lock stays unfinished, and libsql cannot reset it. This one never does.
    const transaction = this.transaction();
    try {
      const result = transaction.execute(query);
      transaction.commit();
      return result;
    } finally {
      transaction.rollback();
    }
  }

  transaction(): Transaction {
    const database = this.#database;
    database.exec("BEGIN IMMEDIATE");
    return {
      execute: (query) => this.#run(query),
      commit: () => {
        database.exec("COMMIT");
        this.writeAheadLog.noteWrite();
      },
      // After some failures, such as a full disk, SQLite has already rolled back.
      rollback: () => void (database.inTransaction && database.exec("ROLLBACK")),
    };
  }

  /** Moves the write-ahead log into the main file. False if another program is in the way, or the disk is full. */
  emptyLog(): boolean {
    try {
      this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
      return statSync(`${this.file}-wal`).size === 0;
    } catch {
      return false;
    }
  }

  close(): void {
    // libsql really closes only at a garbage collection, and a backup may be of the main file alone.
    this.emptyLog();
    this.#database.close();
  }

  #run({ sql, args }: Query): Result {
    const { statement, columns, columnTypes } = this.#prepare(sql);
    const values = args.map((value) => (typeof value === "boolean" ? Number(value) : value));
    if (columns.length === 0)
      return { columns, columnTypes, rows: [], rowsAffected: statement.run(values).changes };
    return { columns, columnTypes, rows: statement.all(values) as unknown[][], rowsAffected: 0 };
  }

  #prepare(sql: string): Prepared {
    const known = this.#prepared.get(sql);
    if (known) return known;
    const statement = this.#database.prepare(sql);
    const definitions = statement.columns();
    if (definitions.length > 0) statement.raw(true);
    const prepared = {
      statement,
      columns: definitions.map(({ name }) => name),
      columnTypes: definitions.map(({ type }) => type ?? ""),
    };
    this.#prepared.set(sql, prepared);
    return prepared;
  }
}
