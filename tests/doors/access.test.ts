import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { followLink } from "../support/sessions";
import { openStream, upgradeStatus } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { bearer } from "../support/team";

const porthole = sharedPorthole({ config: "server:\n  allowed_hosts: [Box.Example]\n" });

/** Not `fetch`, which will not send a Host of our choosing. */
async function statusOf(method: string, path: string, headers = {}) {
  const json = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const body = path === "/mcp" ? '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' : "{}";
  const outgoing = request(porthole.url + path, { method, headers: { ...json, ...headers }, agent: false });
  const [response] = await once(outgoing.end(method === "POST" ? body : undefined), "response");
  response.destroy();
  return response.statusCode;
}

const signIn = (token: string) => followLink(`${porthole.url}/login?token=${token}`);

describe.each([
  ["GET", "/api/tools"],
  ["POST", "/api/tools/list_processes"],
  ["GET", "/api/processes/RUN/output"],
  ["GET", "/trpc/list_processes"],
  ["POST", "/mcp"],
  ["GET", "/api/audit.jsonl"],
  ["GET", "/metrics"],
  ["WebSocket", "/stream?process=RUN"],
  ["WebSocket", "/trpc"],
])("%s %s", (method, template) => {
  let path = "";
  beforeAll(async () => void (path = template.replace("RUN", (await porthole.run("echo hi")).process_id)));
  const knock = (headers) =>
    method === "WebSocket" ? upgradeStatus(porthole.url + path, headers) : statusOf(method, path, headers);
  const accepted = method === "WebSocket" ? 101 : 200;

  test("answers to a token, or to a cookie with its key, and to nothing else", async () => {
    const { cookie, "porthole-key": key } = (await signIn(porthole.token)).session;
    const other = (await signIn(porthole.token)).session;
    const [name, secret] = cookie.split("=");
    const origin = porthole.url;
    expect(await knock(bearer(porthole.token))).toBe(accepted);
    expect(await knock({ cookie, "porthole-key": key, origin })).toBe(accepted);
    for (const headers of [
      {},
      { cookie, origin, "sec-fetch-site": "same-origin" },
      { cookie, "porthole-key": secret },
      { cookie, "porthole-key": other["porthole-key"] },
      { "porthole-key": key },
      { "porthole-key": porthole.token },
      { cookie: `${name}=${porthole.token}` },
      bearer(`${porthole.token}x`),
      bearer(secret),
      bearer(key),
    ])
      expect(await knock(headers), JSON.stringify(headers)).toBe(401);
  });

  test("refuses a foreign Origin or Host, even with a credential", async () => {
    const owner = bearer(porthole.token);
    for (const origin of ["https://other.example", "http://127.0.0.1:1", "null"]) {
      expect(await knock({ ...owner, origin })).toBe(403);
    }
    expect(await knock({ ...owner, host: "other.example" })).toBe(403);
    expect(await knock({ ...owner, "sec-fetch-site": "same-site", "sec-fetch-dest": "script" })).toBe(403);
    expect(await knock({ ...owner, host: "box.example:8443" })).toBe(accepted);
  });
});

test("only the health check and the sign-in page are open", async () => {
  expect(await statusOf("GET", "/healthz")).toBe(200);
  expect(await statusOf("GET", "/signin")).toBe(200);
  expect(await statusOf("GET", "/processes")).toBe(401);
  expect(await statusOf("GET", "/api/unknown")).toBe(401);
  expect(await statusOf("GET", "/..%2f..%2fpackage.json")).toBe(401);
});

