import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { CLI, startPorthole } from "../support/porthole";
import { upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

describe("run", () => {
  test("passes on stdin, both outputs, the environment and the exit code", async () => {
    const command = 'tr a-z A-Z; echo "$COLOUR" >&2; exit 5';
    const result = await porthole.cli(["run", command], { input: "quiet\n", env: { COLOUR: "teal" } });
    expect(result).toEqual({ stdout: "QUIET\n", stderr: "teal\n", code: 5 });
  });

  test("keeps separate arguments as they are", async () => {
    const words = ["a b; c", "$HOME", "it's!", "", "*", "--name", "line\nbreak", "\\"];
    const { stdout } = await porthole.cli(["run", "printf", "[%s]", ...words]);
    expect(stdout).toBe(words.map((word) => `[${word}]`).join(""));
  });

  test.each([
    [["kill -KILL $$"], 137],
    [["--timeout", "0.1", "sleep 300"], 124],
    [["no-such-program"], 127],
  ])("%j exits with %i", async (args, code) => {
    expect((await porthole.cli(["run", ...args])).code).toBe(code);
  });

  test("Ctrl-C stops what it launched", async () => {
    const cli = porthole.spawnCli(["run", "--name", "interrupted", "echo up; sleep 300"]);
    await once(cli.stdout, "data");
    cli.kill("SIGINT");
    expect(await once(cli, "exit")).toEqual([143, null]);
    expect((await porthole.cli(["ps", "-a"])).stdout).toMatch(/interrupted +stopped/);
  });

  test("input that cannot be passed on ends the command, and is not passed off as whole", async () => {
    await using alone = await startPorthole();
    const cli = alone.spawnCli(["run", "cat"]);
    // The crash may already cut off the answer to the first write.
    const ended = Promise.all([text(cli.stderr), once(cli, "exit")]);
    cli.stdin.on("error", () => {}).write("first\n");
    await once(cli.stdout, "data");
    await alone.crash();
    cli.stdin.end("second\n");
    const [stderr, [code]] = await ended;
    expect({ stderr, code }).toEqual({
      stderr: expect.stringContaining("the run still waits for it"),
      code: 1,
    });
    await alone.start();
    expect((await alone.call("list_processes")).processes).toMatchObject([{ status: "RUNNING" }]);
  });
});

test("a detached run can be listed, read and killed by its name or the start of its id", async () => {
  const command = "seq 5; echo oops >&2; sleep 300";
  const process_id = (await porthole.cli(["run", "-d", "--name", "web", command])).stdout.trim();
  await porthole.call("wait_for_process", { process_id, pattern: "oops" });

  expect((await porthole.cli(["ps"])).stdout).toMatch(/^ID .*\n\w{8} +web +running .* owner +seq 5;/);
  expect(JSON.parse((await porthole.cli(["ps", "--json"])).stdout).processes).toMatchObject([{ process_id }]);
  expect(await porthole.cli(["logs", "web"])).toEqual({
    stdout: "1\n2\n3\n4\n5\n",
    stderr: "oops\n",
    code: 0,
  });
  expect((await porthole.cli(["logs", "-n", "2", process_id.slice(0, 6)])).stdout).toBe("4\n5\n");
  expect(await porthole.cli(["kill", "web"])).toMatchObject({ stdout: `Stopped ${process_id}.\n`, code: 0 });
  expect(await porthole.cli(["kill", "web", "nope"])).toMatchObject({
    stderr: expect.stringMatching(/already ended[^]*No process matches|No process matches[^]*already ended/),
    code: 1,
  });
});

test("ps prints no escape codes from a name or command", async () => {
  await porthole.run("true # \x1b[2J\nnext", { name: "\x1b]0;title\x07" });
  const { stdout } = await porthole.cli(["ps", "-a", "-n", "1"]);
  expect(stdout).not.toContain("\x1b");
  expect(stdout.trimEnd().split("\n")).toHaveLength(2);
});

test("logs -f prints every byte once, across a crash of the server", async () => {
  await using own = await startPorthole();
  const process_id = await own.launch("echo before; read go; echo after");
  const cli = own.spawnCli(["logs", "-f", process_id]);
  let printed = "";
  cli.stdout.on("data", (chunk) => (printed += chunk));
  const closed = once(cli, "close");
  await expect.poll(() => printed).toBe("before\n");

  await own.crash();
  await own.start();
  await own.call("write_process_input", { process_id, append_newline: true });
  expect(await closed).toEqual([0, null]);
  expect(printed).toBe("before\nafter\n");
});

test("attach draws the screen, types, resizes, and detaches without ending the run", async () => {
  const onTerminal = { show_in_terminal: true };
  const command = 'echo ready; read line; echo "got $line at $(stty size)"; sleep 300';
  const target = await porthole.launch(command, { ...onTerminal, wait_for_pattern: "ready" });
  const attach = `'${process.execPath}' '${CLI}' attach ${target}`;
  const outer = await porthole.launch(attach, { ...onTerminal, cols: 90, rows: 20 });
  using terminal = await openStream(porthole, outer, "&offset=0");

  await terminal.untilText("ready");
  terminal.type("keys\r");
  await terminal.untilText("got keys at 20 90");
  terminal.type("\x1d");
  expect(await terminal.frame("exit")).toMatchObject({ exit_code: 0 });
  expect((await porthole.call("get_process", { process_id: target })).status).toBe("RUNNING");
});

test("open prints a link that signs in and leads to the run", async () => {
  const { process_id } = await porthole.run("true");
  const { stdout } = await porthole.cli(["open", "--print", process_id]);
  const response = await fetch(stdout.trim(), { redirect: "manual" });
  expect(response.headers.get("location").split("#")[0]).toBe(`/processes?id=${process_id}`);
  expect(response.headers.has("set-cookie")).toBe(true);
});

test("call prints a tool's output, or its error with exit code 1", async () => {
  const input = '{"command": "echo hi", "wait_for_completion": true}';
  const success = await porthole.cli(["call", "launch_process", "-"], { input });
  expect(JSON.parse(success.stdout)).toMatchObject({ stdout: "hi\n", exit_code: 0 });
  const failure = await porthole.cli(["call", "launch_process", "{oops"]);
  expect(failure).toMatchObject({ stdout: "", code: 1 });
  expect(JSON.parse(failure.stderr).error.code).toBe("invalid_input");
});

test("restart launches a past run again, and tools lists and describes the tools", async () => {
  await porthole.run("echo again", { name: "twice" });
  const process_id = (await porthole.cli(["restart", "twice"])).stdout.trim();
  await porthole.call("wait_for_process", { process_id });
  expect((await porthole.download(process_id)).toString()).toBe("again\n");

  expect((await porthole.cli(["tools"])).stdout).toMatch(/^restart_process +process +\w/m);
  expect(JSON.parse((await porthole.cli(["tools", "kill_process"])).stdout).input_schema.required).toEqual([
    "process_id",
  ]);
});

test("a name that runs in two projects means the one in this directory", async () => {
  const elsewhere = { "x-porthole-project": porthole.userHome };
  const here = await porthole.launch("sleep 300", { name: "twin" });
  const other = await porthole.call("launch_process", { command: "sleep 300", name: "twin" }, elsewhere);
  expect((await porthole.cli(["kill", "twin"])).stdout).toBe(`Stopped ${here}.\n`);
  expect((await porthole.cli(["kill", "twin"])).stderr).toContain("already ended");
  expect((await porthole.call("get_process", { process_id: other.process_id })).status).toBe("RUNNING");
});

test("logs says why a service's run ended", async () => {
  const probe = "{exec: {command: 'false'}, period_seconds: 0.1, failure_threshold: 1}";
  const file = `processes: {deaf: {command: sleep 300, readiness_probe: ${probe}}}`;
  await using _stack = await upStack(porthole, file, { wait: true });
  expect((await porthole.cli(["logs", "-f", "deaf"])).stderr).toMatch(/readiness probe[^]*has ended/);
});

test("a long wait is explained on a terminal", async () => {
  const input = `'{"command": "sleep 2", "wait_for_completion": true}'`;
  const command = `'${process.execPath}' '${CLI}' call launch_process ${input}`;
  expect((await porthole.run(command, { show_in_terminal: true })).stdout).toContain("Still waiting.");
});

test.each([
  [["service", "--prot", "8000"], 'does not take "--prot"'],
  [["ps", "-n", "5000"], "--limit <count>' argument '5000' is invalid"],
  [["logs", "-n", "1.5", "web"], "Expected a whole number"],
])("%j is refused in its own terms", async (args, message) => {
  expect(await porthole.cli(args)).toEqual({ stdout: "", stderr: expect.stringContaining(message), code: 1 });
});

test("up with a service is not failed by another", async () => {
  const services =
    "  bad: {command: 'exit 1', availability: {restart: always}}\n  good: {command: sleep 300}";
  await using stack = await upStack(porthole, `processes:\n${services}\n`, { services: ["bad"] });
  await stack.until({ bad: { crash_loop: true } });
  expect((await porthole.cli(["up", "-f", stack.file, "good"])).code).toBe(0);
  expect((await porthole.cli(["up", "-f", stack.file])).stderr).toContain("Not up: bad.");
});

test("a suggested command has the flags that chose the server, and never the token", async () => {
  const home = join(porthole.directory, "another home");
  const printed = async (...args: string[]) => Object.values(await porthole.cli(args)).join("\n");
  const init = await printed("fleet", "init", "--home", home);
  expect(init).toContain(`porthole serve --home '${home}' --hub --nats`);
  expect(init).toContain(`\`porthole fleet add --home '${home}' NAME\``);
  expect(await printed("fleet", "add", "--home", home, "ada")).toContain("porthole serve --nats");
  expect(await printed("fleet", "init", "--dir", "keys")).toContain(
    `fleet add --dir ${porthole.project}/keys NAME`,
  );
  expect(await printed("--home", home, "ps")).toContain(`\`porthole serve --home '${home}'\``);

  const remote = ["--url", porthole.url, "--token", porthole.token];
  expect(await printed("kill", ...remote, "absent")).toContain(`\`porthole ps --url ${porthole.url} -a\``);
  expect(await printed("ps", "--url", porthole.url)).toContain("`porthole call token_create");
  expect(await printed("down", "-f", "Absent")).toContain("`porthole up --file Absent`");
});
