import { once } from "node:events";
import { connect } from "node:net";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  answerTo,
  AS_BROWSER,
  begin,
  enter,
  openSocket,
  startApp,
  visit,
  withToken,
} from "../support/previews";
import { sharedPorthole } from "../support/system";
import { addAgent, addLink, addPerson, bearer } from "../support/team";

const porthole = sharedPorthole({ config: "server: {allowed_hosts: [devbox]}" });

let app: Awaited<ReturnType<typeof startApp>>;
let other: typeof app;
beforeAll(async () => {
  [app, other] = await Promise.all([
    startApp(porthole, { name: "web" }),
    startApp(porthole, { name: "admin" }),
  ]);
});

const statusAt = async (url: string, headers = {}) => (await visit(`${url}any`, headers)).status;
const passFor = async (name: string, token = porthole.token) =>
  enter((await porthole.call("preview_enter", { name }, bearer(token))).url);
const seenBy = async ({ url }) => (await visit(`${url}seen`, withToken(porthole.token))).text;

test("a stranger gets nothing, and cannot tell which previews there are", async () => {
  const unknown = app.url.replace("web--", "nope--");
  for (const url of [app.url, unknown]) {
    for (const headers of [
      {},
      withToken("ph_wrong"),
      bearer(porthole.token),
      { "porthole-preview": app.name },
    ])
      expect((await visit(`${url}strange`, headers)).status).toBe(401);
    await expect(openSocket(`${url}strange`, {})).rejects.toThrow("401");
    const { headers } = await visit(`${url}strange?a=1`, AS_BROWSER);
    expect(headers.location).toMatch(
      /^http:\/\/localhost:\d+\/preview\?name=\w+--project&path=%2Fstrange%3Fa%3D1$/,
    );
  }
  expect(await seenBy(app)).not.toContain("strange");
});

test("operators and their agents may open one, and viewers and a run's guests may not", async () => {
  const [operator, viewer] = [
    await addPerson(porthole, "olga", "operator"),
    await addPerson(porthole, "vic", "viewer"),
  ];
  const [agent, guest] = [
    await addAgent(porthole, "bot"),
    await addLink(porthole, { process_ids: [app.process_id] }),
  ];
  const statuses = [operator, agent, viewer, guest].map(({ token }) => statusAt(app.url, withToken(token)));
  expect(await Promise.all(statuses)).toEqual([200, 200, 403, 403]);

  const { cookie } = await passFor(app.name, operator.token);
  using client = await openSocket(app.url, { cookie });
  await porthole.call("user_update", { user_id: operator.user_id, role: "viewer" });
  await client.closed;
  expect(await statusAt(app.url, { cookie })).toBe(403);
});

test("a code works once and for one preview, and its cookie opens that preview alone", async () => {
  const { url: link } = await porthole.call("preview_enter", {
    name: app.name,
    path: "//elsewhere.test/ü?a=%20",
  });
  const { cookie, url } = await enter(link);
  expect(url).toBe(`${app.url}/elsewhere.test/%C3%BC?a=%20`);
  expect((await enter(link)).cookie).toBe("");
  const { url: misplaced } = await porthole.call("preview_enter", { name: app.name });
  const entrance = (await visit(misplaced)).headers.location;
  expect((await enter(entrance.replace(app.name, other.name))).cookie).toBe("");

  const pass = cookie.split("=")[1];
  const renamed = `${(await passFor(other.name)).cookie.split("=")[0]}=${pass}`;
  expect(await statusAt(app.url, { cookie })).toBe(200);
  expect(await statusAt(other.url, { cookie: `${cookie}; ${renamed}` })).toBe(401);
  expect(await statusAt(app.url, { cookie: cookie.replace("=e", "=f") })).toBe(401);
  expect((await porthole.tryCall("whoami", {}, { ...bearer(pass), cookie })).status).toBe(401);
});

test("the app sees no credential of Porthole's, and can set none", async () => {
  const { cookie } = await passFor(app.name);
  const login = await porthole.fetch(`/login?token=${porthole.token}`);
  const [dashboards] = login.headers.get("set-cookie").split(";");
  const headers = { cookie: `${dashboards}; ${cookie}; own=1`, ...bearer(porthole.token) };
  expect((await visit(`${app.url}any`, headers)).json().headers.cookie).toBe("own=1");
  (await openSocket(app.url, { ...headers, ...withToken(porthole.token) })).socket.close();
  const seen = await seenBy(app);
  for (const secret of [porthole.token, dashboards, cookie, "code=", "porthole"])
    expect(seen).not.toContain(secret);

  const setting = [dashboards, cookie, `=${cookie}`].map((one) => ["set-cookie", one]);
  const query = new URLSearchParams([...setting, ["clear-site-data", '"cookies"']]);
  const answered = Object.keys((await visit(`${app.url}answer?${query}`, { cookie })).headers);
  expect(answered.filter((name) => /cookie|clear/.test(name))).toEqual([]);
});

