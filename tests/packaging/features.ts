import { copyFileSync, existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { onPage } from "../inspector/support";
import { newChat, scriptedAgent } from "../support/chats";
import { findChromium } from "../support/chromium";
import { Fleet, on } from "../support/fleet";
import { intellijPlugin, manifest, readFiles, writeFiles } from "../support/ides";
import { startJava } from "../support/java";
import { connectOverHttp, connectOverStdio } from "../support/mcp";
import { startModelServer } from "../support/model-server";
import { ROOT } from "../support/porthole";
import { upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { startStandIn } from "../support/vscode-stand-ins";
import { installation, type Way } from "./installation";

/** Touches each part that is loaded late, or from a file of its own, and so could be missing from a package. */
export function testInstalledCopy(way: Way) {
  const { root, options, run } = installation(way);
  const porthole = sharedPorthole({ ...options, config: "exec: {enabled: true}" });

  test("the command runs by itself, from a copy of its own, and its doctor is content", async () => {
    expect(realpathSync(options.cli)).toBe(join(root, "bin", "porthole.js"));
    expect(await run(options.cli, "--version")).toMatch(/^\d+\.\d+\.\d+/);
    const env = { PORTHOLE_CHROMIUM: findChromium() };
    const { stdout, code } = await porthole.cli(["doctor", "--json"], { env });
    const checks = Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check]));
    expect({ code, ...checks }).toMatchObject({
      code: 0,
      Node: { detail: (await run("node", "--version")).trim() },
      PTY: { status: "ok" },
      Chromium: { status: "ok" },
    });
  });

  test("it serves the dashboard with its scripts, styles and fonts", async () => {
    const load = async (path: string) => {
      const response = await porthole.fetch(path);
      expect(response.status, path).toBe(200);
      return { path, type: response.headers.get("content-type"), body: await response.text() };
    };
    const loadAll = (paths: string[]) => Promise.all([...new Set(paths)].map(load));

    const page = await load("/processes");
    const links = [...page.body.matchAll(/(?:src|href)="(\/_next\/[^"]+)"/g)].map(([, path]) => path);
    const assets = await loadAll(links);
    const fonts = await loadAll(
      assets.flatMap(({ path, body }) =>
        [...body.matchAll(/url\("?([^")]+\.woff2)/g)].map(
          ([, font]) => new URL(font, porthole.url + path).pathname,
        ),
      ),
    );

    const types = [page, ...assets, ...fonts].map(({ type }) => type.split(";")[0]);
    expect(types).toEqual(expect.arrayContaining(["text/html", "text/javascript", "text/css", "font/woff2"]));
  });

  test.each([
    ["HTTP", connectOverHttp],
    ["stdio", connectOverStdio],
  ])("it answers MCP over %s", async (_transport, connect) => {
    await using client = await connect(porthole);
    const launch = { command: "echo $((6 * 7))", wait_for_completion: true };
    expect(await client.call("launch_process", launch)).toMatchObject({ stdout: "42\n" });
  });

  test("it runs a process on a terminal, draws its screen afterwards, and searches it", async () => {
    const command = "test -t 0 && test -t 1 && echo on a terminal";
    const { process_id } = await porthole.run(command, { show_in_terminal: true });
    const screen = await porthole.call("read_process_output", { process_id, format: "screen" });
    expect(screen).toMatchObject({ stdout: "on a terminal", status: "COMPLETED" });
    const { matches } = await porthole.call("search_process_output", { query: "a term" });
    expect(matches).toMatchObject([{ process_id }]);
  });

  test("it supervises a stack", async () => {
    await using stack = await upStack(porthole, "processes: {job: {command: echo done}}");
    await stack.until({ job: "completed" });
    expect(await stack.outputOf("job")).toBe("done\n");
  });

  test.each([
    ["acme.idea", intellijPlugin("acme.idea")],
    ["acme.code", { "code/package.json": manifest("code") }],
  ])("it reads the IDE plugin %s", async (id, files) => {
    const path = writeFiles(join(porthole.project, id), files);
    const { ide_id } = await porthole.call("arch_add_ide", { path });
    expect((await porthole.call("arch_list_plugins", { ide_id })).plugins).toMatchObject([{ id }]);
  });

  test("it runs a script", async () => {
    const answer = porthole.call("exec_execute_script", { code: "const n: number = 6; n * 7" });
    const pending = async () => (await porthole.call("approval_list")).approvals[0];
    const { approval_id } = await vi.waitUntil(pending, 20_000);
    await porthole.call("approval_decide", { approval_id, option_id: "allow_once" });
    expect(await answer).toMatchObject({ ok: true, result: 42 });
  });

  test("it compiles its agent, and attaches to a JVM", async () => {
    await using jvm = await startJava("Bare");
    const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
    expect(await porthole.call("ide_get_health", { ide_id })).toMatchObject({ ui_thread: "none" });
  });

  test("it has the .vsix, and installs the companion from it", async () => {
    expect(existsSync(join(root, "dist", "porthole-companion.vsix"))).toBe(true);
    await using editor = await startStandIn(porthole, "server", ["--extensions-dir", "extensions"]);
    await porthole.call("ide_attach", { pid: editor.pid });
    const files = Object.keys(readFiles(join(editor.folder, "extensions"))).map((path) => basename(path));
    expect(files).toEqual(expect.arrayContaining(["package.json", "host.js", "start.js", "relay.js"]));
  });

  test("it inspects and pictures its own dashboard", async () => {
    const page = onPage(porthole);
    expect(await page.find("//a[@href]", { wait_seconds: 20 })).not.toEqual([]);
    expect((await page.call("screenshot_capture")).content).toMatchObject([{ type: "image" }]);
  });

  test("it chats with an ACP agent", async () => {
    await porthole.call("agent_save_acp", { key: "scripted", ...scriptedAgent() });
    const chat = await newChat(porthole, "acp:scripted");
    await chat.send("tour");
    expect((await chat.until("idle")).items).toContainEqual(
      expect.objectContaining({ text: "Let me look." }),
    );
  });

  test.each(["openai", "anthropic", "google"])("it chats with a model of %s", async (provider) => {
    using model = await startModelServer(() => ({ text: "Hello." }));
    const settings = { name: provider, provider, model: "m", base_url: model.url, api_key: "dummy" };
    await porthole.call("agent_save_model", settings);
    const chat = await newChat(porthole, `llm:${provider}`);
    await chat.send("Hi");
    expect((await chat.until("idle")).items.at(-1)).toMatchObject({ kind: "agent", text: "Hello." });
  });

  test("it mounts an MCP server", async () => {
    const args = [join(ROOT, "tests", "fixtures", "mcp-server.mjs")];
    await porthole.call("mount_save", { name: "mock", command: process.execPath, args });
    await expect.poll(async () => (await porthole.tryCall("mock__report")).status).toBe(200);
  });

  test("it loads its example plugin, and reloads a plugin with the files that it imports", async () => {
    const folder = join(porthole.home, "plugins");
    expect(existsSync(join(folder, "porthole.d.ts"))).toBe(true);
    copyFileSync(join(root, "examples", "plugins", "failures.mjs"), join(folder, "failures.mjs"));
    await expect.poll(async () => (await porthole.tryCall("failures__recent")).status).toBe(200);

    const plugin = `import word from "./word.mjs";
      export default { activate: (porthole) => porthole.addTool({ name: "say", description: "Says.", run: () => ({ word }) }) };`;
    for (const word of ["one", "two"]) {
      writeFiles(folder, { "talk/word.mjs": `export default "${word}";`, "talk/index.mjs": plugin });
      await expect.poll(async () => (await porthole.tryCall("talk__say")).body).toEqual({ word });
    }
  });

  test("it sets up a fleet, and serves a box through its hub", async () => {
    await using fleet = new Fleet(options);
    await fleet.start();
    const box = await fleet.addBox("far");
    const launch = { command: "pwd", wait_for_completion: true };
    expect((await fleet.hub.call("launch_process", launch, on("far"))).stdout).toBe(`${box.project}\n`);
  });
}
