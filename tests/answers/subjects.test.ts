import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addFiles } from "../explorer/support";
import { intellijPlugin, writeFiles } from "../support/ides";
import { connectOverHttp } from "../support/mcp";
import { upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addLink } from "../support/team";

const porthole = sharedPorthole();
const inProject = (name: string) => ({
  "x-porthole-project": writeFiles(join(porthole.directory, name), { "package.json": "{}" }),
});
const launchIn = async (project, name: string) =>
  (await porthole.call("launch_process", { command: "sleep 300", name }, project)).process_id;

describe("a run's name", () => {
  test("and its short id work in tools that read and in those that change", async () => {
    const id = await porthole.launch("echo hello; cat", { name: "greeter", wait_for_pattern: "hello" });
    for (const process_id of ["greeter", id.slice(0, 6), id.slice(0, 8).toUpperCase()]) {
      const read = await porthole.call("read_process_output", { process_id });
      expect(read).toMatchObject({ process_id: id, stdout: "hello\n" });
      expect((await porthole.call("log_query", { process_id })).records).toHaveLength(1);
    }
    const { process_id: next } = await porthole.call("restart_process", { process_id: "greeter" });
    expect(await porthole.call("kill_process", { process_id: "greeter" })).toEqual({ success: true });
    expect(await porthole.call("get_process", { process_id: "greeter" })).toMatchObject({
      process_id: next,
      end_reason: "stopped",
    });
  });

  test("that is unknown is not taken for the start of an id", async () => {
    const id = await launchIn({}, "sleeper");
    const { body } = await porthole.tryCall("kill_process", { process_id: id.slice(0, 2) });
    expect(body.error.code).toBe("not_found");
  });

  test("means this project's, and never stops another's", async () => {
    const [one, two, three] = ["one", "two", "three"].map(inProject);
    const first = await launchIn(one, "web");
    const get = (project) => porthole.tryCall("get_process", { process_id: "web" }, project);
    expect((await get(two)).body.process_id).toBe(first);
    const refused = await porthole.tryCall("kill_process", { process_id: "web" }, two);
    expect(refused.body.error).toMatchObject({ code: "not_found", message: expect.stringContaining(first) });

    const second = await launchIn(two, "web");
    expect((await get(one)).body).toMatchObject({ process_id: first, status: "RUNNING" });
    expect((await get(two)).body.process_id).toBe(second);
    expect((await get(three)).body.error.message).toMatch(new RegExp(`More than one.*${second}.*${first}`));
  });

  test("tells a share link nothing of other runs", async () => {
    const [shared, secret] = [await launchIn({}, "shared"), await launchIn({}, "secret")];
    const link = await addLink(porthole, { process_ids: [shared] });
    expect((await link.call("get_process", { process_id: "shared" })).process_id).toBe(shared);
    const answerTo = async (process_id: string) => (await link.tryCall("get_process", { process_id })).body;
    for (const reference of ["secret", secret.slice(0, 6)])
      expect(await answerTo(reference)).toEqual(await answerTo("absent"));
  });
});

test("a restarted service's old id says why it ended and which run took its place", async () => {
  await using stack = await upStack(porthole, "name: till\nprocesses: {api: {command: echo up; sleep 300}}");
  const old = (await stack.until({ api: "running" })).api.process_id;
  await porthole.call("stack_control", { stack_id: "till", service: "api", action: "restart", wait: true });
  const latest = (await stack.services()).api.process_id;

  const ending = { end_reason: "stopped", stopped_by: "owner" };
  const about = { process_id: old };
  expect(await porthole.call("read_process_output", about)).toMatchObject({
    ...ending,
    latest_process_id: latest,
  });
  expect(await porthole.call("wait_for_process", about)).toMatchObject({
    process: ending,
    latest_process_id: latest,
  });
  await using client = await connectOverHttp(porthole);
  for (const tool of ["log_query", "log_list_errors", "get_process_metrics"])
    expect((await client.call(tool, about)).note, tool).toContain(latest);
  const late = await porthole.call("kill_process", about, { "x-porthole-reader": "model" });
  expect(late).toMatchObject({ success: false, note: expect.stringContaining(latest) });
  expect((await client.call("log_query", { process_id: "api" })).note).toBeUndefined();
});

test("so does that of a run with no name, but not because its command was launched again", async () => {
  const { process_id } = await porthole.run("echo nameless");
  const latestOf = async () => (await porthole.call("read_process_output", { process_id })).latest_process_id;
  await porthole.run("echo nameless");
  expect(await latestOf()).toBeUndefined();
  const restarted = await porthole.call("restart_process", { process_id });
  expect(await latestOf()).toBe(restarted.process_id);
});

test("a stack's errors name the cause of a crash that logged none", async () => {
  await using stack = await upStack(porthole, "processes: {job: {command: 'echo jammed >&2; exit 1'}}");
  await stack.until({ job: "failed" });
  const { likely_cause } = await porthole.call("log_list_errors", { stack_id: stack.id.slice(0, 6) });
  expect(likely_cause.message).toBe("jammed");
});

