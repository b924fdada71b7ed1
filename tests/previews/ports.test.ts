import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { APP, AS_BROWSER, portsOf, startApp, visit, withToken } from "../support/previews";
import { freePort, sharedPorthole } from "../support/system";
import { addLink, addPerson } from "../support/team";
import { git, makeWorktrees } from "../support/worktrees";

const porthole = sharedPorthole();

const ask = (url: string, token = porthole.token, headers = {}) =>
  visit(`${url}any`, { ...withToken(token), ...headers });
const portAt = async (url: string) => {
  const answer = await ask(url);
  return answer.status === 200 ? answer.json().port : answer.status;
};
const restart = async ({ process_id }) => {
  const next = await porthole.call("restart_process", { process_id });
  return { process_id: next.process_id, ports: await portsOf(porthole, next.process_id) };
};

/** A server that is no run, and counts its connections. */
async function stranger(port: number, host = "127.0.0.1") {
  const server = createServer((socket) => (knocks.push(1), socket.end("HTTP/1.0 200 OK\r\n\r\n{}")));
  const knocks = [];
  await once(server.listen(port, host), "listening");
  onTestFinished(() => void server.close());
  return { knocks, port: server.address().port };
}

test.each([{ name: "moving" }, {}])(
  "a preview follows %j across restarts and changes of port",
  async (input) => {
    const app = await startApp(porthole, input);
    expect(await portAt(app.url)).toBe(app.ports[0]);
    const next = await restart(app);
    expect(await portAt(app.url)).toBe(next.ports[0]);
    for (const { process_id } of [app, next])
      expect(await porthole.call("preview_open", { process_id })).toMatchObject({
        url: app.url,
        process_id: next.process_id,
      });
    await porthole.call("kill_process", { process_id: next.process_id });
  },
);

test("two runs of one command have a preview each, and neither takes over the other's", async () => {
  const [first, second] = [
    await startApp(porthole, { addresses: " " }),
    await startApp(porthole, { addresses: " " }),
  ];
  expect(first.url).not.toBe(second.url);
  await porthole.call("kill_process", { process_id: first.process_id });
  expect([await portAt(first.url), await portAt(second.url)]).toEqual([503, second.ports[0]]);
});

test("a preview never moves to another port of its run", async () => {
  const [web, admin] = [await freePort(), await freePort()];
  const addresses = join(porthole.project, "addresses");
  const listenOn = (...ports: number[]) =>
    writeFileSync(addresses, ports.map((port) => `127.0.0.1:${port}`).join(" "));
  listenOn(web, admin);
  const app = await startApp(porthole, {
    name: "two",
    addresses: `$(cat ${addresses})`,
    environment: { PORT: `${web}` },
  });
  const side = await porthole.call("preview_open", { process_id: app.process_id, port: admin });
  expect([app.name, side.name]).toEqual(["two--project", `two-${admin}--project`]);

  listenOn(admin);
  let run = await restart(app);
  expect([await portAt(app.url), await portAt(side.url)]).toEqual([503, admin]);
  listenOn(0);
  run = await restart(run);
  expect([await portAt(app.url), await portAt(side.url)]).toEqual([503, 503]);
  listenOn(0, admin);
  run = await restart(run);
  expect([await portAt(app.url), await portAt(side.url)]).toEqual([run.ports[0], admin]);
});

test("nor when its own closes for a moment, and it comes back to that", async () => {
  const [web, admin] = [await freePort(), await freePort()];
  const app = await startApp(porthole, { name: "late", addresses: `127.0.0.1:${web}` });
  const tell = (port: number, order: string) => visit(`http://127.0.0.1:${port}/listen?${order}`);
  expect(await portAt(app.url)).toBe(web);
  await tell(web, `open=${admin}`);
  await tell(admin, `close=${web}`);
  expect(await portAt(app.url)).toBe(503);
  await tell(admin, `open=${web}`);
  expect(await portAt(app.url)).toBe(web);
});

