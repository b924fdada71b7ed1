import { once } from "node:events";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { scriptedAgent } from "../support/chats";
import { Fleet, on, Wire } from "../support/fleet";
import { connectOverHttp } from "../support/mcp";
import type { Porthole } from "../support/porthole";
import { followLink } from "../support/sessions";
import { openStream, upgradeStatus } from "../support/stream";
import { addAgent, addLink, addPerson, bearer } from "../support/team";

const fleet = new Fleet();
let hub: Porthole, ada: Porthole, bob: Porthole, capped: Porthole, wire: Wire;

beforeAll(async () => {
  ({ hub } = await fleet.start());
  wire = await new Wire(fleet.port).start();
  const config = JSON.stringify({ acpAgents: { scripted: scriptedAgent() } });
  ada = await fleet.addBox("ada", { url: wire.url, config });
  bob = await fleet.addBox("bob");
  capped = await fleet.addBox("capped", { args: ["--hub-role", "viewer"] });
});
afterAll(async () => {
  await fleet[Symbol.asyncDispose]();
  wire[Symbol.dispose]();
});

const onAda = (tool: string, input = {}, headers = {}) => hub.call(tool, input, { ...on("ada"), ...headers });
const tryOnAda = (tool: string, input = {}, headers = {}) =>
  hub.tryCall(tool, input, { ...on("ada"), ...headers });

describe("calls", () => {
  test("a call runs on the box that it names, as the hub's user, and is audited there", async () => {
    const grace = await addPerson(hub, "Grace", "operator");
    const input = { command: "pwd", wait_for_completion: true };
    const { process_id, stdout } = await hub.call("launch_process", input, {
      ...on("Bob"),
      ...bearer(grace.token),
    });

    expect(stdout).toBe(`${bob.project}\n`);
    expect((await bob.call("get_process", { process_id })).started_by).toEqual({
      user_id: grace.user_id,
      name: "Grace",
      kind: "person",
    });
    expect((await hub.tryCall("get_process", { process_id })).status).toBe(404);
    expect((await bob.call("audit_list", { tool: "launch_process" })).entries).toMatchObject([
      { user: "Grace", outcome: "ok", details: { via: "hub", result_process_id: process_id } },
    ]);
  });

  test("the hub's own name, an unknown name and a server that is no hub", async () => {
    expect((await hub.call("whoami", {}, on("hub"))).project).toBe(hub.project);
    expect((await hub.tryCall("whoami", {}, on("nobody"))).body.error).toEqual({
      code: "not_found",
      message: 'No box named "nobody" has joined this hub. See host_list.',
    });
    expect((await ada.tryCall("whoami", {}, on("bob"))).body.error.message).toContain("not a hub");
    expect(JSON.parse((await hub.cli(["call", "whoami", "--on", "bob"])).stdout).project).toBe(bob.project);
  });

  test("the command line reaches a box through the hub's URL", async () => {
    const env = { PORTHOLE_URL: hub.url, PORTHOLE_TOKEN: hub.token };
    expect(await ada.cli(["run", "--on", "bob", "pwd"], { env })).toMatchObject({
      stdout: `${bob.project}\n`,
      code: 0,
    });
    const link = new URL((await ada.cli(["open", "--print", "--on", "bob"], { env })).stdout);
    expect([link.origin, link.searchParams.get("next")]).toEqual([hub.url, "/processes?host=bob"]);
  });

  test("an MCP client of the hub launches on a chosen box, as an agent", async () => {
    await using client = await connectOverHttp(hub, { query: "?host=bob" });
    const { process_id, stdout } = await client.call("launch_process", {
      command: "pwd",
      wait_for_completion: true,
    });
    expect(stdout).toBe(`${bob.project}\n`);
    expect((await bob.call("get_process", { process_id })).started_by.kind).toBe("agent");
  });

  test("inputs, results and downloads over the payload limit of NATS arrive whole", async () => {
    const text = randomBytes(1_500_000).toString("hex");
    const { process_id } = await onAda("launch_process", { command: "cat" });
    for (const input_data of text.match(/.{1,1000000}/g))
      await onAda("write_process_input", { process_id, input_data });
    await onAda("write_process_input", { process_id, input_data: "", close_stdin: true });
    await onAda("wait_for_process", { process_id });

    const page = await onAda("read_process_output", { process_id, max_bytes: 1_048_576 });
    expect(page.stdout === text.slice(0, 1_048_576)).toBe(true);
    expect((await hub.download(process_id, "?host=ada")).toString() === text).toBe(true);
    expect((await tryOnAda("whoami", { filler: "x".repeat(5_000_000) })).status).toBe(413);
  });

  test("a change that is sent again with its request id runs once", async () => {
    const input = { command: "echo ran >> once.txt", wait_for_completion: true };
    const send = (id: string) => onAda("launch_process", input, { "x-request-id": id });
    const [first, second] = await Promise.all([send("first"), send("first")]);
    expect([second, await send("first")]).toEqual([first, first]);
    await send("second");
    expect(readFileSync(join(ada.project, "once.txt"), "utf8")).toBe("ran\nran\n");
  });

  test("a call whose answers are lost is repeated by the hub, and runs once", async () => {
    const calling = onAda("launch_process", {
      command: "echo ran >> lost.txt; read -r _",
      wait_for_completion: true,
    });
    await expect.poll(() => readFileSync(join(ada.project, "lost.txt"), "utf8")).toBe("ran\n");
    wire.swallows = true;
    const [{ process_id }] = (await ada.call("list_processes", { query: "lost.txt" })).processes;
    await ada.call("write_process_input", { process_id, input_data: "\n" });
    await ada.call("wait_for_process", { process_id });
    wire.cut();
    expect((await calling).status).toBe("COMPLETED");
    expect(readFileSync(join(ada.project, "lost.txt"), "utf8")).toBe("ran\n");
  });

  test("a chat on a box belongs to the hub's user", async () => {
    const { chat_id } = await onAda("agent_new_chat", { engine_id: "acp:scripted" });
    await onAda("agent_send", { chat_id, text: "hello" });
    const kinds = async () => (await onAda("agent_get_timeline", { chat_id })).items.map(({ kind }) => kind);
    await expect.poll(kinds).toContain("agent");
    expect((await ada.tryCall("agent_get_timeline", { chat_id })).status).toBe(404);
  });
});

