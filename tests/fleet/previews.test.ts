import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Fleet, on } from "../support/fleet";
import type { Porthole } from "../support/porthole";
import { AS_BROWSER, enter, openSocket, startApp, visit, withToken } from "../support/previews";
import { addLink, addPerson } from "../support/team";

const BOX = "build_box-with-a-long-name";
const fleet = new Fleet();
let hub: Porthole;
let box: Porthole;
let app: Awaited<ReturnType<typeof startApp>>;

beforeAll(async () => {
  ({ hub } = await fleet.start());
  box = await fleet.addBox(BOX);
  app = await startApp(hub, { name: "web" }, on(BOX));
});
afterAll(() => fleet[Symbol.asyncDispose]());

const statusAs = async (token: string, url = app.url) => (await visit(`${url}any`, withToken(token))).status;

test("a box's preview is served under the hub's port, and the box learns none of the hub's credentials", async () => {
  expect(app.url).toMatch(
    new RegExp(`^http://web--project---build-box-\\w{4}\\.localhost:${new URL(hub.url).port}/$`),
  );
  const { cookie, url } = await enter((await hub.call("preview_enter", { name: app.name })).url);
  expect(url).toBe(app.url);
  const sent = { cookie: `${cookie}; own=1`, authorization: "Basic app" };
  expect((await visit(`${app.url}any?host=x`, sent)).json()).toMatchObject({
    url: "/any?host=x",
    headers: { cookie: "own=1", authorization: "Basic app", host: new URL(app.url).host },
  });
  using client = await openSocket(app.url, withToken(hub.token), ["vite-hmr"]);
  expect(await client.echo("there and back")).toBe("there and back");
  expect((await visit(`${app.url}upload`, { cookie }, "PUT", "x".repeat(8_000_000))).json().bytes).toBe(
    8_000_000,
  );

  await visit(`${app.url}any`, { cookie, authorization: `Bearer ${box.token}` });
  expect((await visit(`${app.url}seen`, { cookie })).text).not.toMatch(/porthole|ph_/);
  const { requests } = await hub.call("preview_list_requests", { process_id: app.process_id }, on(BOX));
  expect(requests).toContainEqual(expect.objectContaining({ method: "PUT", path: "/upload" }));
});

test("only those whom the box takes for operators get in", async () => {
  const [viewer, operator] = [
    await addPerson(hub, "vic", "viewer"),
    await addPerson(hub, "olga", "operator"),
  ];
  const hubsGuest = await addLink(hub, { preview_id: (await startApp(hub, { name: "web" })).preview_id });
  const tokens = [operator.token, viewer.token, hubsGuest.token, box.token, "ph_wrong"];
  expect(await Promise.all(tokens.map((token) => statusAs(token)))).toEqual([200, 403, 403, 401, 401]);

  using client = await openSocket(app.url, withToken(operator.token));
  await hub.call("token_revoke", { token_id: operator.token_id });
  await client.closed;
});

test("a guest's link opens it through the hub, and its revocation closes a WebSocket", async () => {
  const other = await startApp(hub, { name: "admin" }, on(BOX));
  const link = await hub.call("share_create", { preview_id: app.preview_id }, on(BOX));
  const { cookie, ...landing } = await enter(link.url);
  expect(landing).toEqual({ url: app.url, status: 200 });
  expect([await statusAs(link.token), await statusAs(link.token, other.url)]).toEqual([200, 403]);
  expect((await enter(link.url.replace(app.name, other.name))).url).not.toContain(other.url);

  using client = await openSocket(app.url, { cookie });
  await hub.call("share_revoke", { share_id: link.share_id }, on(BOX));
  await client.closed;
  const ended = { status: 401, text: expect.stringContaining("expired or was revoked") };
  expect(await visit(app.url, { cookie, ...AS_BROWSER })).toMatchObject(ended);
});

test("the hub's domain names it, and its page waits while the box is away", async () => {
  writeFileSync(join(hub.home, "config.yaml"), "preview: {domain: preview.test}");
  const url = app.url.replace("localhost", "preview.test");
  await expect
    .poll(() => hub.call("preview_open", { process_id: app.process_id }, on(BOX)))
    .toMatchObject({ url });
  expect((await visit(`${url}any`, withToken(hub.token))).json().headers.host).toBe(
    `localhost:${app.ports[0]}`,
  );

  await box.stop();
  await fleet.until(BOX, { online: false });
  const waiting = { status: 503, text: expect.stringContaining("box cannot be reached") };
  expect(await visit(url, { ...withToken(hub.token), ...AS_BROWSER })).toMatchObject(waiting);
  await box.start();
  await expect.poll(() => statusAs(hub.token, url)).toBe(200);
});
