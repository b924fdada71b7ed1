import { createHash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";
import { PortholeError } from "../kernel/errors";
import { SQLITE } from "../kernel/trouble";

// Prisma's own bookkeeping table, so that its tools can read the database too.
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id TEXT PRIMARY KEY NOT NULL,
    checksum TEXT NOT NULL,
    finished_at DATETIME,
    migration_name TEXT NOT NULL,
    logs TEXT,
    rolled_back_at DATETIME,
    started_at DATETIME NOT NULL DEFAULT current_timestamp,
    applied_steps_count INTEGER UNSIGNED NOT NULL DEFAULT 0
  )`;

const RECORD_MIGRATION = `
  INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
  VALUES (?, ?, ?, current_timestamp, 1)`;

export function listMigrations(root: string): { name: string; sql: string }[] {
  return readdirSync(root)
    .filter((name) => /^\d/.test(name))
    .toSorted()
    .map((name) => ({ name, sql: readFileSync(join(root, name, "migration.sql"), "utf8") }));
}

/** Without a write-ahead log the file is whole, and can be read without making one. */
function forReading(file: string): string {
  return existsSync(`${file}-wal`) ? file : `${pathToFileURL(file).href}?immutable=1`;
}

export function assertIntact(file: string): void {
  const verdicts = withDatabase(forReading(file), (database) => {
    const valuesOf = (query: string): string[] => database.prepare(query).pluck().all() as string[];
    // The first release has a full-text index, whose state is of no concern, since a migration drops it.
    const hasIndex = valuesOf("SELECT name FROM sqlite_master WHERE name = 'RunWords'").length > 0;
    const others = "SELECT quote(name) FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'RunWords*'";
    return (hasIndex ? valuesOf(others) : ["1"]).flatMap((scope) => valuesOf(`PRAGMA quick_check(${scope})`));
  });
  if (verdicts.some((verdict) => verdict !== "ok"))
    throw Object.assign(new Error("database disk image is malformed"), { rawCode: SQLITE.CORRUPT });
}

export function assertNotNewer(file: string, root: string): void {
  const known = listMigrations(root).map(({ name }) => name);
  if (withDatabase(forReading(file), appliedTo).every((name) => known.includes(name))) return;
  const message = `${file} was written by a newer release of Porthole. Upgrade, or use another --home.`;
  throw new PortholeError("conflict", message);
}

/** Applies the migrations that `file` lacks, each wholly or not at all. */
export function migrate(file: string, root: string): void {
  withDatabase(file, (database) => {
    database.exec(CREATE_LEDGER);
    const applied = appliedTo(database);

    // With foreign keys on, rebuilding a table deletes its children. A transaction ignores this switch.
    database.exec("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF");
    const apply = database.transaction((name: string, sql: string) => {
      database.exec(sql);
      const broken = database.prepare("PRAGMA foreign_key_check").all();
      if (broken.length > 0) throw new Error(`The migration ${name} would break a foreign key.`);
      database
        .prepare(RECORD_MIGRATION)
        .run(randomUUID(), createHash("sha256").update(sql).digest("hex"), name);
    });
    const due = listMigrations(root).filter(({ name }) => !applied.includes(name));
    for (const { name, sql } of due) apply.immediate(name, sql);
    if (due.length > 0 && applied.length > 0) compact(database);
  });
}

/** Free pages may hold what an earlier release deleted, such as a removed run's variables. */
function compact(database: Sqlite.Database): void {
  try {
    database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch {
    // There is no room for a second copy. The database is whole without this.
  }
}

function appliedTo(database: Sqlite.Database): string[] {
  const ledgers = database.prepare("SELECT name FROM sqlite_master WHERE name = '_prisma_migrations'").all();
  if (ledgers.length === 0) return [];
  return database.prepare("SELECT migration_name FROM _prisma_migrations").pluck().all() as string[];
}

function withDatabase<Result>(file: string, work: (database: Sqlite.Database) => Result): Result {
  const database = new Sqlite(file);
  try {
    database.exec("PRAGMA busy_timeout = 5000");
    return work(database);
  } finally {
    database.close();
  }
}
