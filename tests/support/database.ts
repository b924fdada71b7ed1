import { join } from "node:path";
import Sqlite from "libsql";
import type { Porthole } from "./porthole";

export function openDatabase(porthole: Porthole) {
  const database = new Sqlite(join(porthole.home, "porthole.db"));
  database.exec("PRAGMA busy_timeout = 5000");
  return Object.assign(database, { [Symbol.dispose]: () => database.close() });
}

/** Holds the write lock, as another program might, until it is disposed. */
export function lockDatabase(porthole: Porthole) {
  const database = openDatabase(porthole);
  database.exec("BEGIN IMMEDIATE");
  return {
    [Symbol.dispose]() {
      database.exec("ROLLBACK");
      database.close();
    },
  };
}
