/**
 * `npm run migration -- NAME` writes the migration from prisma/migrations to schema.prisma, and without a
 * name fails if one is missing. It uses Prisma's WebAssembly engine, since the native one is a download.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { bindMigrationAwareSqlAdapterFactory, type SqlDriverAdapter } from "@prisma/driver-adapter-utils";
import type { SchemaEngine } from "@prisma/schema-engine-wasm";
import { MIGRATIONS_ROOT, PACKAGE_ROOT } from "../server/store/installation";
import { listMigrations } from "../server/store/migrate";

const BINDINGS = "@prisma/schema-engine-wasm/schema_engine_bg";

interface Bindings extends WebAssembly.ModuleImports {
  SchemaEngine: typeof SchemaEngine;
  __wbg_set_wasm: (exports: WebAssembly.Exports) => void;
}

/** The engine runs a whole migration as one statement, of which libsql would run only the first. */
class ScriptAdapter extends PrismaLibSql {
  override async connectToShadowDb(): Promise<SqlDriverAdapter> {
    const database = await super.connectToShadowDb();
    database.executeRaw = ({ sql }) => database.executeScript(sql).then(() => 0);
    return database;
  }
}

async function loadEngine(schema: string): Promise<SchemaEngine> {
  const bindings = (await import(BINDINGS)) as Bindings;
  const wasm = readFileSync(
    createRequire(import.meta.url)
      .resolve(BINDINGS)
      .replace(/\.js$/, ".wasm"),
  );
  const { instance } = await WebAssembly.instantiate(wasm, { "./schema_engine_bg.js": bindings });
  bindings["__wbg_set_wasm"](instance.exports);
  (instance.exports["__wbindgen_start"] as () => void)();
  const adapter = bindMigrationAwareSqlAdapterFactory(new ScriptAdapter({ url: ":memory:" }));
  return bindings.SchemaEngine.new({ datamodels: [["schema.prisma", schema]] }, () => {}, adapter);
}

const schema = readFileSync(join(PACKAGE_ROOT, "prisma", "schema.prisma"), "utf8");
const migrations = listMigrations(MIGRATIONS_ROOT);
const engine = await loadEngine(schema);
const difference = await engine.diff({
  from: {
    tag: "migrations",
    baseDir: MIGRATIONS_ROOT,
    lockfile: { path: "migration_lock.toml", content: 'provider = "sqlite"' },
    shadowDbInitScript: "",
    migrationDirectories: migrations.map(({ name, sql }) => ({
      path: name,
      migrationFile: { path: "migration.sql", content: { tag: "ok", value: sql } },
    })),
  },
  to: { tag: "schemaDatamodel", files: [{ path: "schema.prisma", content: schema }] },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});

const name = process.argv[2];
if (difference.exitCode === 0) {
  console.log("The migrations match the schema.");
} else if (name) {
  const directory = join(MIGRATIONS_ROOT, `${String(migrations.length + 1).padStart(4, "0")}_${name}`);
  mkdirSync(directory);
  writeFileSync(join(directory, "migration.sql"), `${difference.stdout?.trimEnd()}\n`);
  console.log(`Wrote ${directory}.`);
} else {
  console.error(`The schema has changes that no migration makes. Run \`npm run migration -- NAME\`.\n`);
  console.error(difference.stdout);
  process.exitCode = 1;
}