describe("rights", () => {
  test("a stranger reaches no box, and learns no names", async () => {
    const statuses = (token: string) =>
      Promise.all(
        ["ada", "nobody"].map(
          async (host) => (await hub.tryCall("whoami", {}, { ...on(host), authorization: token })).status,
        ),
      );
    expect(await statuses("")).toEqual([401, 401]);
    expect(await upgradeStatus(`${hub.url}/trpc?host=ada`, {})).toBe(401);
    // A box's own tokens work only on the box.
    expect((await tryOnAda("whoami", {}, bearer(ada.token))).status).toBe(401);
    expect(await upgradeStatus(`${hub.url}/trpc?host=ada`, bearer(ada.token))).toBe(401);
    const link = await addLink(hub, { process_ids: [await hub.launch("true")] });
    expect((await tryOnAda("list_processes", {}, bearer(link.token))).status).toBe(403);
  });

  test("a box is never sent a credential of the hub", async () => {
    const { session } = await followLink(`${hub.url}/login?token=${hub.token}`);
    const { cookie, "porthole-key": key } = session;
    const path = `/api/processes/${(await ada.run("true")).process_id}/output?host=ada`;
    const ticketed = await hub.fetch("/ticket", {
      method: "POST",
      headers: session,
      body: JSON.stringify({ path }),
    });
    const download = new URL((await ticketed.json()).path, hub.url);
    wire.heard = "";
    await onAda("whoami", {}, { cookie });
    await onAda("whoami", {}, session);
    expect((await fetch(download, { headers: { cookie } })).status).toBe(200);
    const socket = new WebSocket(`${hub.url}/trpc?host=ada`, ["porthole", `porthole-key.${key}`], {
      headers: { cookie },
    });
    await once(socket, "open");
    socket.terminate();
    expect(wire.heard).toContain("POST /api/tools/whoami");
    for (const secret of [hub.token, cookie.split("=")[1], key, download.searchParams.get("ticket")])
      expect(wire.heard).not.toContain(secret);
  });

  test("a role travels with the call, and a box may cap it", async () => {
    const viewer = await addPerson(hub, "Vera", "viewer");
    expect((await tryOnAda("list_processes", {}, bearer(viewer.token))).status).toBe(200);
    expect((await tryOnAda("launch_process", { command: "true" }, bearer(viewer.token))).status).toBe(403);

    expect((await hub.call("whoami", {}, on("capped"))).role).toBe("viewer");
    expect((await hub.tryCall("launch_process", { command: "true" }, on("capped"))).body.error.message).toBe(
      "This needs the operator role, and owner has the viewer role on this box. Ask an admin.",
    );
    const process_id = await capped.launch("cat", { show_in_terminal: true });
    using stream = await openStream(hub, process_id, "&host=capped");
    await stream.frame("hello");
    stream.type("from the hub\n");
    await capped.call("write_process_input", { process_id, input_data: "from the box\n" });
    await expect.poll(async () => (await capped.download(process_id)).toString()).toContain("from the box");
    expect((await capped.download(process_id)).toString()).not.toContain("from the hub");
  });

  test("accounts stay with the hub", async () => {
    for (const tool of ["token_create", "login_link_create", "account_set_password", "user_create"])
      expect((await tryOnAda(tool)).body.error.message).toBe(
        "Your account is kept by the hub. Call this without a host.",
      );
    const copy = (await ada.call("user_list")).users.find(
      ({ from_hub, name }) => from_hub && name === "owner",
    );
    expect((await ada.tryCall("user_invite", { user_id: copy.user_id })).status).toBe(409);
    expect((await ada.tryCall("token_create", { user_id: copy.user_id, label: "x" })).status).toBe(409);
  });

  test("an agent needs a person's approval on a box, and a person gives it through the hub", async () => {
    const agent = await addAgent(hub, "helper");
    const process_id = await ada.launch("sleep 600");
    const stopping = onAda("kill_process", { process_id }, bearer(agent.token));
    await expect.poll(async () => (await fleet.host("ada")).report.waiting_approvals).toBe(1);
    const [{ approval_id }] = (await onAda("approval_list")).approvals;
    const decision = { approval_id, option_id: "allow_once" };
    expect((await tryOnAda("approval_decide", decision, bearer(agent.token))).status).toBe(403);
    await onAda("approval_decide", decision);
    expect(await stopping).toEqual({ success: true });
  });

  test("revoking a token closes its streams, and removing a user ends their links on every box", async () => {
    const linus = await addPerson(hub, "Linus", "operator");
    const process_id = await ada.launch("sleep 600");
    const link = await onAda("share_create", { process_ids: [process_id] }, bearer(linus.token));
    using own = await openStream(hub, process_id, "&host=ada", linus.token);
    using guest = await openStream(hub, process_id, "&host=ada", link.token);

    await hub.call("token_revoke", { token_id: linus.token_id });
    await own.closed;
    expect((await tryOnAda("share_get", {}, bearer(link.token))).status).toBe(200);
    await hub.call("user_remove", { user_id: linus.user_id });
    await guest.closed;
    expect((await tryOnAda("share_get", {}, bearer(link.token))).status).toBe(401);
  });

  test("a revoked token's call stops waiting on the box, even one that outlives its connection", async () => {
    const agent = await addAgent(hub, "dismissed");
    const process_id = await ada.launch("sleep 600");
    const waiting = async () => (await ada.call("approval_list")).approvals.length;
    const headers = { ...bearer(agent.token), "x-request-id": "stop" };
    const stopping = tryOnAda("kill_process", { process_id }, headers).catch(() => "cut");
    await expect.poll(waiting).toBe(1);

    await hub.call("token_revoke", { token_id: agent.token_id });
    expect(await stopping).toBe("cut");
    await expect.poll(waiting).toBe(0);
    expect((await ada.call("get_process", { process_id })).status).toBe("RUNNING");
  });

  test("a share link for a box's run works through the hub, and shows nothing else", async () => {
    const [shared, other] = [await ada.run("echo shown"), await ada.run("echo hidden")];
    const { url, token } = await onAda("share_create", { process_ids: [shared.process_id] });
    expect(url).toBe(`${hub.url}/login?token=${token}&host=ada`);
    const { page, session } = await followLink(url);
    const { search } = new URL(page, hub.url);
    const download = (id: string, query = search) =>
      fetch(`${hub.url}/api/processes/${id}/output${query}`, { headers: session });

    expect(await (await download(shared.process_id)).text()).toBe("shown\n");
    expect((await download(other.process_id)).status).toBe(403);
    expect((await download(shared.process_id, search.replace("ada", "bob"))).status).toBe(401);
    for (const host of ["ada", ""])
      expect((await hub.tryCall("host_list", {}, { ...on(host), ...bearer(token) })).status).toBe(
        host ? 403 : 401,
      );
  });

  test("an address that keeps sending unknown links is refused, while a good link still works", async () => {
    const { token } = await onAda("share_create", { process_ids: [await ada.launch("true")] });
    const statusOf = async (secret: string) =>
      (await tryOnAda("share_get", {}, { ...bearer(secret), "x-forwarded-for": "127.0.0.9" })).status;
    expect(await statusOf(token)).toBe(200);
    for (let count = 0; count < 20; count += 1) expect(await statusOf(`wrong${count}`)).toBe(401);
    expect([await statusOf("wrong"), await statusOf(token)]).toEqual([429, 200]);
  });
});

