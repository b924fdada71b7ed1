import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listMigrations } from "../../server/store/migrate";
import { TestChat } from "../support/chats";
import { ask, HOMES, restoreHome } from "../support/homes";
import { Porthole, ROOT } from "../support/porthole";
import { bearer } from "../support/team";

const versions = readdirSync(HOMES);

/** Presets and providers come with the release, not the home. Each must stay, but how to install one may change. */
const withOffersOpen = ({ presets, providers, ...stored }) => ({
  ...stored,
  presets: expect.arrayContaining(
    presets.map(({ key, command, args }) => expect.objectContaining({ key, command, args })),
  ),
  providers: expect.arrayContaining(providers),
});

test("this version's home is kept, with every migration (if not, run `npm run keep-home`)", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const kept = readFileSync(join(HOMES, version, "porthole.sql"), "utf8");
  const migrations = listMigrations(join(ROOT, "prisma", "migrations"));
  expect(migrations.map(({ name }) => name).filter((name) => !kept.includes(name))).toEqual([]);
});

test.each([
  "UPDATE RunWords_data SET block = randomblob(length(block))",
  "DELETE FROM RunWords_config",
  "DROP TABLE RunWords_idx",
])("the first release's home opens even if its index of words is damaged by %s", async (damage) => {
  await using porthole = new Porthole();
  const { answers } = restoreHome(porthole, "0.1.0");
  const database = new Sqlite(join(porthole.home, "porthole.db"));
  database.exec(damage);
  await porthole.start();
  const { input, output } = answers.find(({ tool }) => tool === "list_processes");
  expect(await porthole.call("list_processes", input)).toMatchObject(output);
  expect(database.prepare("SELECT name FROM sqlite_master WHERE name LIKE 'RunWords%'").all()).toEqual([]);
  expect(database.prepare("PRAGMA integrity_check").pluck().all()).toEqual(["ok"]);
  database.close();
});

describe.each(versions)("a home from %s", (version) => {
  const porthole = new Porthole();
  const { secrets, answers } = restoreHome(porthole, version);
  beforeAll(async () => void (await porthole.start()));
  afterAll(() => porthole[Symbol.asyncDispose]());

  const outputOf = (wanted: string) => answers.find(({ tool }) => tool === wanted).output;
  const idOf = (wanted: string) =>
    outputOf("list_processes").processes.find(({ name }) => name === wanted).process_id;
  const post = (path: string, body: object) =>
    fetch(porthole.url + path, { method: "POST", body: JSON.stringify(body) });

  test("gives every answer that its own release gave, with at most new fields", async () => {
    for (const { output, ...question } of answers)
      expect(await ask(porthole, secrets, question), JSON.stringify(question)).toMatchObject(
        question.tool === "agent_get_config" ? withOffersOpen(output) : output,
      );
  });

  test("has its runs' exact bytes, their metrics, and what was approved", async () => {
    expect((await porthole.download(idOf("build"))).toString("latin1")).toBe("out Ã© 2\nerr ÿ\n");
    expect((await porthole.download(idOf("prompt"))).toString()).toBe(
      "\x1b[32mname?\x1b[0m world\r\nhello world\r\n30 100\r\n",
    );
    const { samples } = await porthole.call("get_process_metrics", { process_id: idOf("prompt") });
    expect(samples.length).toBeGreaterThan(1);
    const { entries } = await porthole.call("audit_list", { tool: "approval", user: "bot" });
    expect(entries).toMatchObject([{ details: { decision: "allow_once" } }]);
  });

  test("lets in whoever it let in, and nobody else", async () => {
    const statusOf = async (token: string, tool: string, input = {}) =>
      (await porthole.tryCall(tool, input, bearer(token))).status;
    expect([
      (await post("/login", { name: "operator", password: secrets.password })).status,
      (await post("/join", { code: secrets.invite, password: "a new password" })).status,
      await statusOf(secrets.share, "get_process", { process_id: idOf("prompt") }),
      await statusOf(secrets.share, "get_process", { process_id: idOf("slow") }),
      await statusOf(secrets.revoked, "whoami"),
    ]).toEqual([204, 200, 200, 403, 401]);

    // A cookie from before there were keys may have reached another port's server, so it lets nobody in.
    const whoami = (key: string) =>
      porthole.tryCall("whoami", {}, { authorization: "", cookie: secrets.cookie, "porthole-key": key });
    expect((await whoami("")).status).toBe(401);
    expect((await whoami(secrets.cookie.split("=")[1])).status).toBe(401);
    expect((await whoami(secrets.key ?? "")).body.name).toBe(secrets.key && "operator");
  });

  test("goes on: a run and a stack start with their variables, a chat resumes and a plugin answers", async () => {
    const { process_id } = await porthole.call("restart_process", { process_id: idOf("build") });
    await porthole.call("wait_for_process", { process_id });
    expect((await porthole.download(process_id, "?stream=stdout")).toString()).toBe("out é 2\n");

    const [{ stack_id }] = outputOf("stack_list").stacks;
    await porthole.call("stack_control", { stack_id, service: "web", action: "start" });
    const served = async () =>
      (await porthole.call("search_process_output", { query: "serving tea" })).matches.length;
    await expect.poll(served).toBe(2);

    const chat = new TestChat(porthole, outputOf("agent_list_chats").chats[0].chat_id, porthole.project);
    expect(await chat.ask("inspect")).toMatchObject({ how: "resume", sessionId: "s1" });
    await expect.poll(() => porthole.call("hello__greet")).toEqual({ greeting: "Hello" });
  });
});
