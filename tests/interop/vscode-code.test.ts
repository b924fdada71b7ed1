import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { expectPresentable } from "../support/appearance";
import { expect as expectOnPage, signIn } from "../support/browser";
import { launchChromium } from "../support/chromium";
import { extensionFiles, PRODUCT_NAMES, startEditor } from "../support/editors";
import { subscribe } from "../support/events";
import { writeFiles } from "../support/ides";
import { connectOverHttp } from "../support/mcp";
import { startPorthole } from "../support/porthole";
import { addAgent, addPerson } from "../support/team";

const SOON = { timeout: 60_000, interval: 100 };
const greeter = (type: string) =>
  `export function greet(name: ${type}) {\n  return name;\n}\nexport class Shop {\n  open() {}\n}\n`;
const CALLER = 'import { greet } from "./greet";\ngreet(1);\n';
const ODD_NAME = "src/ü #%[x].ts";

const SHOP = {
  ".vscode/settings.json": '{"files.autoSave": "off"}',
  "tsconfig.json": '{"compilerOptions": {"strict": true}}',
  "src/greet.ts": greeter("string"),
  "src/main.ts": CALLER,
  [ODD_NAME]: '\uFEFFimport { greet } from "./greet";\r\n\t/* 😀 */ greet("é");\r\n',
  "data.json": '{"a": 1,, }',
  "look.css": "a { colr: red }",
  "notes.txt": "one\ntwo three\n",
  "tool.py": "def broken(:",
  "logo.bin": "\0\0\0",
};

const HELPER = `
const register = vscode.commands.registerCommand;
const problems = vscode.languages.createDiagnosticCollection("flood");
register("test.echo", (...values) => ({ values, isUri: values[0] instanceof vscode.Uri }));
register("test.tangle", () => { const knot = { big: 1n }; knot.self = knot; knot.text = "x".repeat(1e6); return knot; });
register("test.evict", (folder) => {
  const once = vscode.languages.registerWorkspaceSymbolProvider({ async provideWorkspaceSymbols() {
    once.dispose();
    await Promise.all(Array.from({ length: 70 }, (_, name) => vscode.workspace.openTextDocument(folder + "/" + name)));
    while (vscode.workspace.textDocuments.some(({ languageId }) => languageId === "typescript"))
      await new Promise((resolve) => setTimeout(resolve, 20));
    return [new vscode.SymbolInformation("spoiled", 0, "", new vscode.Location(vscode.Uri.file("/a"), new vscode.Position(0, 0)))];
  } });
});
register("test.hang", () => new Promise(() => {}));
register("test.report", (uri, count) => problems.set(uri, Array.from({ length: count }, (_, line) =>
  new vscode.Diagnostic(new vscode.Range(line, 4, line, 5), "Finding " + line))));`;

