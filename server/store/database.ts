import { existsSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { messageOf, PortholeError, troubleIn } from "../kernel/errors";
import { Connection } from "./connection";
import { PrismaClient } from "./generated/client";
import type { Home } from "./home";
import { MIGRATIONS_ROOT } from "./installation";
import { assertIntact, assertNotNewer, migrate } from "./migrate";

export { Prisma } from "./generated/client";
export type { Credential as CredentialRow, Run as RunRow, User as UserRow } from "./generated/client";
export type Database = PrismaClient & {
  /** Resolves once all that has been written would outlast a power cut. */
  sync(): Promise<void>;
  /** For after secrets have been deleted, of which the write-ahead log still has copies. */
  eraseDeleted(): void;
};

const FILE_NAME = "porthole.db";
const ERASE_RETRY_MS = 5000;

type LibsqlClient = ReturnType<PrismaLibSql["createClient"]>;

class Adapter extends PrismaLibSql {
  connection?: Connection;

  override createClient({ url }: { url: string }): LibsqlClient {
    this.connection = new Connection(url);
    return this.connection as unknown as LibsqlClient;
  }
}

/** Refuses a newer release's database, or a damaged one. It comes before anything in the home is changed. */
export function checkDatabase(home: Home): void {
  const file = home.path(FILE_NAME);
  if (!existsSync(file)) return;
  explainingFailure(file, () => {
    assertNotNewer(file, MIGRATIONS_ROOT);
    assertIntact(file);
  });
}

export function openDatabase(home: Home): Database {
  const file = home.path(FILE_NAME);
  explainingFailure(file, () => migrate(file, MIGRATIONS_ROOT));
  // Optimising Prisma's WebAssembly takes a second of CPU and 75 MB, and queries are no quicker for it.
  // The flags hold for all WebAssembly in this process.
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  const adapter = new Adapter({ url: file });
  const client = new PrismaClient({ adapter });
  const sync = async (): Promise<void> => adapter.connection?.writeAheadLog.now();
  let retry: NodeJS.Timeout | undefined;
  const eraseDeleted = (): void => {
    clearTimeout(retry);
    const { connection } = adapter;
    if (!connection?.isFree || !connection.emptyLog())
      retry = setTimeout(eraseDeleted, ERASE_RETRY_MS).unref();
  };
  return Object.assign(client, { sync, eraseDeleted });
}

function explainingFailure(file: string, open: () => void): void {
  try {
    open();
  } catch (error) {
    if (error instanceof PortholeError) throw error;
    const advice = troubleIn(error) ?? "Check that this account may write it.";
    const message = `Cannot open ${file} (${messageOf(error)}), which was left as it is. ${advice}`;
    throw new PortholeError("unavailable", message);
  }
}
