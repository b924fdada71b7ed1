/** Calls every tool that an agent has, at its defaults, on a box where each has far too much to say. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { getEncoding } from "js-tiktoken";
import { expect, test, vi } from "vitest";
import { addFiles, addIde } from "../explorer/support";
import { sharedSite } from "../inspector/support";
import { launchChromium } from "../support/chromium";
import { extensionFiles, startEditor } from "../support/editors";
import { CORPUS, intellijPlugin, writeFiles } from "../support/ides";
import { startJava } from "../support/java";
import { withKotlin } from "../support/kotlin";
import { connectOverHttp } from "../support/mcp";
import { textOf } from "../support/shop-session";
import { sharedPorthole } from "../support/system";
import { addAgent, addLink } from "../support/team";

const MAX_TOKENS = 5000;
const TOOL_WINDOW = "com.intellij.toolWindow";
const ENCODINGS = [getEncoding("o200k_base"), getEncoding("cl100k_base")];
const SURELY_TOO_LONG =
  `arch_get_plugin_details arch_list_extension_points services_list ui_get_tree launch_process
  read_process_output log_query stack_up code_find_usages exec_execute_script`.split(/\s+/);
const lines = (count: number, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const NOISE = lines(3000, (n) =>
  JSON.stringify({ level: "error", msg: `failed ${"step ".repeat(n % 90)}`, n }),
);
const FILES = {
  "noise.log": NOISE,
  "process-compose.yaml": `processes:\n${lines(80, (n) => `  job${n}: {command: "echo ${"word ".repeat(30)}"}`)}`,
  "package.json": `{"scripts": {${lines(300, (n) => `"task${n}": "node task${n}.js",`)} "last": "true"}}`,
  "code/tsconfig.json": "{}",
  "code/main.ts": `export function greet() {}\n${lines(600, (n) => `export const greeting${n}: string = greet();`)}`,
};
const HELPER = `vscode.commands.registerCommand("test.flood", () => Array.from({ length: 9000 }, (_, n) => n));`;

const porthole = sharedPorthole(withKotlin());
const site = sharedSite({
  "/": `<ul role="listbox">${lines(900, (n) => `<li role="option" title="The row ${n}">Row ${n}</li>`)}</ul>
    <script>for (let n = 0; n < 300; n++) console.error(n, "word ".repeat(200))</script>`,
});

/** The real descriptors, or without them a core plugin of the same size. */
function addLargeIde() {
  if (existsSync(CORPUS)) return addIde(porthole, join(CORPUS, "intellij", "plugins"));
  const points = lines(800, (n) => `<extensionPoint name="point${n}" interface="a.b.Point${n}"/>`);
  const extensions = lines(
    900,
    (n) => `<toolWindow id="w${n}"/><applicationService serviceImplementation="a.S${n}"/>`,
  );
  const body = `<extensionPoints>${points}</extensionPoints><extensions defaultExtensionNs="com.intellij">${extensions}</extensions>`;
  return addFiles(porthole, intellijPlugin("com.intellij", body));
}

