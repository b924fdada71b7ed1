import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { readFiles, writeFiles } from "../support/ides";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson } from "../support/team";
import { type StandInKind, startStandIn } from "../support/vscode-stand-ins";

const porthole = sharedPorthole();
const FOLDER = `porthole.companion-${manifest.version}`;
const THEIRS = { identifier: { id: "acme.theirs" }, version: "1.0.0", metadata: { unknown: ["kept"] } };
const CONFIG = ".config/code-server/config.yaml";

const startWith = (files = {}) => startStandIn(porthole, "server", ["--extensions-dir=x"], { files });
const listIn = (folder: string) => JSON.parse(readFileSync(join(folder, "x/extensions.json"), "utf8"));

test.each<[StandInKind, string[], object, string, string]>([
  ["server", [], {}, ".cursor-server/extensions", ".cursor-server/data"],
  ["server", ["--server-data-dir=a b"], {}, "a b/extensions", "a b/data"],
  ["server", ["--extensions-dir", "x"], { env: { VSCODE_AGENT_FOLDER: "agent" } }, "x", "agent/data"],
  ["code-server", [], {}, ".local/share/code-server/extensions", ".local/share/code-server"],
  ["code-server", ["--user-data-dir", "d"], {}, "d/extensions", "d"],
  [
    "code-server",
    ["--user-data-dir=d"],
    { files: { [CONFIG]: "\uFEFF# Mine\r\n\r\nextensions-dir: 'x y'\r\nuser-data-dir: unused\r\n" } },
    "x y",
    "d",
  ],
  ["code-server", ["--extensions-dir=x"], { files: { [CONFIG]: "a: [" } }, "x", ".local/share/code-server"],
  ["code-server", [], { files: { [CONFIG]: "auth: none\ruser-data-dir: d\r" } }, "d/extensions", "d"],
  ["desktop", [], {}, ".vscode/extensions", ".config/Code"],
  ["desktop", [], { env: { VSCODE_PORTABLE: "usb" } }, "usb/extensions", "usb/user-data"],
])("a %s with %j and %j is found with its folders", async (kind, flags, options, extensions, data) => {
  await using editor = await startStandIn(porthole, kind, flags, options);
  expect(await editor.row()).toMatchObject({
    kind: "vscode",
    attached: false,
    extensions_path: join(editor.folder, extensions),
    data_path: join(editor.folder, data),
  });
});

test("a command of the editor's, and a helper of a desktop's, are no IDEs", async () => {
  await using command = await startStandIn(porthole, "server", ["--install-extension", "a.b"]);
  await using helper = await startStandIn(porthole, "desktop", ["--type=renderer"]);
  expect([await command.row(), await helper.row()]).toEqual([undefined, undefined]);
});

test("an attach adds the companion to the user's list, and a detach leaves all as it was", async () => {
  await using editor = await startWith({ "x/extensions.json": `\uFEFF${JSON.stringify([THEIRS])}\r\n` });
  const { pid, folder } = editor;
  expect((await editor.row()).attach_note).toContain(join(folder, "x"));

  const attached = await porthole.call("ide_attach", { pid });
  expect(attached).toMatchObject({
    windows: [],
    warnings: [/installed in/, /No window/].map((text) => expect.stringMatching(text)),
  });
  expect(attached.ide_id).toBeUndefined();
  await porthole.call("ide_attach", { pid });
  expect(listIn(folder)).toEqual([THEIRS, expect.objectContaining({ relativeLocation: FOLDER })]);
  expect(await editor.row()).toMatchObject({ attached: true });
  expect(Object.values(readFiles(join(folder, "x"))).filter((file) => file.includes(porthole.token))).toEqual(
    [],
  );

  await porthole.call("ide_detach", { pid });
  expect([readdirSync(join(folder, "x")), listIn(folder)]).toEqual([["extensions.json"], [THEIRS]]);
  expect(await editor.row()).toMatchObject({ attached: false });
});

test("a companion that was uninstalled in the editor is not attached, until the next attach", async () => {
  await using editor = await startWith({ "x/extensions.json": "[]" });
  await porthole.call("ide_attach", { pid: editor.pid });
  const marks = JSON.stringify({ [FOLDER]: true, "acme.old-1.0.0": true });
  writeFiles(editor.folder, { "x/extensions.json": "[]", "x/.obsolete": marks });
  expect(await editor.row()).toMatchObject({ attached: false });

  await porthole.call("ide_attach", { pid: editor.pid });
  expect(await editor.row()).toMatchObject({ attached: true });
  expect(readFileSync(join(editor.folder, "x/.obsolete"), "utf8")).toBe('{"acme.old-1.0.0":true}');
  expect(listIn(editor.folder)).toHaveLength(1);
});

test("no list is made where there is none, since it would hide the other extensions", async () => {
  await using editor = await startWith({ "x/acme.theirs-1.0.0/package.json": "{}" });
  await porthole.call("ide_attach", { pid: editor.pid });
  expect(readdirSync(join(editor.folder, "x"))).toEqual(["acme.theirs-1.0.0", FOLDER]);
});

test.each([
  [{ "x/extensions.json": '[{"identifier":' }, "is not a list in JSON"],
  [{ x: "a file" }, "ENOTDIR"],
])("a folder like %j is refused, and left as it is", async (files, cause) => {
  await using editor = await startWith(files);
  const before = readFiles(editor.folder);
  expect(await editor.row()).toMatchObject({ attached: false });
  const { status, body } = await porthole.tryCall("ide_attach", { pid: editor.pid });
  expect([status, body.error.message]).toEqual([409, expect.stringContaining(cause)]);
  expect(readFiles(editor.folder)).toEqual(before);
});

test("a viewer may not attach, and an agent's request says what would be installed", async () => {
  await using editor = await startWith();
  const [viewer, agent] = [await addPerson(porthole, "vic", "viewer"), await addAgent(porthole, "coder")];
  expect(await viewer.statusOf("ide_attach", { pid: editor.pid })).toBe(403);

  const status = agent.statusOf("ide_attach", { pid: editor.pid });
  const asked = await vi.waitUntil(async () => (await porthole.call("approval_list")).approvals[0], 15_000);
  expect(asked.content.at(-1).text).toContain(
    `installs Porthole's companion extension in ${editor.folder}/x`,
  );
  await porthole.call("approval_decide", { approval_id: asked.approval_id, option_id: "reject_once" });
  expect(await status).toBe(403);
  expect(await editor.row()).toMatchObject({ attached: false });
});

test("an agent's request to detach says so", async () => {
  await using editor = await startWith();
  await porthole.call("ide_attach", { pid: editor.pid });
  const status = (await addAgent(porthole, "tidier")).statusOf("ide_detach", { pid: editor.pid });
  const asked = await vi.waitUntil(async () => (await porthole.call("approval_list")).approvals[0], 15_000);
  expect(asked).toMatchObject({
    tool: "ide_detach",
    title: `tidier wants to detach Cursor (remote server) (pid ${editor.pid})`,
  });
  await porthole.call("approval_decide", { approval_id: asked.approval_id, option_id: "reject_once" });
  expect(await status).toBe(403);
  expect(await editor.row()).toMatchObject({ attached: true });
});
