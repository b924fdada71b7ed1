import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lockDatabase, openDatabase } from "../support/database";
import { type Porthole, startPorthole } from "../support/porthole";
import { startReceiver } from "../support/receiver";
import { untilFile } from "../support/stacks";
import { isAlive } from "../support/system";

const events = ["crash"];
const crash = (porthole: Porthole, name: string) => porthole.run("exit 1", { name });
const crashed = (...names: string[]) => names.map((name) => `${name} crashed with exit code 1`);
const webhooksOf = async (porthole: Porthole) => (await porthole.call("alert_list_webhooks")).webhooks;
const listed = async (porthole: Porthole) =>
  (await porthole.call("alert_list", { limit: 1000 })).alerts.map(({ title }) => title);

test("a receiver that fails, hangs and recovers across a kill -9 loses nothing, and holds up no other", async () => {
  await using flaky = await startReceiver();
  await using steady = await startReceiver();
  const webhooks = [flaky, steady].map(({ url }) => ({ url, events }));
  await using porthole = await startPorthole({ config: JSON.stringify({ alerts: { webhooks } }) });

  flaky.status = 500;
  await crash(porthole, "first");
  await flaky.until(() => flaky.requests.length >= 2);
  expect(flaky.requests[1].time - flaky.requests[0].time).toBeGreaterThan(900);
  expect((await webhooksOf(porthole))[0]).toMatchObject({
    waiting: 1,
    problem: "It answered with status 500.",
  });

  flaky.status = "hang";
  await flaky.until(() => flaky.requests.at(-1)?.status === "hang");
  await crash(porthole, "second");
  await steady.alert("second");
  expect((await webhooksOf(porthole))[0]).toMatchObject({
    waiting: 2,
    problem: "It answered with status 500.",
  });
  await expect
    .poll(async () => (await webhooksOf(porthole))[0].problem, { timeout: 30_000 })
    .toBe("It did not answer within 10 s.");

  await porthole.crash();
  flaky.status = 200;
  await porthole.start();
  await flaky.alert("second");
  expect(flaky.alerts).toEqual(steady.alerts);
  expect(flaky.titles).toEqual(crashed("first", "second"));
  expect(new Set(flaky.requests.map(({ body }) => body.toString())).size).toBe(2);
  await expect
    .poll(async () => (await webhooksOf(porthole))[0])
    .toEqual(expect.not.objectContaining({ problem: expect.anything() }));
});

test("what ends while the server is down is told when it is back, and only once", async () => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const process_id = await porthole.launch(`${untilFile("go")}; exit 1`, { name: "night" });
  await porthole.call("alert_watch_run", { process_id });
  const { pid } = await porthole.call("get_process", { process_id });

  await porthole.crash();
  writeFileSync(join(porthole.project, "go"), "");
  await expect.poll(() => isAlive(pid)).toBe(false);
  await porthole.start();
  await receiver.until(() => receiver.alerts.length === 2);
  await porthole.crash();
  await porthole.start();
  await crash(porthole, "last");
  await receiver.alert("last");
  expect(receiver.titles.toSorted()).toEqual([
    ...crashed("last", "night"),
    "night has ended with exit code 1",
  ]);
});

test("neither an upgrade nor a webhook that is added by hand sends history", async () => {
  await using receiver = await startReceiver();
  await using later = await startReceiver();
  await using porthole = await startPorthole();
  await crash(porthole, "ancient");
  await porthole.launch(`${untilFile("go")}; exit 1`, { name: "survivor" });
  await porthole.stop();
  {
    // As the migration leaves it.
    using database = openDatabase(porthole);
    database.exec("DELETE FROM Alert; DELETE FROM AlertNote");
  }
  const config = join(porthole.home, "config.yaml");
  writeFileSync(config, receiver.config());
  await porthole.start();
  writeFileSync(join(porthole.project, "go"), "");
  await receiver.alert("survivor");
  expect(receiver.titles).toEqual(crashed("survivor"));

  writeFileSync(config, later.config());
  await expect.poll(() => webhooksOf(porthole)).toMatchObject([{ origin: later.url }]);
  await crash(porthole, "fresh");
  await later.alert("fresh");
  expect([later.titles, receiver.titles]).toEqual([crashed("fresh"), crashed("survivor")]);
});

test("a crash that the database refuses at first is sent once it is stored", async () => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const process_id = await porthole.launch(`${untilFile("go")}; exit 1`, { name: "late" });
  {
    using _lock = lockDatabase(porthole);
    writeFileSync(join(porthole.project, "go"), "");
    await expect.poll(async () => (await porthole.call("get_process", { process_id })).status).toBe("FAILED");
    expect(receiver.requests).toEqual([]);
  }
  expect(await receiver.alert("late")).toMatchObject({ process_id });
});

