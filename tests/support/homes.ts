import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { type Porthole, ROOT } from "./porthole";
import { bearer } from "./team";

export const HOMES = join(ROOT, "tests", "fixtures", "homes");
/** Stands in a fixture for the folder that has `home` and `project`. */
export const FIXTURE_ROOT = "/FIXTURE_ROOT";

export type Secrets = Record<
  "operator" | "viewer" | "agent" | "revoked" | "share" | "password" | "cookie" | "key" | "invite",
  string
>;

interface Question {
  tool: string;
  input: object;
  /** By default the owner. */
  as?: keyof Secrets;
}

export type Answer = Question & { output: object };

export interface KeptHome {
  secrets: Secrets;
  answers: Answer[];
}

export function ask(porthole: Porthole, secrets: Secrets, { tool, input, as }: Question) {
  return porthole.call(tool, input, as ? bearer(secrets[as]) : {});
}

/** The records of chats' turns name the project's folder. */
export function moveTurnRecords(home: string, from: string, to: string) {
  for (const name of readdirSync(home, { recursive: true, encoding: "utf8" })) {
    if (!/^chats\/.*\.json$/.test(name)) continue;
    writeFileSync(join(home, name), readFileSync(join(home, name), "utf8").replaceAll(from, to));
  }
}

/** Puts a release's home and project in place, for a server that has not yet started. */
export function restoreHome(porthole: Porthole, version: string): KeptHome {
  const read = (name: string) =>
    readFileSync(join(HOMES, version, name), "utf8").replaceAll(FIXTURE_ROOT, porthole.directory);
  cpSync(join(HOMES, version, "home"), porthole.home, { recursive: true });
  cpSync(join(HOMES, version, "project"), porthole.project, { recursive: true });
  moveTurnRecords(porthole.home, FIXTURE_ROOT, porthole.directory);
  const database = new Sqlite(join(porthole.home, "porthole.db"));
  database.exec(`PRAGMA foreign_keys = OFF; BEGIN; ${read("porthole.sql")} COMMIT`);
  database.close();
  return JSON.parse(read("answers.json"));
}