describe.each(PRODUCT_NAMES)("%s", (product) => {
  let porthole: Awaited<ReturnType<typeof startPorthole>>;
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  let editor: Awaited<ReturnType<typeof startEditor>>;
  let window: Awaited<ReturnType<typeof editor.openWindow>>;
  let shop: string;

  const ask = (tool: string, input = {}) => porthole.call(tool, { ide_id: window.ide_id, ...input });
  const refusal = async (tool: string, input = {}) =>
    (await porthole.tryCall(tool, { ide_id: window.ide_id, ...input })).body.error.message;
  const codesIn = async (path: string) =>
    (await ask("code_get_problems", { path })).problems.map(({ code }) => code);
  const write = (path: string, text: string) => writeFileSync(join(shop, path), text);
  const run = async (id: string, ...values: unknown[]) => ask("ide_run_command", { id, arguments: values });

  beforeAll(async () => {
    porthole = await startPorthole();
    browser = await launchChromium();
    shop = writeFiles(join(porthole.project, "shop"), SHOP);
    editor = await startEditor(porthole, product, {
      extensions: extensionFiles("helper", HELPER),
      asksForTrust: true,
    });
    await editor.attach();
    window = await editor.openWindow(browser, shop);
    await window.page.getByRole("button", { name: /^Yes, I trust/ }).click();
    await vi.waitUntil(async () => (await ask("ide_indexing_status")).ready, SOON);
  }, 240_000);

  afterAll(async () => {
    await browser?.close();
    await porthole?.[Symbol.asyncDispose]();
  });

  test("the first question of a fresh window finds usages in files that are not open", async () => {
    const { locations, ...rest } = await ask("code_find_usages", {
      path: "src/greet.ts",
      line: 1,
      column: 18,
    });
    expect(rest).toEqual({ ide_id: window.ide_id, total: 5, ready: true, warnings: [] });
    expect(locations).toContainEqual({
      path: join(shop, "src/main.ts"),
      line: 2,
      column: 1,
      text: "greet(1);",
    });
    const odd = { path: join(shop, ODD_NAME), line: 2, column: 11 };
    expect(locations).toContainEqual({ ...odd, text: '\t/* 😀 */ greet("é");' });

    const declared = { path: join(shop, "src/greet.ts"), line: 1, column: 17 };
    expect((await ask("code_find_definition", odd)).locations).toMatchObject([declared]);
    expect((await ask("code_find_symbol", { query: "greet" })).symbols).toEqual([
      { name: "greet", kind: "function", ...declared },
    ]);
    expect((await ask("code_get_structure", { path: "src/greet.ts" })).symbols).toMatchObject([
      { name: "greet", kind: "function", line: 1, end_line: 3 },
      { name: "Shop", kind: "class", line: 4, children: [{ name: "open", kind: "method", line: 5 }] },
    ]);
    expect(await Promise.all(["look.css", "data.json", "look.css"].map(codesIn))).toEqual([
      ["unknownProperties"],
      ["513"],
      ["unknownProperties"],
    ]);
    expect((await ask("editor_list_tabs")).tabs).toEqual([]);
  });

  test("a type error is read over MCP, and is gone as soon as either file is mended", async () => {
    await using client = await connectOverHttp(porthole, { query: "?toolsets=ide" });
    const problems = async () =>
      (await client.call("code_get_problems", { path: "shop/src/main.ts" })).problems;
    expect(await problems()).toMatchObject([
      {
        path: join(shop, "src/main.ts"),
        line: 2,
        column: 7,
        severity: "error",
        message: expect.stringContaining("not assignable"),
      },
    ]);
    write("src/greet.ts", greeter("unknown"));
    expect(await problems()).toEqual([]);
    write("src/greet.ts", greeter("string"));
    expect((await ask("code_get_problems", { path: "src" })).problems).toMatchObject([{ code: "2345" }]);
    const second = await ask("code_get_problems", { offset: 1, limit: 1, severity: "error" });
    expect(second).toMatchObject({ problems: [{ code: "2345" }], total: 2 });
    write("src/main.ts", CALLER.replace("1", '"1"'));
    expect(await problems()).toEqual([]);
    expect((await client.call("code_get_structure", { path: "shop/src/greet.ts" })).total).toBe(2);
  });

  test("a file that comes, changes or goes counts at once for those that import it", async () => {
    write("src/user.ts", 'import { price } from "./price";\nexport const total: number = price;\n');
    expect(await codesIn("src/user.ts")).toEqual(["2307"]);
    write("src/price.ts", 'export const price = "1";');
    expect(await codesIn("src/user.ts")).toEqual(["2322"]);
    write("src/price.ts", "export const price = 1;");
    expect(await codesIn("src/user.ts")).toEqual([]);
    rmSync(join(shop, "src/price.ts"));
    expect(await codesIn("src/user.ts")).toEqual(["2307"]);
    write("src/price.ts", "export const price = 2;");
    expect(await codesIn("src/user.ts")).toEqual([]);
  });

  test("a question starts again if another extension makes the editor drop the files that it needs", async () => {
    const names = Array.from({ length: 70 }, (_, name) => [name, ""]);
    await run("test.evict", writeFiles(join(porthole.directory, "many"), Object.fromEntries(names)));
    expect(await ask("code_find_symbol", { query: "greet" })).toMatchObject({
      symbols: [{ name: "greet" }],
      ready: true,
    });
  });

  test("checking a file leaves the user's tab, caret, focus and unsaved text alone", async () => {
    const path = join(shop, "src/main.ts");
    await ask("editor_open", { path, line: 3 });
    await window.page.locator(".editor-instance .monaco-editor.focused").waitFor();
    await window.page.keyboard.insertText("missing");
    await expect.poll(() => ask("editor_get_active"), SOON).toMatchObject({ path, line: 3, column: 8 });

    const tabs = await window.page.locator(".tabs-container .tab").allTextContents();

    expect((await ask("code_get_problems", { path: "data.json" })).problems).toMatchObject([
      { line: 1, column: 9, source: "json" },
    ]);
    write("data.json", '{"a": 1}');
    expect(await ask("code_get_problems", { path: "data.json" })).toMatchObject({
      problems: [],
      ready: true,
    });
    expect(await codesIn(path)).toEqual(["2304"]);

    await window.page.keyboard.press("Shift+Home");
    await expect.poll(() => ask("editor_get_active"), SOON).toMatchObject({ path, selection: "missing" });
    expect((await ask("editor_list_tabs")).tabs).toEqual([
      { path, active: true, modified: true, project: "shop" },
    ]);
    await expectOnPage(window.page.locator(".tabs-container .tab")).toHaveText(tabs);
    await run("workbench.action.revertAndCloseActiveEditor");
  });

  test("what cannot be answered says why", async () => {
    expect(await ask("code_get_problems", { path: "tool.py" })).toMatchObject({
      ready: false,
      warnings: [expect.stringContaining("serves the language python")],
    });
    write("huge.ts", "//".repeat(3_000_000));
    expect(await refusal("code_get_structure", { path: "huge.ts" })).toContain("is over 5 MB");
    rmSync(join(shop, "huge.ts"));
    expect(await refusal("code_get_structure", { path: "logo.bin" })).toContain("cannot read");
    expect(await refusal("code_get_structure", { path: "absent.ts" })).toContain("There is no file");
    expect(await refusal("code_find_usages", { path: "src/main.ts", line: 9, column: 1 })).toContain(
      "ends at line 3",
    );
    expect(await refusal("code_get_problems", { ide_id: "porthole" })).toContain(
      `These can answer: ${window.ide_id}`,
    );
  });

  test("commands take and give the editor's own values, within limits", async () => {
    expect((await ask("ide_list_commands", { id_contains: "TEST.ECHO" })).commands).toMatchObject([
      { id: "test.echo" },
    ]);
    const values = [
      { $uri: join(shop, ODD_NAME) },
      { at: [{ $position: [2, 3] }] },
      { $range: [1, 1, 2, 5] },
      null,
    ];
    expect((await run("test.echo", ...values)).result).toEqual({ values, isUri: true });
    expect(await run("test.tangle")).toMatchObject({
      result: { big: "1", self: "[circular]" },
      result_truncated: true,
    });
    expect(await refusal("ide_run_command", { id: "test.hang", timeout_ms: 50 })).toContain("did not return");
    expect(await refusal("ide_run_command", { id: "test.absent" })).toContain("has no command");
    expect(await refusal("ide_run_command", { id: "test.echo", arguments: [{ $uri: "a" }] })).toContain(
      "absolute",
    );
  });

  test("an agent needs leave to read, and an approval for each command", async () => {
    const agent = await addAgent(porthole, "agent");
    const decide = async (option_id: string) => {
      const asked = await vi.waitUntil(async () => (await porthole.call("approval_list")).approvals[0], SOON);
      await porthole.call("approval_decide", { approval_id: asked.approval_id, option_id });
      return asked;
    };
    const read = () => agent.statusOf("code_find_symbol", { query: "greet" });
    expect((await Promise.all([read(), decide("reject_once")]))[0]).toBe(403);
    const [allowed, leave] = await Promise.all([read(), decide("allow_once")]);
    expect([allowed, leave.content[0].text]).toEqual([200, expect.stringContaining("open or not")]);
    const detach = agent.statusOf("ide_detach", { ide_id: window.ide_id });
    expect((await Promise.all([detach, decide("reject_once")]))[0]).toBe(403);

    const echo = () => agent.statusOf("ide_run_command", { id: "test.echo", arguments: ["hello"] });
    const [status, asked] = await Promise.all([echo(), decide("allow_once")]);
    expect(status).toBe(200);
    expect(asked.content.map(({ text }) => text)).toEqual(["test.echo", '[\n  "hello"\n]']);
    expect(asked.options.map(({ kind }) => kind)).toEqual(["allow_once", "reject_once"]);
    expect((await Promise.all([echo(), decide("reject_once")]))[0]).toBe(403);
  });

  test("the IDE's page follows its files and problems, and a viewer gets none of it", async () => {
    const viewer = await addPerson(porthole, "viewer", "viewer");
    await using heard = await subscribe(porthole, viewer.token);
    const pageOf = async (token: string) => {
      const context = await browser.newContext({ baseURL: porthole.url });
      await signIn(context, token);
      const page = await context.newPage();
      await page.goto(`/explorer?ide=${window.ide_id}&view=editor`);
      return page;
    };
    await using page = await pageOf(porthole.token);
    const rows = (name: string) => page.getByRole("list", { name }).getByRole("button");
    await expectOnPage(page.getByText("None reported")).toBeVisible();

    const path = join(shop, "notes.txt");
    await run("test.report", { $uri: path }, 900);
    await expectOnPage(page.getByText("900 problems")).toBeVisible();
    await run("test.report", { $uri: path }, 2);
    await expectOnPage(rows("Problems")).toHaveText([/Finding 0 notes.txt:1:5/, /Finding 1 notes.txt:2:5/]);
    await rows("Problems").last().click();
    await expectOnPage(rows("Open files")).toHaveText([/notes.txt/]);
    await expect.poll(() => ask("editor_get_active"), SOON).toMatchObject({ path, line: 2, column: 5 });
    await expectPresentable(page);

    await using viewersPage = await pageOf(viewer.token);
    await expectOnPage(viewersPage.getByRole("radio", { name: "Health" })).toBeVisible();
    await expectOnPage(viewersPage.getByRole("radio", { name: "Editor" })).toHaveCount(0);
    for (const tool of ["code_get_problems", "editor_list_tabs", "ide_list_commands"])
      expect(await viewer.statusOf(tool, { ide_id: window.ide_id })).toBe(403);
    expect(heard.events.map(({ type }) => type)).not.toContain("editor.changed");
  });

  test("a second window is kept apart: untrusted, behind a link, and with no tsconfig.json", async () => {
    const real = writeFiles(join(porthole.directory, "blog"), {
      "greet.ts": greeter("string").replace("Shop", "Blog"),
      "main.ts": CALLER,
    });
    const blog = join(porthole.project, "blog");
    symlinkSync(real, blog);
    const { ide_id } = await editor.openWindow(browser, blog);

    const usages = await porthole.call("code_find_usages", {
      path: join(real, "greet.ts"),
      line: 1,
      column: 17,
    });
    expect(usages).toMatchObject({
      ide_id,
      ready: false,
      warnings: [expect.stringContaining("not trusted")],
    });
    expect(usages.locations.map(({ path }) => path)).toEqual(
      ["greet.ts", "main.ts", "main.ts"].map((name) => join(blog, name)),
    );
    expect(await porthole.call("ide_indexing_status", { ide_id })).toMatchObject({
      ready: false,
      warnings: usages.warnings,
    });
    expect(await ask("code_find_symbol", { query: "Blog" })).toMatchObject({ symbols: [], ready: true });

    const from = async (project: string) =>
      (await porthole.tryCall("editor_list_tabs", {}, { "x-porthole-project": project })).body;
    const elsewhere = join(porthole.directory, "elsewhere");
    mkdirSync(elsewhere);
    expect(await from(real)).toMatchObject({ ide_id, tabs: [] });
    expect(await from(join(shop, "src"))).toMatchObject({ ide_id: window.ide_id });
    expect((await from(porthole.project)).error.message).toMatch(
      new RegExp(`one of these: ${window.ide_id} .*${ide_id}`),
    );
    expect((await from(elsewhere)).error.message).toContain(`No attached IDE has ${elsewhere} open`);
    expect(await porthole.call("editor_open", { path: join(shop, "tool.py") })).toEqual({
      path: join(shop, "tool.py"),
      ide_id: window.ide_id,
    });
  });
});