test("a preview that was opened ahead waits for the run's PORT", async () => {
  const [given, helper] = [await freePort(), await freePort()];
  const command = `until [ -e ahead ]; do sleep 0.05; done; ${APP} 127.0.0.1:${helper}`;
  const process_id = await porthole.launch(command, { environment: { PORT: `${given}` } });
  const { url } = await porthole.call("preview_open", { process_id });
  writeFileSync(join(porthole.project, "ahead"), "");
  await portsOf(porthole, process_id);
  await ask(url);
  await visit(`http://127.0.0.1:${helper}/listen?open=${given}`);
  await expect.poll(() => portAt(url)).toBe(given);
});

test("a port that a stranger or another run has taken over is not touched", async () => {
  const [app, later] = [
    await startApp(porthole, { name: "taken", addresses: `127.0.0.1:${await freePort()}` }),
    await startApp(porthole, { name: "lost", addresses: `127.0.0.1:${await freePort()}` }),
  ];
  for (const { url, process_id, ports } of [app, later]) {
    expect(await portAt(url)).toBe(ports[0]);
    await porthole.call("kill_process", { process_id });
  }
  const { knocks } = await stranger(app.ports[0]);
  await startApp(porthole, { name: "heir", addresses: `127.0.0.1:${later.ports[0]}` });
  expect([await portAt(app.url), await portAt(later.url), knocks]).toEqual([503, 503, []]);
});

test("nor is one that a run has let go of while it runs on", async () => {
  const addresses = `127.0.0.1:${await freePort()}; echo The app is gone; sleep 600`;
  const app = await startApp(porthole, { name: "shell", addresses });
  await visit(`${app.url}crash`, withToken(porthole.token), "POST");
  // A process that exits may close its connections before its port.
  await porthole.call("wait_for_process", { process_id: app.process_id, pattern: "The app is gone" });
  const { knocks } = await stranger(app.ports[0]);
  expect([await portAt(app.url), knocks]).toEqual([503, []]);
});

test.each([
  ["docker-proxy", 200],
  ["another-program", 503],
])("a probed port that %s has opened for a service gives %i", async (program, status) => {
  const port = await freePort();
  const probe = { http_get: { host: "127.0.0.1", port }, period_seconds: 1, failure_threshold: 60 };
  const file = join(porthole.project, `${program}.process-compose.yaml`);
  writeFileSync(
    file,
    JSON.stringify({ processes: { db: { command: "sleep 600", readiness_probe: probe } } }),
  );
  const { stack_id } = await porthole.call("stack_up", { file });
  const service = async () => (await porthole.call("stack_status", { stack_id })).services[0];
  await expect.poll(service).toMatchObject({ process_id: expect.any(String) });
  const { url } = await porthole.call("preview_open", { process_id: (await service()).process_id });

  const outside = spawn(process.execPath, [`--title=${program}`, APP.split(" ")[1], `127.0.0.1:${port}`]);
  onTestFinished(() => void outside.kill());
  await expect.poll(service).toMatchObject({ state: "ready" });
  expect((await ask(url)).status).toBe(status);
  await porthole.call("stack_down", { stack_id });
  expect((await ask(url)).status).toBe(503);
});

test("only a run's own ports can be opened, and never Porthole's", async () => {
  const { process_id } = await startApp(porthole, { name: "own" });
  const [{ port }, own] = [await stranger(0), Number(new URL(porthole.url).port)];
  const refusal = async (input: object) =>
    (await porthole.tryCall("preview_open", input)).body.error?.message;
  expect(await refusal({ process_id, port })).toContain("is not this run's");
  expect(await refusal({ process_id, port: await freePort() })).toContain("does not listen on port");
  for (const input of [{ process_id, port: own }, { port: own }])
    expect(await refusal(input)).toContain("Porthole's own");
  expect(await refusal({ process_id: (await porthole.run("true")).process_id })).toContain("has ended");
  for (const refused of [port, own])
    expect((await porthole.fetch(`/api/forward?port=${refused}`)).status).toBe(403);
});