describe("the whole fleet", () => {
  test("host_list gives each box's state, figures and failing services", async () => {
    writeFileSync(join(bob.project, "Procfile"), "broken: exit 3\n");
    const { stack_id } = await hub.call("stack_up", { file: "Procfile" }, on("bob"));
    await expect
      .poll(async () => (await fleet.host("bob")).report.failing_services)
      .toMatchObject([{ stack_id, service: "broken" }]);

    const { fleet_role, hosts } = await hub.call("host_list");
    expect(fleet_role).toBe("hub");
    expect(hosts.map(({ name, online }) => [name, online])).toEqual(
      ["hub", "ada", "bob", "capped"].map((name) => [name, true]),
    );
    const [{ version }, { memory_total_bytes }] = [
      await bob.call("host_get_info"),
      await bob.call("host_get_metrics"),
    ];
    expect(hosts[2].report).toMatchObject({
      version,
      memory_total_bytes,
      failing_count: 1,
      max_role: "admin",
    });
    expect(await bob.call("host_list", { include_reports: false })).toMatchObject({
      fleet_role: "box",
      hosts: [{ name: "bob" }],
    });
  });

  test("one list holds the processes of every box, newest first", async () => {
    for (const server of [bob, hub, ada]) await server.launch("sleep 600", { name: "everywhere" });
    const list = (input = {}) => hub.call("host_list_processes", { query: "everywhere", ...input });
    expect((await list()).processes.map(({ host }) => host)).toEqual(["ada", "hub", "bob"]);
    expect((await list()).has_more).toBe(false);
    expect(await list({ max_results: 1 })).toMatchObject({ processes: [{ host: "ada" }], has_more: true });
    expect(await list({ hosts: ["bob", "gone"] })).toMatchObject({
      processes: [{ host: "bob" }],
      unreachable: [{ host: "gone" }],
    });
  });

  test("a second box with a name is refused, and the first keeps it", async () => {
    const twin = fleet.server({ args: ["--nats", fleet.url, "--credentials", fleet.credentialsOf("bob")] });
    await expect(twin.start()).rejects.toThrow(
      "porthole: Another box named bob is already in the fleet. Stop it, or give this one another --name.",
    );
    expect((await hub.call("whoami", {}, on("bob"))).project).toBe(bob.project);
    expect((await fleet.host("bob")).problem).toContain("A second box tried to join");
  });
});
