import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { signIn } from "../support/browser";
import { launchChromium } from "../support/chromium";
import { extensionFiles, PRODUCT_NAMES, startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";
import { startPorthole } from "../support/porthole";
import { addAgent, addPerson } from "../support/team";

const SOON = { timeout: 60_000, interval: 200 };

/** It does each job once, when a file of that name appears in the workspace. */
const obeying = (jobs: string): string => `
  const fs = require("fs"), children = require("child_process");
  const order = (name) => vscode.workspace.workspaceFolders[0].uri.fsPath + "/" + name;
  const jobs = { ${jobs} };
  setInterval(() => {
    for (const name in jobs) if (fs.existsSync(order(name))) { fs.rmSync(order(name)); setTimeout(jobs[name]); }
  }, 100);`;

const EXTENSIONS = {
  // Its loop is the only frame of its own on the stack.
  ...extensionFiles(
    "spinner",
    obeying(`
      spin() { while (!fs.existsSync(order("enough"))); },
      timeouts() {
        while (!fs.existsSync(order("no more"))) try { require("vm").runInThisContext("for (;;);", { timeout: 1 }); } catch {}
        fs.writeFileSync(order("timed out"), "");
      },`),
  ),
  ...extensionFiles(
    "linked",
    obeying(`
      bursts() {
        const timer = setInterval(function crunch() {
          if (fs.existsSync(order("calm"))) clearInterval(timer);
          for (const end = Date.now() + 150; Date.now() < end; ) require("path").resolve("a", "b");
        }, 200);
      },
      module: () => import("./inner.mjs").then(({ hold }) => hold(1500)),`),
  ),
  "test.linked-1.0.0/inner.mjs":
    "export function hold(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }",
  ...extensionFiles(
    "parent",
    obeying(`
      block() { children.execSync("sleep 1.5"); },
      eat() { children.spawn("sh", [context.asAbsolutePath("eat.sh"), "--token=hunter2"]); },
      tail() { children.spawn("tail", ["-f", "/dev/null"]); },
      fail() {
        vscode.window.createOutputChannel("Parent", { log: true }).error("logged hunter2");
        Promise.reject(new Error("rejected hunter2"));
        throw new Error("thrown hunter2");
      },`) + `children.fork(context.asAbsolutePath("server.js"), ["--node-ipc"]);`,
  ),
  "test.parent-1.0.0/eat.sh": "sleep 600 & while :; do :; done",
  "test.parent-1.0.0/server.js": "process.on('message', () => {});",
};

describe.each(PRODUCT_NAMES)("%s", (product) => {
  let porthole, browser, editor, pid, window, workspace, viewer, early;
  const order = (name: string) => writeFileSync(join(workspace, name), "");
  const health = () => porthole.call("ide_get_health", { ide_id: window.ide_id, limit: 100 });
  const profile = () => porthole.call("ide_profile", { ide_id: window.ide_id, duration_ms: 1500 });
  const processes = async () => (await porthole.call("ide_list_processes", { pid })).processes;
  const hosts = async () => (await processes()).filter(({ role }) => role === "extension_host");
  const stallOf = async (id: string) => (await health()).freezes.find(({ plugin_id }) => plugin_id === id);

  beforeAll(async () => {
    porthole = await startPorthole();
    browser = await launchChromium();
    viewer = await addPerson(porthole, "viewer", "viewer");
    editor = await startEditor(porthole, product, { extensions: EXTENSIONS });
    const [link, real] = [
      join(editor.extensionsPath, "test.linked-1.0.0"),
      join(editor.folder, "a (dev) one"),
    ];
    renameSync(link, real);
    symlinkSync(real, link);
    ({ pid } = await editor.row());
    workspace = join(porthole.project, "shop");
    mkdirSync(workspace);
    early = await editor.openTab(browser, writeFiles(join(porthole.project, "early"), { a: "" }));
  }, 180_000);
  afterAll(async () => {
    await browser?.close();
    await porthole?.[Symbol.asyncDispose]();
  });

  test("an editor that is not attached shows its processes, and its abandoned host is stopped", async () => {
    const server = expect.objectContaining({ role: "language_server", plugin_id: "test.parent" });
    await expect.poll(processes, SOON).toContainEqual(server);
    await expect.poll(processes, SOON).toContainEqual(expect.objectContaining({ role: "file_watcher" }));
    const all = await processes();
    expect(all[0]).toMatchObject({
      pid,
      role: "server",
      depth: 0,
      protected: expect.stringContaining("run"),
    });
    const [host] = await hosts();
    expect(host.abandoned).toBeUndefined();
    expect((await porthole.cli(["doctor", "--ide", String(pid)])).stdout).toMatch(/Companion.*not installed/);

    await early.close();
    await expect.poll(hosts, SOON).toMatchObject([{ pid: host.pid, abandoned: true }]);
    const stop = { pid, member_id: host.member_id };
    expect(await viewer.statusOf("ide_stop_process", stop)).toBe(403);
    const { stopped_pids } = await porthole.call("ide_stop_process", stop);
    expect(stopped_pids).toEqual(
      expect.arrayContaining([host.pid, all.find(({ role }) => role === "language_server").pid]),
    );
    expect(await hosts()).toEqual([]);
  });

  test("a window reports its use of the box", async () => {
    await editor.attach();
    window = await editor.openWindow(browser, workspace);
    await expect.poll(async () => (await health()).samples.length, SOON).toBeGreaterThan(0);
    const { memory_bytes, heap_bytes, heap_max_bytes, threads } = await health();
    expect(heap_bytes).toBeGreaterThan(1e6);
    expect(Math.min(memory_bytes, heap_max_bytes)).toBeGreaterThan(heap_bytes);
    expect(threads).toBeGreaterThan(2);
    const { stdout, code } = await porthole.cli(["doctor", "--ide", String(pid)]);
    expect([code, stdout]).toEqual([0, expect.stringContaining(editor.extensionsPath)]);
    expect(stdout).not.toContain("not installed");
  });

  test("an extension that never returns is named by its stall and by the profile", async () => {
    order("spin");
    await expect.poll(() => stallOf("test.spinner"), SOON).toMatchObject({ ongoing: true });
    expect((await health()).ui_thread).toBe("frozen");
    expect((await stallOf("test.spinner")).stack.join()).toMatch(/spin \(\S+spinner-1.0.0\/main.js:\d+/);
    for (const { plugins, idle_ms } of await Promise.all([profile(), profile()])) {
      expect([plugins[0].plugin_id, plugins[0].functions[0].name]).toEqual(["test.spinner", "spin"]);
      expect(idle_ms).toBe(0);
    }
    order("enough");
    await expect.poll(() => stallOf("test.spinner"), SOON).toMatchObject({ ongoing: false });
    expect((await stallOf("test.spinner")).duration_ms).toBeGreaterThan(500);
  });

  test("a script's timeout still ends it while its stack is being read", async () => {
    order("timeouts");
    await Promise.all([profile(), profile(), profile(), profile()]);
    order("no more");
    await expect.poll(() => existsSync(join(workspace, "timed out")), SOON).toBe(true);
  });

  test("bursts, an ES module in a linked folder, and a native call each count for their extension", async () => {
    order("bursts");
    await expect
      .poll(async () => (await profile()).plugins.find(({ time_ms }) => time_ms > 500), SOON)
      .toMatchObject({
        plugin_id: "test.linked",
        functions: expect.arrayContaining([expect.objectContaining({ name: "crunch" })]),
      });
    order("calm");
    order("module");
    await expect
      .poll(async () => (await stallOf("test.linked"))?.stack[0], SOON)
      .toContain("(dev) one/inner.mjs");
    order("block");
    await expect.poll(async () => (await stallOf("test.parent"))?.stack.join(), SOON).toContain("execSync");
  });

  test("a host that is suspended has not stalled", async () => {
    const sampled = async () => (await health()).samples.at(-1).time;
    await expect.poll(async () => (await health()).ui_thread, SOON).toBe("responsive");
    const script = `kill -STOP ${window.pid}; sleep 3; kill -CONT ${window.pid}`;
    const from = Date.now();
    await porthole.call("launch_process", { command: script, wait_for_completion: true });
    await expect.poll(sampled, SOON).toBeGreaterThan(from + 3000);
    const stalls = (await health()).freezes.filter(({ start_time }) => start_time > from - 200);
    expect(stalls.filter(({ duration_ms }) => duration_ms > 2000)).toEqual([]);
  });

  test("errors name their extension, and a viewer gets neither their text nor a profile", async () => {
    order("fail");
    const ofParent = async () =>
      (await health()).errors
        .filter(({ plugin_id }) => plugin_id === "test.parent")
        .map(({ message }) => message);
    await expect
      .poll(async () => (await ofParent()).toSorted(), SOON)
      .toEqual(["Error: rejected hunter2", "Error: thrown hunter2", "logged hunter2"]);
    const seen = await viewer.call("ide_get_health", { ide_id: window.ide_id });
    expect(seen.errors.length).toBeGreaterThan(2);
    expect(JSON.stringify(seen)).not.toContain("hunter2");
    expect(await viewer.statusOf("ide_profile", { ide_id: window.ide_id })).toBe(403);
  });

  test("a child that eats the box counts for its extension, and an agent needs leave to stop it", async () => {
    order("eat");
    const eater = async () => (await processes()).find(({ name }) => name === "sleep");
    await expect.poll(eater, SOON).toMatchObject({ plugin_id: "test.parent" });
    const [busiest] = (await profile()).plugins.toSorted((a, b) => b.children_ms - a.children_ms);
    expect(busiest.plugin_id).toBe("test.parent");
    const all = await processes();
    expect(JSON.stringify(all)).not.toContain("hunter2");

    const sleeper = await eater();
    const shell = all.find((row) => row.pid === sleeper.parent_pid);
    const agent = await addAgent(porthole, "agent");
    const stopping = agent.call("ide_stop_process", { ide_id: window.ide_id, member_id: shell.member_id });
    const approvals = async () => (await porthole.call("approval_list")).approvals;
    await expect.poll(approvals, SOON).toMatchObject([{ tool: "ide_stop_process" }]);
    expect(existsSync(`/proc/${shell.pid}`)).toBe(true);
    const [{ approval_id }] = await approvals();
    await porthole.call("approval_decide", { approval_id, option_id: "allow_once" });
    expect((await stopping).stopped_pids).toEqual([shell.pid, sleeper.pid]);
    expect(await eater()).toBeUndefined();
  });

  // The Node of this openvscode-server does not tell who starts a child.
  test.runIf(product === "code-server")(
    "a program from the PATH belongs to the extension that started it",
    async () => {
      order("tail");
      await expect
        .poll(processes, SOON)
        .toContainEqual(expect.objectContaining({ name: "tail", plugin_id: "test.parent" }));
    },
  );

  test("a host that spins on after its tab has closed is abandoned too, and is stopped from the dashboard", async () => {
    await expect
      .poll(hosts, SOON)
      .toMatchObject([{ window: "shop", ide_id: window.ide_id, abandoned: false }]);
    rmSync(join(workspace, "enough"));
    order("spin");
    await expect.poll(() => stallOf("test.spinner"), SOON).toMatchObject({ ongoing: true });
    await window.page.close();
    await expect.poll(hosts, SOON).toMatchObject([{ window: "shop", abandoned: true }]);

    const profiling = porthole.tryCall("ide_profile", { ide_id: window.ide_id, duration_ms: 30_000 });

    await using context = await browser.newContext({ baseURL: porthole.url });
    await signIn(context, porthole.token);
    const page = await context.newPage();
    await page.goto(`/explorer?ide=${window.ide_id}&view=health`);
    await page.getByText("The extension host is stalled").waitFor();
    await page.goto(`/explorer?pid=${pid}`);
    await page
      .getByRole("row", { name: /Abandoned/ })
      .getByRole("button", { name: /^Stop/ })
      .click();
    await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
    await page.getByText(`Stopped extension host (pid ${window.pid})`).waitFor();
    expect((await profiling).status).toBeGreaterThanOrEqual(400);
    expect(await hosts()).toEqual([]);
  });
});
