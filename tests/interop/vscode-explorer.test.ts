import { join } from "node:path";
import type { Browser } from "@playwright/test";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium";
import { extensionFiles, PRODUCT_NAMES, startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";
import { type Porthole, startPorthole } from "../support/porthole";
import { addAgent, addPerson } from "../support/team";

const SOON = { timeout: 60_000, interval: 200 };
const SECRET = "hunter2";
const NEVER = { activationEvents: [] };

const declaring = (...ids: string[]) => ({
  contributes: { commands: ids.map((command) => ({ command, title: `Do ${command}`, category: "Test" })) },
});
const registering = (id: string, body = "") => `vscode.commands.registerCommand("${id}", () => {${body}});`;
/** The window runs its commands when a file appears, so that the test needs no tool that acts. */
const DRIVER = `
  const { existsSync } = require("fs");
  const timer = setInterval(async () => {
    if (!existsSync(vscode.workspace.workspaceFolders[0].uri.fsPath + "/wake")) return;
    clearInterval(timer);
    await vscode.commands.executeCommand("sleeper.wake");
    await vscode.workspace.openTextDocument({ language: "lua" });
    await vscode.extensions.getExtension("test.library").activate();
    await vscode.commands.executeCommand("slow.finish");
  }, 100);`;

const EXTENSIONS = {
  ...extensionFiles(
    "works",
    registering("works.kept") + registering("works.hidden") + DRIVER,
    declaring("works.kept", "works.forgotten"),
  ),
  ...extensionFiles("throws", `throw new Error("the key ${SECRET} is wrong");`),
  ...extensionFiles("never", "", { ...NEVER, ...declaring("never.run") }),
  ...extensionFiles("rejects", `return Promise.reject(new Error("rejected later"));`),
  ...extensionFiles("throws-text", `throw "only a text";`, NEVER),
  ...extensionFiles("no-main", "", { main: "absent.js" }),
  ...extensionFiles("unparsable", "}}}"),
  ...extensionFiles("needs-failed", "", { extensionDependencies: ["Test.Throws-Text"] }),
  ...extensionFiles("needs-missing", "", { extensionDependencies: ["test.absent"] }),
  ...extensionFiles("needs-helper", "", { extensionDependencies: ["test.helper"] }),
  ...extensionFiles("helper", "", NEVER),
  ...extensionFiles("Eager", registering("eager.go"), { activationEvents: ["*"] }),
  ...extensionFiles("finder", "", { activationEvents: ["workspaceContains:marker.txt"] }),
  ...extensionFiles("slow", `return new Promise((done) => {${registering("slow.finish", "done()")}});`),
  ...extensionFiles("sleeper", registering("sleeper.wake"), { ...NEVER, ...declaring("sleeper.wake") }),
  ...extensionFiles("linguist", "", { activationEvents: ["onLanguage:lua"] }),
  ...extensionFiles("library", "", NEVER),
  ...extensionFiles("future", "", { engines: { vscode: "^99.0.0" } }),
  ...extensionFiles("vague", "", { engines: { vscode: "*" } }),
  ...extensionFiles("web", "", { ...NEVER, main: undefined, browser: "main.js", extensionKind: ["ui"] }),
};

describe.each(PRODUCT_NAMES)("%s", (product) => {
  let porthole: Porthole;
  let browser: Browser;
  let editor: Awaited<ReturnType<typeof startEditor>>;
  let window: Awaited<ReturnType<typeof editor.openWindow>>;
  let shop: string;

  beforeAll(async () => {
    [porthole, browser] = await Promise.all([startPorthole(), launchChromium()]);
    editor = await startEditor(porthole, product, { extensions: EXTENSIONS });
    shop = writeFiles(join(porthole.project, "shop"), { "marker.txt": "" });
  }, 300_000);
  afterAll(async () => {
    await browser?.close();
    await porthole?.[Symbol.asyncDispose]();
  });

  const rows = async () => (await porthole.call("arch_list_ides")).ides;
  const installWith = async (folder: string) => (await rows()).find((ide) => ide.extensions_path === folder);
  async function pluginsOf(ide_id: string) {
    const input = { ide_id, include_bundled: false, include_disabled: true };
    const { plugins } = await porthole.call("arch_list_plugins", input);
    return Object.fromEntries(plugins.map((plugin) => [plugin.id.replace("test.", ""), plugin]));
  }
  const activations = async (ideId = window.ide_id) =>
    Object.fromEntries(
      Object.entries(await pluginsOf(ideId)).map(([id, { activation }]) => [id, activation]),
    );
  const failed = (text: string) => ({
    state: "failed",
    event: "onStartupFinished",
    error: expect.stringContaining(text),
  });

  test("its install is listed before an attach, and read with its own extensions folder", async () => {
    await expect.poll(() => installWith(editor.extensionsPath), SOON).toMatchObject({ counts: "declared" });
    const { ide_id } = await installWith(editor.extensionsPath);
    expect((await pluginsOf(ide_id)).throws).toMatchObject({ state: "declared" });
  });

  test("a window is an IDE, and each extension has its true state", async () => {
    await editor.attach();
    window = await editor.openWindow(browser, shop);
    await expect.poll(activations, SOON).toEqual({
      "porthole.companion": { state: "active", event: "onStartupFinished" },
      works: { state: "active", event: "onStartupFinished" },
      throws: failed(SECRET),
      never: { state: "inactive" },
      rejects: failed("rejected later"),
      "throws-text": { ...failed("only a text"), by_plugin_id: "test.needs-failed" },
      "no-main": failed("Cannot find module"),
      unparsable: failed("Unexpected token"),
      "needs-failed": failed("failed to activate"),
      "needs-missing": failed("unknown extension 'test.absent'"),
      "needs-helper": { state: "active", event: "onStartupFinished" },
      helper: { state: "active", event: "onStartupFinished", by_plugin_id: "test.needs-helper" },
      eager: { state: "active", event: "*" },
      finder: { state: "active", event: "workspaceContains:marker.txt" },
      slow: {
        state: "inactive",
        event: "onStartupFinished",
        note: expect.stringContaining("still activating"),
      },
      sleeper: { state: "inactive" },
      linguist: { state: "inactive" },
      library: { state: "inactive" },
      future: { state: "inactive", note: expect.stringContaining("needs VS Code ^99.0.0") },
      vague: { state: "inactive", note: expect.stringContaining('engines.vscode is "*"') },
      web: { state: "inactive", note: expect.stringContaining("another extension host") },
    });
    expect((await rows()).find(({ ide_id }) => ide_id === window.ide_id)).toMatchObject({
      name: "shop",
      kind: "vscode",
      counts: "loaded",
      pid: window.pid,
      window: { product: (await editor.row()).name, folders: [shop] },
      install_ide_id: (await installWith(editor.extensionsPath)).ide_id,
      warnings: [expect.stringContaining("test.future"), expect.stringContaining("test.vague")],
    });
  });

  test("the check reports each failure, and only operators read the errors", async () => {
    const { ide_id } = window;
    const { problems } = await porthole.call("arch_check", { ide_id });
    expect(problems.map(({ kind, plugin_id }) => `${kind} ${plugin_id}`)).toEqual([
      ...[
        "future",
        "needs-failed",
        "needs-missing",
        "no-main",
        "rejects",
        "throws",
        "throws-text",
        "unparsable",
        "vague",
      ].map((name) => `failed_plugin test.${name}`),
      "missing_dependency test.needs-missing",
    ]);

    const questions = {
      arch_check: { ide_id },
      arch_list_plugins: { ide_id },
      arch_get_outline: { ide_id },
      arch_get_plugin_details: { ide_id, plugin_id: "Test.Throws" },
    };
    const outsiders = [await addPerson(porthole, "viewer", "viewer"), await addAgent(porthole, "bot")];
    for (const [tool, input] of Object.entries(questions)) {
      expect(JSON.stringify(await porthole.call(tool, input))).toContain(SECRET);
      for (const outsider of outsiders) {
        const seen = JSON.stringify(await outsider.call(tool, input));
        expect(seen).toContain("Operators can read the error");
        expect(seen).not.toContain(SECRET);
      }
    }
    // The event ide.changed carries such a row.
    expect(JSON.stringify(await rows())).not.toContain(SECRET);
  });

  test("a command that only code registers is its extension's", async () => {
    const { ide_id } = window;
    const input = { ide_id, plugin_id: "test.works", include_actions: true };
    expect((await porthole.call("arch_get_plugin_details", input)).actions).toEqual([
      "works.kept",
      "works.hidden",
    ]);
    const point = { ide_id, extension_point_name: "commands", limit: 10_000 };
    expect((await porthole.call("arch_list_extensions_for_ep", point)).extensions).toContainEqual(
      expect.objectContaining({
        name: "eager.go",
        registered_in_code: true,
        provided_by_plugin_id: "test.eager",
      }),
    );
    const commandsWith = async (id_contains: string) =>
      (await porthole.call("ide_list_commands", { ide_id, id_contains })).commands;
    expect(await commandsWith("works.hidden")).toEqual([{ id: "works.hidden", plugin_id: "test.works" }]);
    expect(await commandsWith("never.run")).toEqual([
      { id: "never.run", title: "Test: Do never.run", plugin_id: "test.never" },
    ]);
    for (const tool of ["services_list", "events_list_listeners", "events_list_topics"])
      expect(await porthole.call(tool, { ide_id })).toMatchObject({ total: 0 });
  });

  test("the comparison with its install has only true differences", async () => {
    const { ide_id } = await installWith(editor.extensionsPath);
    const { plugins, extension_points } = await porthole.call("arch_diff", {
      ide_id,
      other_ide_id: window.ide_id,
    });
    const none = { added: 0, removed: 0 };
    expect(plugins.totals).toMatchObject(none);
    expect(extension_points.totals).toEqual({ ...none, changed: 0 });
    const changes = Object.fromEntries(
      plugins.changed.map(({ id, changes: all }) => [
        id,
        all.flatMap(({ field, members }) => members?.map(({ change, name }) => `${change} ${name}`) ?? field),
      ]),
    );
    expect(changes).toMatchObject({
      "test.works": ["removed works.forgotten", "added works.hidden"],
      "test.throws": ["has_failed"],
    });
    // An extension that has not woken does not differ, and a built-in one that runs differs only in its commands.
    const loaded = (await porthole.call("arch_list_plugins", { ide_id: window.ide_id })).plugins;
    const fieldsOf = (isWanted: (plugin) => boolean) =>
      plugins.changed
        .filter(({ id }) => loaded.some((plugin) => plugin.id === id && isWanted(plugin)))
        .flatMap((entry) => entry.changes.map(({ field }) => field));
    expect(fieldsOf(({ state }) => state === "declared")).toEqual([]);
    expect(fieldsOf(({ is_bundled }) => is_bundled).filter((field) => field !== "actions")).toEqual([]);
  });

  test("an extension that wakes later shows its event", async () => {
    writeFiles(shop, { wake: "" });
    await expect.poll(activations, SOON).toMatchObject({
      sleeper: { state: "active", event: "onCommand:sleeper.wake" },
      linguist: { state: "active", event: "onLanguage:lua" },
      library: { state: "active", event: "api", by_plugin_id: "test.works" },
      slow: { state: "active" },
      never: { state: "inactive" },
    });
  });

  test("a manifest that is edited under the window differs from what has loaded", async () => {
    writeFiles(
      editor.extensionsPath,
      extensionFiles("never", "", { ...NEVER, ...declaring("never.run", "never.new") }),
    );
    const input = { ide_id: (await installWith(editor.extensionsPath)).ide_id, other_ide_id: window.ide_id };
    const changes = async () =>
      (await porthole.call("arch_diff", input)).plugins.changed.find(({ id }) => id === "test.never")
        ?.changes;
    const members = [{ change: "removed", name: "never.new" }];
    await expect.poll(changes, SOON).toMatchObject([
      { field: "extensions", members },
      { field: "actions", members },
    ]);
  });

  test("a window that is closed leaves the list", async () => {
    await window.page.close();
    await expect
      .poll(async () => (await rows()).map(({ ide_id }) => ide_id), SOON)
      .not.toContain(window.ide_id);
    await expect(porthole.call("arch_check", { ide_id: window.ide_id })).rejects.toThrow("There is no IDE");
  });

  test("a second instance has a row of its own, and its untrusted window says what it left out", async () => {
    const first = await installWith(editor.extensionsPath);
    const extensions = extensionFiles("wary", "");
    const other = await startEditor(porthole, product, { name: "other", extensions, asksForTrust: true });
    await expect.poll(() => installWith(other.extensionsPath), SOON).toMatchObject({ path: first.path });
    const second = await installWith(other.extensionsPath);
    expect(Object.keys(await pluginsOf(second.ide_id))).toEqual(["wary"]);
    expect((await installWith(editor.extensionsPath)).ide_id).toBe(first.ide_id);

    await other.attach();
    const { ide_id } = await other.openWindow(browser, shop);
    expect((await pluginsOf(ide_id)).wary).toMatchObject({
      state: "disabled",
      activation: { state: "inactive", note: expect.stringContaining("not trusted") },
    });
    expect((await rows()).find((ide) => ide.ide_id === ide_id).install_ide_id).toBe(second.ide_id);
  });
});