test("a flood is summed up, and the log keeps the latest thousand", async () => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  await porthole.stop();
  {
    using database = openDatabase(porthole);
    database.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
      INSERT INTO Alert SELECT i, json_object('version', 1, 'sequence', i, 'id', 'a' || i, 'type', 'crash', 'time', 1,
        'addedTime', 1, 'title', 'old', 'path', '/processes', 'role', 'viewer') FROM n`);
  }
  await porthole.start();
  for (let index = 1; index <= 14; index += 1)
    await porthole.launch(`${untilFile("go")}; exit 1`, { name: `job${index}` });
  writeFileSync(join(porthole.project, "go"), "");

  await receiver.alert("more crashes");
  expect(receiver.titles).toEqual([
    ...Array.from({ length: 10 }, () => expect.stringMatching(/^job\d+ crashed/)),
    expect.stringMatching(/^4 more crashes\. The latest: job\d+ crashed/),
  ]);
  const titles = await listed(porthole);
  // A full disk may have added alerts of its own.
  const others = titles.filter((title) => title.startsWith("The disk")).length;
  expect(titles.filter((title) => title === "old")).toHaveLength(989 - others);
  using database = openDatabase(porthole);
  expect(database.prepare("SELECT count(*) FROM Alert").pluck().all()).toEqual([1000]);
});

test("a name stays text in every format", async () => {
  await using receiver = await startReceiver();
  const webhooks = ["slack", "discord", "ntfy"].map((format) => ({
    url: `${receiver.url.replace("//", "//me:pw@")}/${format}`,
    format,
    events,
  }));
  await using porthole = await startPorthole({ config: JSON.stringify({ alerts: { webhooks } }) });
  const { process_id } = await crash(porthole, "<!channel> @everyone & [a](http://b) *é😀*\r\nX: \u202Ey");
  await receiver.until(() => receiver.requests.length === 3);
  const { slack, discord, ntfy } = Object.fromEntries(
    receiver.requests.map((one) => [one.path.slice(1), one]),
  );
  const link = `${porthole.url}/processes?id=${process_id}`;

  const [escaped] = crashed("&lt;!channel&gt; @everyone &amp; [a](http://b) *é😀* X:  y");
  expect(JSON.parse(slack.body.toString())).toMatchObject({
    text: escaped,
    mrkdwn: false,
    link_names: false,
    blocks: [
      { text: { type: "plain_text", text: escaped } },
      { text: { text: `<${link}|Open in Porthole>` } },
    ],
  });
  expect(JSON.parse(discord.body.toString())).toEqual({
    content: `${crashed("\\<!channel\\> @everyone & \\[a\\](http\\://b) \\*é😀\\* X:  y")[0]}\n<${link}>`,
    allowed_mentions: { parse: [] },
  });
  expect([ntfy.body.toString()]).toEqual(crashed("<!channel> @everyone & [a](http://b) *é😀* X:  y"));
  expect(ntfy.headers).toMatchObject({
    title: "Porthole",
    click: link,
    authorization: `Basic ${btoa("me:pw")}`,
  });
});

test("a message that is refused is dropped, a wait that is asked for is kept, and no redirect is followed", async () => {
  await using receiver = await startReceiver();
  await using elsewhere = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  receiver.status = 400;
  await crash(porthole, "refused");
  await receiver.until(() => receiver.requests[0]);

  Object.assign(receiver, { status: 429, headers: { "retry-after": "3" } });
  await crash(porthole, "patient");
  const limited = await receiver.until(() => receiver.requests[1]);
  receiver.status = 200;
  await receiver.alert("patient");
  expect(receiver.titles).toEqual(crashed("patient"));
  expect(receiver.requests[2].time - limited.time).toBeGreaterThan(2900);

  Object.assign(receiver, { status: 307, headers: { location: elsewhere.url } });
  const [{ webhook_id }] = await webhooksOf(porthole);
  expect(await porthole.call("alert_test_webhook", { webhook_id })).toEqual({
    success: false,
    error_message: "It answered with status 307. Redirects are not followed, so give the final address.",
  });
  expect(elsewhere.requests).toEqual([]);
});

test("the tools edit config.yaml, and a webhook's URL is nowhere else", async () => {
  await using receiver = await startReceiver();
  const config = "# Mine.\nalerts:\n  webhooks:\n";
  await using porthole = await startPorthole({ config, args: ["--log-level", "debug"] });
  const url = `${receiver.url}/s3cret`;
  const refused = await porthole.tryCall("alert_save_webhook", { url: "ftp://127.0.0.1/s3cret" });
  expect(refused.body.error.message).toContain("expected an http or https URL");

  const first = await porthole.call("alert_save_webhook", { url, events });
  // Too soon for the server to have noticed by itself.
  const byHand = porthole
    .read("config.yaml")
    .replace("    - url", `    - url: ${receiver.url}/other\n    - url`);
  writeFileSync(join(porthole.home, "config.yaml"), byHand);
  const second = await porthole.call("alert_save_webhook", { ...first, events: null, format: "ntfy" });
  const [other, edited] = await webhooksOf(porthole);
  expect(edited).toEqual({ ...second, origin: receiver.url, format: "ntfy", waiting: 0 });
  await porthole.call("alert_remove_webhook", { webhook_id: other.webhook_id });
  expect(porthole.read("config.yaml")).toBe(`${config}    - url: ${url}\n      format: ntfy\n`);

  expect(await porthole.call("alert_test_webhook", second)).toEqual({ success: true });
  expect(receiver.requests.at(-1)).toMatchObject({ path: "/s3cret", headers: { title: "Porthole" } });
  receiver.status = 404;
  expect(await porthole.call("alert_test_webhook", second)).toMatchObject({ success: false });
  const answers = JSON.stringify([refused, await webhooksOf(porthole), await porthole.call("audit_list")]);
  await porthole.stop();
  const records = [answers, porthole.read("logs/server.log")];
  for (const record of records) expect(record).toContain("alert_save_webhook");
  for (const record of [...records, porthole.read("porthole.db")]) expect(record).not.toContain("s3cret");
});

test("a mended webhook gets what waited for it, and keeps the settings that were left out", async () => {
  await using wrong = await startReceiver();
  await using right = await startReceiver();
  await using porthole = await startPorthole();
  const { webhook_id } = await porthole.call("alert_save_webhook", {
    url: wrong.url,
    format: "slack",
    events,
  });
  wrong.status = 404;
  await crash(porthole, "early");
  await wrong.until(() => wrong.requests[0]);
  await porthole.call("alert_save_webhook", { webhook_id, url: right.url });
  expect(String((await right.until(() => right.requests[0])).body)).toContain("early crashed");
  expect(await webhooksOf(porthole)).toMatchObject([{ format: "slack", events }]);
});
