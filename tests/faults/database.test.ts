import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openDatabase } from "../support/database";
import { startPorthole } from "../support/porthole";
import { upStack } from "../support/stacks";
import { isAlive, runnerPid } from "../support/system";
import { IS_LONG } from "./support";

function contentsOf(directory: string) {
  const paths = readdirSync(directory, { recursive: true }).map((name) => join(directory, name));
  const files = paths.filter((path) => statSync(path).isFile());
  return {
    paths,
    digests: files.map((path) => createHash("sha256").update(readFileSync(path)).digest("hex")),
  };
}

test("while the database is locked, runs go on and are shown truly, and all is stored afterwards", async () => {
  await using porthole = await startPorthole();
  const stack = await upStack(porthole, "processes:\n  web:\n    command: sleep 600\n");
  await stack.until({ web: "running" });
  const web = await stack.runOf("web");
  const { token, token_id } = await porthole.call("token_create", { label: "leaked" });
  const asLeaked = () => porthole.tryCall("whoami", {}, { authorization: `Bearer ${token}` });
  const list = async (input) => (await porthole.call("list_processes", input)).processes;
  using database = openDatabase(porthole);
  database.exec("BEGIN IMMEDIATE");

  const { process_id, stdout } = await porthole.run("echo hello; exit 3");
  expect(stdout).toBe("hello\n");
  await porthole.call("kill_process", { process_id: web.process_id });
  await stack.until({ web: "stopped" });
  const expected = [
    { process_id, exit_code: 3 },
    { process_id: web.process_id, end_reason: "stopped" },
  ];
  expect(await list({ include_terminated: true })).toMatchObject(expected);
  expect(await list({ only: "failed" })).toMatchObject([{ process_id }]);
  await expect.poll(() => list({})).toEqual([]);
  expect(await porthole.tryCall("token_revoke", { token_id })).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("Another program has locked") } },
  });
  expect((await asLeaked()).status).toBe(200);

  database.exec("ROLLBACK");
  await porthole.call("token_revoke", { token_id });
  const stored = (sql: string) => database.prepare(sql).pluck().all();
  await expect.poll(() => stored("SELECT alive FROM Run")).toEqual([0, 0]);
  await expect.poll(() => stored("SELECT record ->> 'state' FROM Service")).toEqual(["stopped"]);
  await expect.poll(() => stored("SELECT action FROM AuditEntry")).toContain("kill_process");
  await expect.poll(() => stored("SELECT label FROM Credential")).not.toContain("leaked");
  await porthole.crash();
  await porthole.start();
  expect(await list({ include_terminated: true })).toMatchObject(expected);
  expect((await asLeaked()).status).toBe(401);
});

test("runs that wait for the database are paged in order, searched, pinned and removed like any other", async () => {
  await using porthole = await startPorthole();
  const oldest = await porthole.launch("sleep 600");
  const stored = (await porthole.run("true")).process_id;
  using database = openDatabase(porthole);
  database.exec("BEGIN IMMEDIATE");
  const waiting = [];
  for (const word of ["one", "two", "three"])
    waiting.unshift((await porthole.run(`echo ${word}`)).process_id);
  await porthole.call("kill_process", { process_id: oldest });
  const pagedIds = async (cursor?: string) => {
    const page = await porthole.call("list_processes", { include_terminated: true, max_results: 2, cursor });
    const ids = page.processes.map(({ process_id }) => process_id);
    return page.next_cursor ? [...ids, ...(await pagedIds(page.next_cursor))] : ids;
  };
  const [pinned, removed, first] = waiting;

  expect.soft(await pagedIds()).toEqual([...waiting, stored, oldest]);
  const found = await porthole.call("search_process_output", { query: "o", max_results: 1 });
  const rest = await porthole.call("search_process_output", { query: "o", cursor: found.next_cursor });
  expect.soft([...found.matches, ...rest.matches].map(({ line }) => line)).toEqual(["two", "one"]);

  database.exec("ROLLBACK");
  await porthole.call("remove_process", { process_id: removed });
  await porthole.call("pin_process", { process_id: pinned });
  const idsWhere = (condition: string) =>
    database.prepare(`SELECT id FROM Run WHERE ${condition} ORDER BY sequence`).pluck().all();
  await expect.poll(() => idsWhere("NOT alive")).toEqual([oldest, stored, first, pinned]);
  expect(idsWhere("pinTime IS NOT NULL")).toEqual([pinned]);
});

test.runIf(IS_LONG)("over 10,000 audit entries that wait for the database outlast a crash", async () => {
  await using porthole = await startPorthole();
  using database = openDatabase(porthole);
  database.exec("BEGIN IMMEDIATE");
  const [callers, callsEach] = [50, 201];
  await Promise.all(
    Array.from({ length: callers }, async () => {
      for (let call = 0; call < callsEach; call++) await porthole.tryCall("kill_process");
    }),
  );
  await porthole.crash();

  database.exec("ROLLBACK");
  await porthole.start();
  const stored = database.prepare("SELECT count(*) FROM AuditEntry WHERE action = 'kill_process'").pluck();
  await expect.poll(() => stored.all()).toEqual([callers * callsEach]);
});

test("a damaged database is refused and kept as it is, and the processes outlast it", async () => {
  await using porthole = await startPorthole();
  const process_id = await porthole.launch("echo hello; sleep 600", { wait_for_pattern: "hello" });
  await porthole.stop();
  const file = join(porthole.home, "porthole.db");
  const whole = readFileSync(file);
  const damages = {
    header: Buffer.from(whole).fill("x", 0, 100),
    pages: Buffer.from(whole).fill(0xff, whole.length - 8 * 4096),
    end: whole.subarray(0, whole.length / 2),
  };

  for (const damaged of Object.values(damages)) {
    writeFileSync(file, damaged);
    await expect(porthole.start()).rejects.toThrow(/left as it is\. Porthole's database is damaged/);
    expect(readFileSync(file).equals(damaged)).toBe(true);
  }

  rmSync(file);
  await porthole.start();
  expect((await porthole.call("list_processes")).processes).toMatchObject([
    { process_id, status: "RUNNING" },
  ]);
  expect((await porthole.download(process_id)).toString()).toBe("hello\n");
});

test("a home from a newer release is refused, and no file in it changes", async () => {
  await using porthole = await startPorthole();
  await porthole.run("echo hello");
  await porthole.cli(["shutdown"]);
  await expect.poll(() => [porthole.server.pid, runnerPid(porthole)].some(isAlive)).toBe(false);
  {
    using database = openDatabase(porthole);
    database.exec(
      "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', '', '9999_later')",
    );
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }
  for (const name of ["logs", "server.lock", "porthole.db-wal", "porthole.db-shm"])
    rmSync(join(porthole.home, name), { recursive: true, force: true });
  writeFileSync(join(porthole.home, "config.yaml"), "retention: a form that only the later release reads\n");
  const before = contentsOf(porthole.home);

  await expect(porthole.start()).rejects.toThrow("written by a newer release of Porthole");
  const { code, stderr } = await porthole.cli(["mcp"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("written by a newer release")]);
  expect(contentsOf(porthole.home)).toEqual(before);
});