test("no tool's answer passes 5,000 tokens, nor does that of the call which it gives for more", async () => {
  const code = join(writeFiles(porthole.project, FILES), "code");
  const agent = await addAgent(porthole, "agent");
  await using client = await connectOverHttp(porthole, { token: agent.token, query: "?toolsets=all" });
  await using browser = await launchChromium();
  await using jvm = await startJava("Patient");
  const approveAll = async () => {
    for (const { approval_id } of (await porthole.call("approval_list")).approvals)
      await porthole.tryCall("approval_decide", { approval_id, option_id: "allow_once" });
  };
  const approving = setInterval(() => void approveAll().catch(() => {}), 200);
  using _stopApproving = { [Symbol.dispose]: () => clearInterval(approving) };

  const editor = await startEditor(porthole, "code-server", { extensions: extensionFiles("helper", HELPER) });
  await editor.attach();
  const window = { ide_id: (await editor.openWindow(browser, code)).ide_id };
  await vi.waitUntil(async () => (await porthole.call("ide_indexing_status", window)).ready, 90_000);
  const attached = await agent.call("ide_attach", { pid: jvm.pid });
  const large = await addLargeIde();
  const app = { command: "cat noise.log; cat noise.log >&2; echo done; cat", wait_for_pattern: "^done" };
  const { process_id } = await agent.call("launch_process", app);
  const ended = await agent.call("launch_process", { command: "true", wait_for_completion: true });
  const { stack_id } = await agent.call("stack_up", { file: ".", wait: true });
  const preview = await agent.call("preview_open", { process_id: editor.processId });
  const { page_id } = await agent.call("ui_attach", { url: site.url });
  const [list] = (await agent.call("ui_find_by_xpath", { page_id, xpath: "//ul" })).matches;
  await using guest = await connectOverHttp(porthole, await addLink(porthole, { process_ids: [process_id] }));
  const [cut] = (await client.call("tool_list")).more;
  const child = (await porthole.call("ide_list_processes", window)).processes.at(-1);

  /** What a tool is about, by the name of the field. */
  const subjects = {
    process_id,
    page_id,
    ide_id: large.ide_id,
    component_id: list.id,
  };
  /** For the other fields that a tool requires. */
  const required = {
    ...cut.input,
    stack_id,
    preview_id: preview.preview_id,
    name: preview.name,
    command: "cat noise.log; cat noise.log >&2",
    query: "e",
    file: ".",
    action: "restart",
    plugin_id: "com.intellij",
    other_ide_id: window.ide_id,
    extension_point_name: TOOL_WINDOW,
    target: TOOL_WINDOW,
    topic_class: "com.intellij.ide.AppLifecycleListener",
    path: "main.ts",
    id: "test.flood",
    member_id: child.member_id,
    xpath: "//li",
    index: 0,
    line: 1,
    column: 18,
    x: 60,
    y: 20,
    width: 400,
    height: 400,
  };
  /** For a tool that needs more than its schema says, or whose call would spoil the later ones. */
  const special = {
    launch_process: { wait_for_completion: true },
    wait_for_process: { pattern: "failed" },
    remove_process: { process_id: ended.process_id },
    preview_open: { process_id: editor.processId },
    arch_add_ide: { path: large.path },
    ide_attach: { process_id: editor.processId },
    ide_detach: { ide_id: attached.ide_id },
    code_find_symbol: { query: "greeting" },
    ui_attach: { process_id: undefined, url: site.url },
    ui_navigate: { action: "reload" },
    ui_type: { text: "a" },
    ui_scroll: { delta_y: 100 },
    ui_answer_dialog: { accept: true },
    ui_select_item: { index: 1 },
    ui_activate: { index: 1 },
    exec_execute_script: { code: "Array.from({ length: 9000 }, (_, n) => ({ n }))" },
    exec_execute_kotlin_in_ide: { ide_id: attached.ide_id, code: "(1..9000).toList()", run_on: "background" },
  };
  const inputFor = ({ name, toolset, input_schema: { properties = {}, required: needed = [] } }) => {
    const fields = [...Object.keys(subjects).filter((field) => field in properties), ...needed];
    const values = { ...required, ...subjects, ...(toolset === "ide" && window) };
    return { ...Object.fromEntries(fields.map((field) => [field, values[field]])), ...special[name] };
  };

  const { tools } = await agent.call("tool_list");
  // Reads go first, and what takes a subject away goes last.
  const LATE = [/_(navigate|down|stop)|^(kill|restart)_/, /_(remove|detach|close)/];
  const turnOf = ({ name, effect }) => (effect === "read" ? -2 : LATE.findIndex((late) => late.test(name)));
  const shortened = [];
  const measure = async (name: string, input: object) => {
    const result = await (name === "share_get" ? guest : client).callTool(
      { name, arguments: input },
      { timeout: 120_000 },
    );
    expect
      .soft(result.isError, `${name} needs an input that works: ${textOf(result).slice(0, 300)}`)
      .toBeUndefined();
    for (const encoding of ENCODINGS)
      expect.soft(encoding.encode(textOf(result)).length, name).toBeLessThan(MAX_TOKENS);
    return result.structuredContent?.more ?? [];
  };
  for (const tool of tools.toSorted((a, b) => turnOf(a) - turnOf(b))) {
    const more = await measure(tool.name, inputFor(tool));
    for (const next of more) await measure(next.tool, next.input);
    if (more.length > 0) shortened.push(tool.name);
  }

  expect(tools.map(({ name }) => name).toSorted()).toEqual((await client.toolNames()).toSorted());
  // Otherwise the box was not large enough to show anything.
  expect(shortened).toEqual(expect.arrayContaining(SURELY_TOO_LONG));
});
