/** Writes tests/fixtures/homes/VERSION: a home that this release has used, and what the release answers from it. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { FIXTURE_ROOT, HOMES, type KeptHome, moveTurnRecords } from "../../support/homes";
import { Porthole, ROOT } from "../../support/porthole";
import { questionsAbout } from "./questions";
import { CONFIG, useEverything } from "./use";

/** A backup needs none of these, and the database is kept as text. */
const LEFT_OUT = /\/(logs|runner|cache|server\.(json|lock)|porthole\.db.*|porthole\.d\.ts)$/;

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as { version: string };
const target = join(HOMES, version);
if (existsSync(target)) {
  console.error(`${target} is there already. A released version's home must never change.`);
  process.exit(1);
}

function withDatabase<Result>(home: string, use: (database: Sqlite.Database) => Result): Result {
  const database = new Sqlite(join(home, "porthole.db"));
  try {
    return use(database);
  } finally {
    database.close();
  }
}

function dump(database: Sqlite.Database): string {
  const column = (query: string): string[] => database.prepare(query).pluck().all() as string[];
  const schema = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name != 'sqlite_sequence'";
  const tables = column(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name",
  );
  const rows = tables.flatMap((table) => {
    const fields = column(`SELECT name FROM pragma_table_info('${table}')`).map((name) => `quote("${name}")`);
    const values = column(`SELECT ${fields.join(" || ',' || ")} FROM "${table}"`);
    return values.map((row) => `REPLACE INTO "${table}" VALUES(${row})`);
  });
  return [...column(schema), ...rows].map((statement) => `${statement};\n`).join("");
}

await using porthole = new Porthole({ config: CONFIG });
await porthole.start();
const secrets = await useEverything(porthole);
await porthole.cli(["shutdown"]);
// No tool gives a credential more than a year, and the fixture has to outlast that.
withDatabase(porthole.home, (database) =>
  database.exec("UPDATE Credential SET expiresAt = '2999-01-01T00:00:00.000+00:00' WHERE expiresAt NOT NULL"),
);

await porthole.start();
const kept: KeptHome = { secrets, answers: await questionsAbout(porthole, secrets) };
await porthole.cli(["shutdown"]);

const portable = (text: string): string => text.replaceAll(porthole.directory, FIXTURE_ROOT);
mkdirSync(target);
cpSync(porthole.project, join(target, "project"), { recursive: true });
cpSync(porthole.home, join(target, "home"), { recursive: true, filter: (path) => !LEFT_OUT.test(path) });
moveTurnRecords(join(target, "home"), porthole.directory, FIXTURE_ROOT);
writeFileSync(join(target, "porthole.sql"), portable(withDatabase(porthole.home, dump)));
writeFileSync(join(target, "answers.json"), `${portable(JSON.stringify(kept, undefined, 1))}\n`);
console.log(`Wrote ${target}: ${readdirSync(target).join(", ")}.`);
