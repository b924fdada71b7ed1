import { expect, test } from "vitest";
import { followLink } from "../support/sessions";
import { upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { addLink, addPerson } from "../support/team";

const porthole = sharedPorthole();

test("a link's sockets close when it is revoked, and when it expires", async () => {
  const process_ids = [await porthole.launch("sleep 300")];
  const revoked = await addLink(porthole, { process_ids });
  const brief = await addLink(porthole, { process_ids, expires_in_seconds: 2 });
  using first = await openStream(porthole, process_ids[0], "", revoked.token);
  using second = await openStream(porthole, process_ids[0], "", brief.token);

  await porthole.call("share_revoke", { share_id: revoked.share_id });
  expect([await first.closed, await second.closed]).toEqual([1008, 1008]);
  expect(Date.now()).toBeGreaterThanOrEqual(brief.expires_time);
  expect([await revoked.statusOf("whoami"), await brief.statusOf("whoami")]).toEqual([401, 401]);
  expect((await porthole.call("share_list")).shares).toEqual([]);
});

test("opening a link signs nobody out, and each link's page acts as that link alone", async () => {
  const runs = [
    await porthole.launch("true", { name: "one" }),
    await porthole.launch("true", { name: "two" }),
  ];
  const links = [
    await addLink(porthole, { process_ids: [runs[0]], offset: 7 }),
    await addLink(porthole, { process_ids: [runs[1]] }),
  ];
  const { session: own } = await followLink(`${porthole.url}/login?token=${porthole.token}`);
  const [one, two] = await Promise.all(links.map(({ url }) => followLink(url, { cookie: own.cookie })));
  expect(one.page).toBe(`/shared?line=7&share=${links[0].share_id}`);

  expect((await porthole.call("whoami", {}, { ...own, cookie: two.session.cookie })).name).toBe("owner");
  expect((await porthole.call("share_get", {}, one.session)).label).toBe("one");
  expect((await porthole.tryCall("get_process", { process_id: runs[0] }, two.session)).status).toBe(403);
});

test("a view's tiles, and a link to it, follow a name and a service across restarts, the server's too", async () => {
  const first = await porthole.launch("sleep 300", { name: "web" });
  const elsewhere = await porthole.call(
    "launch_process",
    { command: "true", name: "web" },
    { "x-porthole-project": porthole.directory },
  );
  await using stack = await upStack(porthole, "processes: {api: {command: sleep 300}}", { wait: true });
  const tiles = [{ name: "web" }, { kind: "chart", stack_id: stack.id, service: "api" }, { name: "not yet" }];
  const { view_id } = await porthole.call("view_save", { name: "Shop", tiles });
  const link = await addLink(porthole, { view_id });
  const shown = async () => (await link.call("share_get")).tiles.map((tile) => tile.current_process_id);
  expect(await shown()).toEqual([first, (await stack.runOf("api")).process_id, undefined]);

  const { process_id: second } = await porthole.call("restart_process", { process_id: first });
  await stack.control("api", "restart", { wait: true });
  const now = [
    second,
    (await stack.runOf("api")).process_id,
    await porthole.launch("true", { name: "not yet" }),
  ];
  expect(await shown()).toEqual(now);
  await porthole.crash();
  await porthole.start();
  expect(await shown()).toEqual(now);
  const statuses = [second, first, elsewhere.process_id].map((process_id) =>
    link.statusOf("get_process", { process_id }),
  );
  expect(await Promise.all(statuses)).toEqual([200, 403, 403]);

  using viewer = await openStream(porthole, second, "", link.token);
  await porthole.call("view_save", { view_id, name: "Shop", tiles: tiles.slice(1) });
  expect(await viewer.closed).toBe(1008);
  expect(await link.statusOf("get_process", { process_id: second })).toBe(403);
  await porthole.call("view_remove", { view_id });
  expect(await link.statusOf("share_get")).toBe(401);
});

test("a view is private until shared, and only its owner changes it or links to it", async () => {
  const [author, colleague] = [
    await addPerson(porthole, "author", "operator"),
    await addPerson(porthole, "colleague", "operator"),
  ];
  const draft = { name: "Mine", tiles: [] };
  const { view_id } = await author.call("view_save", draft);
  expect((await colleague.call("view_list")).views).toEqual([]);
  expect(await colleague.statusOf("share_create", { view_id })).toBe(404);

  await author.call("view_save", { ...draft, view_id, shared: true });
  expect((await colleague.call("view_list")).views).toMatchObject([
    { name: "Mine", owner: { name: "author" } },
  ]);
  const { share_id } = await author.call("share_create", { view_id });
  const attempts = [
    ["view_save", { ...draft, view_id }],
    ["view_remove", { view_id }],
    ["share_create", { view_id }],
    ["share_revoke", { share_id }],
  ];
  for (const [tool, input] of attempts)
    expect([tool, await colleague.statusOf(tool, input)]).toEqual([tool, 403]);
  expect(await author.statusOf("view_save", { ...draft, tiles: [{ name: "a", process_id: "b" }] })).toBe(400);
});

test("one person has the keyboard and sets the size, and others ask for it or take it", async () => {
  const process_id = await porthole.launch(
    'stty -echo; echo ready; while read line; do echo "$line $(stty size)"; done',
    {
      show_in_terminal: true,
      wait_for_pattern: "ready",
    },
  );
  const [guest, colleague] = [
    await addLink(porthole, { process_ids: [process_id] }),
    await addPerson(porthole, "pair", "operator"),
  ];
  const join = (token: string) => openStream(porthole, process_id, "&offset=0&presence=true", token);
  using mine = await join(porthole.token);
  using theirs = await join(colleague.token);
  using guests = await join(guest.token);
  const room = () => mine.frames("presence").at(-1);
  const holder = () => room()?.watchers.find(({ id }) => id === room().keyboard)?.name;

  mine.send({ type: "resize", cols: 100, rows: 20 });
  await mine.until(() => holder() === "owner" && room().watchers.length === 3);
  theirs.send({ type: "resize", cols: 50, rows: 10 });
  theirs.type("intruding\r");
  await theirs.until(() => theirs.frames("error").length === 2);
  expect(theirs.frames("error")[1].message).toContain("owner has the keyboard");
  mine.type("first\r");
  await guests.untilText("first 20 100");

  theirs.send({ type: "keyboard", action: "ask" });
  await mine.until(() => room().watchers.some(({ asking }) => asking));
  const asker = room().watchers.find(({ asking }) => asking).id;
  theirs.send({ type: "keyboard", action: "decline", to: asker });
  await theirs.until(() => theirs.frames("error").length === 3);
  mine.send({ type: "keyboard", action: "decline", to: asker });
  await theirs.until(() => theirs.frames("presence").at(-1).declined);
  await mine.until(() => !room().watchers.some(({ asking }) => asking));
  theirs.send({ type: "keyboard", action: "ask" });
  await mine.until(() => room().watchers.some(({ asking }) => asking));
  mine.send({ type: "keyboard", action: "give", to: asker });
  await mine.until(() => holder() === "pair");
  theirs.send({ type: "resize", cols: 50, rows: 10 });
  theirs.type("second\r");
  await guests.untilText("second 10 50");

  mine.send({ type: "keyboard", action: "take" });
  await mine.until(() => holder() === "owner");
  theirs.send({ type: "keyboard", action: "ask" });
  await mine.until(() => room().watchers.some(({ asking }) => asking));
  mine.socket.close();
  await theirs.until(
    () => theirs.frames("presence").at(-1).keyboard === theirs.frames("presence").at(-1).you,
  );
  expect(guests.text).not.toContain("intruding");
  expect(JSON.stringify(guests.frames("presence"))).not.toMatch(/owner|pair/);
});