test("pages may run only their own scripts, and cannot be framed", async () => {
  const policy = (await porthole.fetch("/processes")).headers.get("content-security-policy");
  expect(policy).toMatch(/script-src 'self'( 'sha256-[^']+')*;/);
  expect(policy).toContain("frame-ancestors 'none'");
});

test("the printed link signs in once, and never leads off the site", async () => {
  expect(porthole.printed).not.toContain(porthole.token);
  const { page, fragment, response, session } = await followLink(
    `${porthole.signInUrl}&next=//other.example`,
  );
  expect([page, fragment]).toEqual(["/processes", `key=${session["porthole-key"]}`]);
  expect(response.headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Lax/);
  expect(await followLink(porthole.signInUrl)).toMatchObject({
    page: "/signin?error=link",
    session: { cookie: "" },
  });
  expect((await porthole.fetch("/login")).headers.get("location")).toBe("/processes");
  // Its cookie, shown with the used link, is not traded for a key.
  expect(await followLink(porthole.signInUrl, { cookie: session.cookie })).toMatchObject({
    fragment: undefined,
    session: { "porthole-key": "" },
  });
});

test("signing out ends that session alone, and takes its key", async () => {
  const { session } = await signIn(porthole.token);
  await statusOf("POST", "/logout", { cookie: session.cookie });
  expect(await statusOf("GET", "/api/tools", session)).toBe(200);
  expect(await statusOf("POST", "/logout", session)).toBe(204);
  expect(await statusOf("GET", "/api/tools", session)).toBe(401);
  expect(await statusOf("GET", "/api/tools", bearer(porthole.token))).toBe(200);
});

test("a ticket stands in for a key at one address, and only beside the key's cookie", async () => {
  const { session } = await signIn(porthole.token);
  const { cookie } = session;
  const path = `/api/processes/${(await porthole.run("echo hi")).process_id}/output?stream=stdout`;
  const ask = (headers) =>
    fetch(`${porthole.url}/ticket`, { method: "POST", headers, body: JSON.stringify({ path }) });
  expect((await ask({ cookie })).status).toBe(401);

  const { path: ticketed } = await (await ask(session)).json();
  expect(ticketed).not.toContain(session["porthole-key"]);
  expect(await (await fetch(porthole.url + ticketed, { headers: { cookie } })).text()).toBe("hi\n");
  expect(await statusOf("GET", ticketed)).toBe(401);
  expect(await statusOf("GET", ticketed.replace("stdout", "stderr"), { cookie })).toBe(401);
  expect(await statusOf("GET", `/api/tools?${ticketed.split("&")[1]}`, { cookie })).toBe(401);
});

test("a page clears the cookies in which an earlier release kept share links", async () => {
  const { cookie } = (await signIn(porthole.token)).session;
  const linkCookie = `${cookie.split("=")[0]}_abc123`;
  const { headers } = await fetch(`${porthole.url}/shared`, {
    headers: { cookie: `${cookie}; ${linkCookie}=ph_x` },
  });
  expect(headers.getSetCookie()).toEqual([expect.stringMatching(`^${linkCookie}=; Max-Age=0`)]);
});

test("an agent's token, and a session made from it, is an operator that cannot act as a person", async () => {
  const { token } = await porthole.call("token_create", { label: "bot", agent: true });
  const { session } = await signIn(token);
  for (const headers of [bearer(token), session]) {
    expect(await porthole.call("whoami", {}, headers)).toMatchObject({ kind: "agent", role: "operator" });
    expect((await porthole.tryCall("token_create", { label: "more" }, headers)).status).toBe(403);
  }
});

test("revoking a token ends its sessions, its sockets and its waiting calls", async () => {
  const { token, token_id } = await porthole.call("token_create", { label: "laptop" });
  const { session } = await signIn(token);
  const input = { command: "sleep 300", name: "awaited", wait_for_completion: true };
  const waiting = porthole.tryCall("launch_process", input, bearer(token));
  const awaited = async () => (await porthole.call("list_processes", { query: "awaited" })).processes;
  await expect.poll(awaited).toHaveLength(1);
  using viewer = await openStream(porthole, (await awaited())[0].process_id, "", token);

  await porthole.call("token_revoke", { token_id });
  expect(await viewer.closed).toBe(1008);
  expect((await waiting).status).toBe(503);
  expect(await statusOf("GET", "/api/tools", session)).toBe(401);
  expect(await statusOf("GET", "/api/tools", bearer(token))).toBe(401);
});

test("secrets stay out of the server log and listings, and tokens are stored hashed", async () => {
  await using own = await startPorthole({ args: ["--log-level", "debug"] });
  const { token } = await own.call("token_create", { label: "ci" });
  const process_id = await own.launch("read line # inline-secret", { environment: { KEY: "env-secret" } });
  await own.call("write_process_input", { process_id, input_data: "typed-secret" });
  await own.fetch(`/login?token=${token}`);
  expect(JSON.stringify(await own.call("list_processes"))).not.toContain("env-secret");
  await own.stop();

  const log = own.read("logs/server.log");
  expect(log).toContain("write_process_input");
  for (const secret of [token, own.token, "-secret"]) expect(log).not.toContain(secret);
  for (const file of readdirSync(own.home).filter((name) => name.startsWith("porthole.db"))) {
    expect(readFileSync(join(own.home, file), "latin1")).not.toContain(token);
  }
  expect(statSync(own.home).mode & 0o777).toBe(0o700);
  expect(statSync(join(own.home, "owner.token")).mode & 0o777).toBe(0o600);
});

test("deleting owner.token makes a new one at the next start, and ends the old", async () => {
  await using own = await startPorthole();
  const old = own.token;
  await own.stop();
  rmSync(join(own.home, "owner.token"));
  await own.start();
  expect((await own.tryCall("whoami")).status).toBe(200);
  expect((await own.tryCall("whoami", {}, bearer(old))).status).toBe(401);
});