test("another origin's page can send a preview nothing but a link to follow", async () => {
  const { cookie } = await passFor(app.name);
  const { origin } = new URL(other.url);
  for (const sent of [
    { origin },
    { origin: "null" },
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "script" },
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "iframe", ...AS_BROWSER },
    { referer: other.url },
  ])
    expect([sent, await statusAt(app.url, { cookie, ...sent })]).toEqual([sent, 403]);
  await expect(openSocket(app.url, { cookie, origin })).rejects.toThrow("403");
  expect(
    await statusAt(app.url, { cookie, "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }),
  ).toBe(200);
  expect((await porthole.tryCall("whoami", {}, { origin })).status).toBe(403);
});

describe("a share link", () => {
  test("opens its preview, and nothing else", async () => {
    const link = await addLink(porthole, { preview_id: app.preview_id });
    expect(await enter(link.url)).toMatchObject({ url: app.url, status: 200 });
    expect(await statusAt(app.url, withToken(link.token))).toBe(200);
    expect(await statusAt(other.url, withToken(link.token))).toBe(403);
    for (const tool of ["read_process_output", "preview_open", "preview_list_requests"])
      expect(await link.statusOf(tool, { process_id: app.process_id })).toBe(403);
    expect(
      (await porthole.fetch(`/api/forward?port=${app.ports[0]}`, { headers: bearer(link.token) })).status,
    ).toBe(403);
  });

  test.each(["is revoked", "expires", "loses its preview"])(
    "closes its connections when it %s",
    async (end) => {
      const { preview_id, url } = await porthole.call("preview_open", { process_id: other.process_id });
      const link = await addLink(porthole, { preview_id, expires_in_seconds: end === "expires" ? 4 : 600 });
      const { cookie } = await enter(link.url);
      using client = await openSocket(url, { cookie });
      const stream = await answerTo(begin(`${url}silent`, { cookie }).end());
      const streamEnd = new Promise((resolve) => stream.resume().once("error", resolve));

      if (end === "is revoked") await porthole.call("share_revoke", { share_id: link.share_id });
      if (end === "loses its preview") await porthole.call("preview_close", { preview_id });
      await Promise.all([client.closed, streamEnd]);
      await porthole.call("preview_open", { process_id: other.process_id });
      expect(await visit(url, { cookie, ...AS_BROWSER })).toMatchObject({
        status: 401,
        text: expect.stringContaining("expired or was revoked"),
      });
      expect(JSON.stringify(await porthole.call("share_list"))).not.toContain(link.share_id);
    },
  );
});

describe("where no name leads to a preview", () => {
  const asOnVpn = async (tool: string, input: object) => {
    const url = `${porthole.url.replace("127.0.0.1", "devbox")}/api/tools/${tool}`;
    return (await visit(url, bearer(porthole.token), "POST", JSON.stringify(input))).json();
  };
  const openOwn = async ({ process_id }) => {
    const { name, url } = await asOnVpn("preview_open", { process_id });
    return { ...(await enter((await asOnVpn("preview_enter", { name })).url)), url };
  };

  test("it gets a port of its own, which shows nothing else and outlasts a restart", async () => {
    const { url, cookie } = await openOwn(app);
    expect(url).toMatch(/^http:\/\/devbox:\d+\/$/);
    expect(new URL(url).port).not.toBe(new URL(porthole.url).port);
    expect((await visit(`${url}api/tools`, bearer(porthole.token))).status).toBe(401);
    expect((await visit(url, AS_BROWSER)).headers.location).toContain(
      `devbox:${new URL(porthole.url).port}/preview?`,
    );

    // The kernel lends a port to nobody while a connection to it is open, and this one outlasts the server.
    const held = connect({ host: "127.0.0.1", port: Number(new URL(url).port), allowHalfOpen: true });
    onTestFinished(() => void held.destroy());
    held.write("GET / HTTP/1.1\r\nHost: devbox\r\n\r\n");
    await once(held, "data");
    await porthole.crash();
    await porthole.start();
    expect((await visit(`${url}any`, { cookie })).json().port).toBe(app.ports[0]);
    const fromElsewhere = begin(`${url}any`, { cookie, "x-forwarded-for": "127.0.0.1" }, "GET", "127.0.0.5");
    expect((await answerTo(fromElsewhere.end())).resume().statusCode).toBe(401);
  });

  test("two apps keep their sessions apart, though a browser sends each all the host's cookies", async () => {
    const [first, second] = [await openOwn(app), await openOwn(other)];
    const set = async ({ url, cookie }, value: string) =>
      (await visit(`${url}answer?${new URLSearchParams({ "set-cookie": value })}`, { cookie })).headers[
        "set-cookie"
      ];
    const sessions = [...(await set(first, "sid=1; HttpOnly")), ...(await set(second, "sid=2; HttpOnly"))];
    const cookie = [first.cookie, second.cookie, ...sessions.map((one) => one.split(";")[0])].join("; ");
    expect((await visit(`${first.url}any`, { cookie })).json().headers.cookie).toBe("sid=1");
    expect((await visit(`${second.url}any`, { cookie })).json().headers.cookie).toBe("sid=2");
    expect(await set(first, "sid=; Max-Age=0")).toContainEqual(
      expect.stringContaining(`${sessions[0].split("=")[0]}=;`),
    );
  });
});
