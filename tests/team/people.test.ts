import { expect, test } from "vitest";
import { sessionFrom } from "../support/sessions";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { addAgent, addLink, addPerson, callingWith } from "../support/team";

const porthole = sharedPorthole();
const PASSWORD = "correct hórse battery";

/** As a browser would, behind a proxy on this box that gives its address. */
async function submit(path: string, body: object, address = "192.0.2.1") {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "x-forwarded-for": address } };
  const response = await fetch(porthole.url + path, init);
  const whoami = () => porthole.tryCall("whoami", {}, sessionFrom(response));
  return { status: response.status, text: await response.text(), whoami };
}

const codeOf = ({ invite_url }) => new URL(invite_url).searchParams.get("code");

test("an invite sets a password once, and a new one replaces it and signs the old browsers out", async () => {
  const user = await porthole.call("user_create", { name: "Dev One", role: "operator" });
  const code = codeOf(user);
  expect(await callingWith(porthole, code).statusOf("whoami")).toBe(401);
  expect(JSON.parse((await submit("/join", { code })).text)).toEqual({ name: "Dev One", role: "operator" });
  expect(await submit("/join", { code, password: "short" })).toMatchObject({
    status: 400,
    text: expect.stringContaining("10 characters"),
  });

  const both = await Promise.all([1, 2].map(() => submit("/join", { code, password: PASSWORD })));
  expect(both.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 401]);
  const browser = await submit("/login", { name: " dev one", password: PASSWORD.normalize("NFD") });
  expect((await browser.whoami()).body).toMatchObject({ name: "Dev One", role: "operator", kind: "person" });

  const again = await porthole.call("user_invite", { user_id: user.user_id });
  await submit("/join", { code: codeOf(again), password: "another password" });
  expect((await browser.whoami()).status).toBe(401);
  expect((await submit("/login", { name: "Dev One", password: PASSWORD })).status).toBe(401);
  expect((await porthole.tryCall("user_create", { name: "DEV ONE", role: "viewer" })).status).toBe(409);
});

test("guessing is cut off by name and by address, and the owner's link still works", async () => {
  await submit("/join", {
    code: codeOf(await porthole.call("user_create", { name: "target", role: "admin" })),
    password: PASSWORD,
  });
  const guesses = await Promise.all(
    [1, 2, 3, 4, 5, 6, 7].map((n) => submit("/login", { name: "target", password: "x" }, `192.0.2.1${n}`)),
  );
  expect(guesses.filter(({ status }) => status === 429)).toHaveLength(2);
  expect((await submit("/login", { name: "TARGET", password: PASSWORD }, "192.0.2.99")).status).toBe(429);

  const statuses = [];
  for (let attempt = 0; attempt < 21; attempt += 1)
    statuses.push((await submit("/login", { token: "x" }, "192.0.2.50")).status);
  expect(statuses.slice(-2)).toEqual([401, 429]);
  expect((await submit("/login", { token: porthole.token }, "192.0.2.50")).status).toBe(204);
});

test("changing one's password needs the current one", async () => {
  const person = await addPerson(porthole, "careful", "viewer");
  await person.call("account_set_password", { password: PASSWORD });
  expect(await person.statusOf("account_set_password", { password: "a thief's choice" })).toBe(403);
  await person.call("account_set_password", { password: "my next password", current_password: PASSWORD });
  expect(
    (await submit("/login", { name: "careful", password: "my next password" }, "192.0.2.60")).status,
  ).toBe(204);
});

test("a new role applies at once, to open sockets, agents and links too, and so does removal", async () => {
  const process_id = await porthole.launch("sleep 300");
  const person = await addPerson(porthole, "leaver", "operator");
  const agent = await addAgent(porthole, "their agent", person.user_id);
  const link = callingWith(
    porthole,
    (await person.call("share_create", { process_ids: [process_id] })).token,
  );
  await person.call("view_save", { name: "the team's", tiles: [], shared: true });
  using before = await openStream(porthole, process_id, "", person.token);

  await porthole.call("user_update", { user_id: person.user_id, role: "viewer" });
  expect(await before.closed).toBe(1008);
  const launching = await Promise.all(
    [person, agent, link].map((one) => one.statusOf("launch_process", { command: "true" })),
  );
  expect(launching).toEqual([403, 403, 401]);

  using after = await openStream(porthole, process_id, "", agent.token);
  await porthole.call("user_remove", { user_id: person.user_id });
  expect(await after.closed).toBe(1008);
  expect(await person.statusOf("whoami")).toBe(401);
  expect((await porthole.call("view_list")).views).toMatchObject([{ owner: { name: "a former member" } }]);
});

test("the owner stays an admin, and only an admin touches other people's tokens", async () => {
  const { user_id } = await porthole.call("whoami");
  const [admin, operator] = [
    await addPerson(porthole, "second admin", "admin"),
    await addPerson(porthole, "op", "operator"),
  ];
  expect(await admin.statusOf("user_remove", { user_id })).toBe(409);
  expect(await admin.statusOf("user_update", { user_id, role: "viewer" })).toBe(409);
  expect(await operator.statusOf("token_create", { user_id, label: "mine now" })).toBe(403);
  expect(await operator.statusOf("token_revoke", { token_id: admin.token_id })).toBe(403);
  expect(await operator.statusOf("token_list", { all: true })).toBe(403);
  await admin.call("token_revoke", { token_id: operator.token_id });
});

test("the audit trail has changes, refusals and sign-ins, with filters, pages and an export", async () => {
  const viewer = await addPerson(porthole, "audited", "viewer");
  const { process_id } = await porthole.run("true");
  await viewer.call("list_processes");
  await viewer.tryCall("kill_process", { process_id });
  await porthole.fetch("/api/audit.jsonl", { headers: { authorization: `Bearer ${viewer.token}` } });
  await fetch(`${porthole.url}/api/tools?token=not-logged`);
  await submit("/login", { token: viewer.token });

  const { entries, next_cursor } = await porthole.call("audit_list", { limit: 5 });
  expect(entries).toMatchObject([
    { user: "audited", tool: "sign_in", outcome: "ok", details: { method: "token", address: "192.0.2.1" } },
    { user: "nobody", tool: "GET /api/tools", outcome: "unauthenticated" },
    { user: "audited", tool: "GET /api/audit.jsonl", outcome: "forbidden" },
    { user: "audited", tool: "kill_process", outcome: "forbidden", door: "http" },
    { user: "owner", tool: "launch_process", outcome: "ok", details: { result_process_id: process_id } },
  ]);
  expect((await porthole.call("audit_list", { cursor: next_cursor })).entries[0].tool).toBe("token_create");
  const exported = await (await porthole.fetch("/api/audit.jsonl?user=audit&outcome=refused")).text();
  expect(
    exported
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(entries.slice(2, 4));
});

test("a stranger cannot fill the audit trail", async () => {
  const link = await addLink(porthole, { process_ids: [await porthole.launch("true")] });
  for (let round = 0; round < 8; round += 1)
    await Promise.all(Array.from({ length: 50 }, () => link.tryCall("user_list")));
  const { entries } = await porthole.call("audit_list", { user: "Guest", limit: 1000 });
  expect(entries.length).toBeLessThan(310);
  expect(entries[0].details.note).toContain("too many");
});
