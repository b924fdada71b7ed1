import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { connectOverHttp, connectOverStdio } from "../support/mcp";
import { Porthole, ROOT } from "../support/porthole";
import { isAlive, sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";

const porthole = sharedPorthole();

const ECHO = 'echo ready; read line; echo "got $line"; sleep 300';

async function driveOneProcess(call) {
  const launched = await call("launch_process", { command: ECHO, wait_for_pattern: "ready" });
  const { process_id } = launched;
  expect(launched).toMatchObject({ status: "RUNNING", stdout: "ready\n", outcome: "matched" });

  const { processes } = await call("list_processes", {});
  const listed = processes.find((run) => run.process_id === process_id);
  expect(listed).toMatchObject({ command: ECHO, started_by: { kind: "agent" } });

  await call("write_process_input", { process_id, input_data: "hello", append_newline: true });
  await porthole.call("wait_for_process", { process_id, pattern: "got" });
  expect((await call("read_process_output", { process_id })).stdout).toBe("ready\ngot hello\n");

  expect(await call("kill_process", { process_id })).toEqual({ success: true });
  expect(isAlive(listed.pid)).toBe(false);
}

describe.each([
  { transport: "HTTP", connect: connectOverHttp },
  { transport: "stdio", connect: connectOverStdio },
])("over $transport", ({ connect }) => {
  test.each([
    { newest: false, version: "2025-11-25" },
    { newest: true, version: "2026-07-28" },
  ])("the official client lists, launches, writes, reads and kills on $version", async (protocol) => {
    await using client = await connect(porthole, { newest: protocol.newest });
    expect(client.getNegotiatedProtocolVersion()).toBe(protocol.version);
    await driveOneProcess((name, input) => client.call(name, input));
  });

  test("an instant failure gives its text and code, at launch and later", async () => {
    await using client = await connect(porthole);
    const command = "echo 'module missing' >&2; exit 7";
    const launched = await client.call("launch_process", { command, wait_for_completion: true });
    const failure = { status: "FAILED", exit_code: 7, stderr: "module missing\n" };
    expect(launched).toMatchObject(failure);
    const { process_id } = launched;
    expect(await client.call("read_process_output", { process_id })).toMatchObject(failure);
  });

  test("a wrong input is a result that the model can read, and an unknown tool a protocol error", async () => {
    await using client = await connect(porthole);
    await expect(client.call("launch_process", { cmd: "ls" })).rejects.toThrow(/unknown field \\"cmd/);
    await expect(client.call("get_process", { process_id: "nope" })).rejects.toThrow(/"not_found"/);
    await expect(client.callTool({ name: "nope" })).rejects.toMatchObject({ code: -32602 });
  });

  test("tools for people are neither listed nor callable, even with the owner's rights", async () => {
    await using client = await connect(porthole, { query: "?toolsets=all" });
    expect(await client.toolNames()).not.toContain("token_create");
    await expect(client.call("token_create", { label: "mine" })).rejects.toThrow(/Only a person/);
    await expect(client.call("shutdown_server")).rejects.toThrow(/"forbidden"/);
  });
});

test("the Inspector's command line lists, launches, writes, reads and kills", async () => {
  const inspect = async (...args: string[]) => {
    const program = join(ROOT, "node_modules", ".bin", "mcp-inspector");
    const target = ["--cli", `${porthole.url}/mcp`, "--transport", "http"];
    const header = ["--header", `Authorization: Bearer ${porthole.token}`];
    const env = { PATH: process.env.PATH, HOME: porthole.directory };
    return JSON.parse((await promisify(execFile)(program, [...target, ...header, ...args], { env })).stdout);
  };
  expect((await inspect("--method", "tools/list")).tools.map(({ name }) => name)).toContain("kill_process");
  await driveOneProcess(async (name, input) => {
    const fields = Object.entries(input).flatMap(([key, value]) => [
      "--tool-arg",
      `${key}=${JSON.stringify(value)}`,
    ]);
    return (await inspect("--method", "tools/call", "--tool-name", name, ...fields)).structuredContent;
  });
});

test("a launch of a server returns at its ready line, or when the wait is up", async () => {
  await using client = await connectOverHttp(porthole);
  const command = "sleep 0.2; echo listening; sleep 300";
  const ready = await client.call("launch_process", { command, wait_for_pattern: "listening" });
  expect(ready).toMatchObject({ status: "RUNNING", stdout: "listening\n" });
  const bounded = { command, wait_for_completion: true, max_wait_seconds: 0.1 };
  expect(await client.call("launch_process", bounded)).toMatchObject({ outcome: "still_running" });
});

test("toolsets choose what is listed, and an unlisted tool can still be called", async () => {
  await using usual = await connectOverHttp(porthole);
  expect(await usual.toolNames()).not.toContain("host_get_metrics");
  expect((await usual.call("host_get_metrics")).memory_total_bytes).toBeGreaterThan(0);

  await using chosen = await connectOverHttp(porthole, { query: "?toolsets=Host,%20history" });
  expect(await chosen.toolNames()).toContain("host_get_metrics");
  expect(await chosen.toolNames()).not.toContain("launch_process");
});

test("the instructions name every toolset, and the way that they give to get one works", async () => {
  await using usual = await connectOverHttp(porthole);
  const instructions = usual.getInstructions();
  const { tools } = await (await addAgent(porthole, "lister")).call("tool_list");
  const listed = await usual.toolNames();
  for (const { toolset } of tools.filter(({ name }) => !listed.includes(name)))
    expect(instructions).toContain(` ${toolset} (`);

  await using wider = await connectOverHttp(porthole, { query: /\?toolsets=\S+/.exec(instructions)[0] });
  expect(await wider.toolNames()).toEqual(expect.arrayContaining([...listed, "ui_click"]));
  await expect(connectOverHttp(porthole, { query: "?toolsets=proces" })).rejects.toThrow(/among.* process,/);
});

test("each common mistake is answered with what to do next", async () => {
  await using client = await connectOverHttp(porthole);
  const { process_id } = await client.call("launch_process", { command: "sleep 300", name: "web" });
  const { pid } = await client.call("get_process", { process_id });
  for (const [tool, input, advice] of [
    ["launch_process", { command: "ls", cwd: "." }, "the fields are command, working_directory"],
    ["launch_process", { command: "ls", name: "web" }, "stop it first, or choose another name"],
    ["launch_process", { command: "ls", wait_for_pattern: "ready (" }, "put a backslash before it"],
    ["kill_process", { process_id: String(pid) }, `${process_id}. Use that id.`],
    ["get_process", { process_id: "gone" }, "list_processes with include_terminated"],
    ["read_process_output", { process_id, offset: 99 }, "Use a next_offset"],
    ["stack_up", { file: "absent.yaml" }, "or the directory that has one"],
    ["stack_status", { stack_id: "Procfile" }, "See stack_list"],
    ["arch_list_plugins", { ide_id: "vscode" }, "arch_list_ides lists them"],
    ["stop_process", {}, "Use a name from your tool list"],
  ])
    await expect(client.call(tool, input)).rejects.toThrow(advice);
});

test("tools say what they may do, and what they return", async () => {
  await using client = await connectOverHttp(porthole);
  const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  expect(tools.read_process_output.annotations).toMatchObject({ readOnlyHint: true, destructiveHint: false });
  expect(tools.kill_process.annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(tools.kill_process.outputSchema.properties.success).toEqual({ type: "boolean" });
});

test("the stdio bridge starts a server, and works in its own directory under the client's name", async () => {
  await using cold = new Porthole();
  const cwd = join(cold.project, "app");
  mkdirSync(cwd);
  await using client = await connectOverStdio(cold, { name: "Editor", cwd });
  const { process_id, stdout } = await client.call("launch_process", {
    command: "pwd",
    wait_for_completion: true,
  });
  expect(stdout).toBe(`${cwd}\n`);
  const { started_by } = await client.call("get_process", { process_id });
  expect(started_by).toMatchObject({ name: "Editor", kind: "agent" });
});

test("the stdio bridge needs no owner's token when it is given one, or has saved one", async () => {
  await using own = await new Porthole().start();
  const { token } = await own.call("token_create", { label: "given", agent: true });
  await using first = await connectOverStdio(own, { name: "Editor" });
  await first.call("list_processes");
  const ownerToken = own.read("owner.token");
  rmSync(join(own.home, "owner.token"));
  try {
    await using given = await connectOverStdio(own, { env: { PORTHOLE_TOKEN: token } });
    expect(given.getInstructions()).toContain("The default toolsets are process");
    expect(await given.call("list_processes")).toEqual({ processes: [] });
    await using again = await connectOverStdio(own, { name: "Editor" });
    expect(await again.call("list_processes")).toEqual({ processes: [] });
  } finally {
    writeFileSync(join(own.home, "owner.token"), ownerToken, { mode: 0o600 });
  }
});

test("the stdio bridge starts a server when a crashed one's pid has gone to another program", async () => {
  await using crashed = await new Porthole().start();
  await crashed.crash();
  writeFileSync(join(crashed.home, "server.json"), JSON.stringify({ url: crashed.url, pid: process.pid }));
  await using client = await connectOverStdio(crashed);
  expect(await client.call("list_processes")).toEqual({ processes: [] });
});