test("a wait says what it matched and where, and how to wait for what is new", async () => {
  const before = "\x1b[32m10%\r100%\x1b[0m é\n";
  const command = `printf %s '${before}'; echo '\x1b[1mbuilt\x1b[0m once'; echo end; read; echo built again >&2; cat`;
  const launched = await porthole.call("launch_process", { command, wait_for_pattern: "^end" });
  expect(launched.match.line).toBe("end");
  const wait = (input = {}) =>
    porthole.call("wait_for_process", { process_id: launched.process_id, pattern: "built", ...input });

  const old = await wait();
  expect(old.match).toMatchObject({
    line: "built once",
    offset: Buffer.byteLength(before),
    stream: "stdout",
  });
  expect(old.match.time).toBeGreaterThanOrEqual(old.process.start_time);
  expect(old.warning).toContain(`offset ${old.next_offset}`);
  expect((await wait({ offset: old.next_offset, max_wait_seconds: 0 })).outcome).toBe("still_running");

  await porthole.call("write_process_input", { process_id: launched.process_id, append_newline: true });
  const fresh = await wait({ offset: old.next_offset });
  expect(fresh.match).toMatchObject({ line: "built again", offset: old.next_offset, stream: "stderr" });
  expect(fresh.warning).toBeUndefined();
});

test("an empty search says how its query was read, and a hit has its run's name and its time", async () => {
  const start = Date.now();
  const { process_id } = await porthole.run("echo an error", { name: "build" });
  const search = (input) => porthole.call("search_process_output", { process_id, ...input });
  for (const query of ["error|fail", "err.*", "^an", "\\berror", "[Ee]rror"])
    expect((await search({ query })).hint, query).toContain("set regex");
  expect((await search({ query: "ERROR" })).hint).toMatch(/^Letter case/);
  for (const tool of ["log_query", "log_count"])
    expect((await porthole.call(tool, { process_id, text: "error|fail" })).hint).toContain("regex");

  const { matches, hint } = await search({ query: "error|fail", regex: true });
  expect(hint).toBeUndefined();
  expect(matches).toMatchObject([{ name: "build", line: "an error" }]);
  expect(matches[0].time).toBeGreaterThanOrEqual(start);
});

test("an answer without ide_id says that it is about Porthole, and names the other IDEs", async () => {
  const { ide_id } = await addFiles(porthole, intellijPlugin("a"));
  const question = { extension_point_name: "com.intellij.toolWindow" };
  const mistaken = await porthole.call("arch_list_extensions_for_ep", question);
  expect(mistaken).toMatchObject({ total: 0, ide_id: "porthole", note: expect.stringContaining(ide_id) });
  const { error } = (await porthole.tryCall("arch_get_plugin_details", { plugin_id: "a" })).body;
  expect(error.message).toMatch(new RegExp(`no plugin.*about Porthole itself.*${ide_id}`));

  await using client = await connectOverHttp(porthole);
  const meant = await client.call("arch_list_extensions_for_ep", { ide_id, ...question });
  expect(meant).toEqual({ ide_id, extensions: [], total: 0, is_declared: false });
});

test("an empty list tells a model what its question left out", async () => {
  const body = `<extensionPoints><extensionPoint name="tab" interface="a.Tab" area="IDEA_PROJECT"/></extensionPoints>
    <extensions defaultExtensionNs="com.intellij"><applicationService serviceImplementation="a.Till"/></extensions>`;
  const { ide_id } = await addFiles(porthole, intellijPlugin("Shop", body));
  const { process_id } = await porthole.run("echo it went wrong", { name: "lint" });
  await using client = await connectOverHttp(porthole);
  for (const [tool, input, hint] of [
    ["arch_list_extension_points", { ide_id, name_contains: "tab", limit: 5 }, 'Set area to "all"'],
    ["arch_list_plugins", { ide_id, name_or_id_contains: "shop|till" }, "not a regular expression"],
    ["services_list", { ide_id, provided_by_plugin: "shop" }, "letter case"],
    ["services_find", { ide_id, target: "Till" }, "fully qualified"],
    ["list_processes", { query: "lint" }, "include_terminated"],
    ["list_processes", { query: "lint|test", include_terminated: true }, "not a regular expression"],
    ["log_query", { process_id, level: "error", text: "wrong|bad" }, /regex.*no level/],
  ] as const)
    expect((await client.call(tool, input)).hint, tool).toMatch(hint);

  for (const [tool, input] of [
    ["arch_list_extension_points", { ide_id, area: "project" }],
    ["services_find", { ide_id, target: "a.Till", offset: 1 }],
    ["search_process_output", { process_id, query: "1|2", regex: true }],
  ] as const)
    expect((await client.call(tool, input)).hint, tool).toBeUndefined();
  expect(await porthole.call("services_find", { ide_id, target: "Till" })).toEqual({
    services: [],
    total: 0,
  });
});

test("a wait from an offset of the run before says that it skipped the new run's output", async () => {
  const launch = { name: "site", wait_for_pattern: "ready" };
  await porthole.launch("echo ready; cat", launch);
  const wait = { process_id: "site", pattern: "ready", offset: 500, max_wait_seconds: 0 };
  expect(await porthole.call("wait_for_process", wait)).toMatchObject({
    outcome: "still_running",
    warning: expect.stringContaining("past this run's output, which ended at 6"),
  });
});

test("a run that has ended says if another may follow", async () => {
  const { process_id } = await porthole.run("exit 1", { watch: ["never-written"] });
  await using client = await connectOverHttp(porthole);
  const noteOf = async () => (await client.call("read_process_output", { process_id })).note;
  await expect.poll(noteOf).toContain("may start another");
  await porthole.call("kill_process", { process_id });
  await expect.poll(noteOf).toBeUndefined();
});