test("an admin adds a port for the program that has it, and for no other", async () => {
  const port = await freePort();
  const startOutside = async () => {
    const child = spawn(process.execPath, [APP.split(" ")[1], `127.0.0.1:${port}`]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, "data");
    return () => child.kill() && once(child, "exit");
  };
  const stop = await startOutside();
  const operator = await addPerson(porthole, "olga", "operator");
  expect(await operator.statusOf("preview_open", { port })).toBe(403);
  const { url } = await porthole.call("preview_open", { port });
  expect((await ask(url, operator.token)).status).toBe(200);

  await stop();
  const stopAgain = await startOutside();
  expect([await portAt(url), (await porthole.fetch(`/api/forward?port=${port}`)).status]).toEqual([
    port,
    200,
  ]);
  await stopAgain();
  const { knocks } = await stranger(port);
  expect([await portAt(url), (await porthole.fetch(`/api/forward?port=${port}`)).status, knocks]).toEqual([
    503,
    403,
    [],
  ]);
});

test("a service's preview says that it starts or has crashed, and shows only operators its output", async () => {
  const gate = join(porthole.project, "go");
  writeFileSync(
    join(porthole.project, "Procfile"),
    `slow: echo warming; until [ -e go ]; do sleep 0.05; done; ${APP} 127.0.0.1:0`,
  );
  const { stack_id } = await porthole.call("stack_up", { file: "Procfile" });
  const [{ process_id }] = (await porthole.call("stack_status", { stack_id, wait: true })).services;
  const { url, preview_id } = await porthole.call("preview_open", { process_id });
  const guest = await addLink(porthole, { preview_id });
  const page = async (token?: string) => (await ask(url, token, AS_BROWSER)).text;
  await expect.poll(page).toMatch(/slow is starting[^]*warming/);

  writeFileSync(gate, "");
  await expect
    .poll(async () => (await visit(`${url}.porthole/wait`, withToken(guest.token))).status)
    .toBe(204);
  await visit(`${url}crash`, withToken(guest.token), "POST");
  await expect.poll(page).toMatch(/slow has crashed[^]*exit code 3[^]*Out of &#60;b&#62;cheese/);
  expect(await page(guest.token)).toContain("slow has crashed");
  expect(await page(guest.token)).not.toMatch(/cheese|warming/);

  await porthole.call("stack_control", { stack_id, service: "slow", action: "start" });
  await expect.poll(async () => (await ask(url, guest.token)).status).toBe(200);
  await porthole.call("stack_down", { stack_id });
  expect(await page()).toContain("slow has stopped");
  await porthole.call("stack_remove", { stack_id });
  await expect.poll(async () => (await ask(url)).status).toBe(404);
});

test("a name is made of the run, the project and a worktree's branch, and is always one that DNS allows", async () => {
  const [shop] = makeWorktrees(porthole.project, "Shop", {});
  const nameIn = async (branch: string | undefined, name: string) => {
    const project = branch ? join(porthole.directory, `tree ${branch.replace("/", " ")}`) : shop;
    if (branch) git(shop, "worktree", "add", "-b", branch, project);
    const headers = { "x-porthole-project": project };
    const { process_id } = await porthole.call("launch_process", { command: "sleep 600", name }, headers);
    return (await porthole.call("preview_open", { process_id })).name;
  };
  expect(await nameIn(undefined, "web")).toBe("web--shop");
  expect(await nameIn("fix-cart", "web")).toBe("web--shop--fix-cart");
  expect(await nameIn("fix/cart", "web")).toMatch(/^web--shop--fix-cart-\w{4}$/);
  expect(await nameIn(undefined, "Café --- API")).toBe("cafe-api--shop");
  expect(await nameIn(undefined, "xn")).toBe("xn-app--shop");
  expect(await nameIn("long-".repeat(20).concat("x"), "w".repeat(60))).toMatch(
    /^w+-\w{4}--shop--long[\w-]{1,16}\w$/,
  );
});
