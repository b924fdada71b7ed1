import { once } from "node:events";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALL_SETTINGS } from "../../server/built-in";
import { parseConfig } from "../../server/store/config-parser";
import { readTextFile } from "../../server/store/text-file";
import { Porthole, startPorthole } from "../support/porthole";
import { scratchFiles } from "../support/properties";

const write = scratchFiles();

/** What `serve` says when it refuses to start. */
async function refusal(porthole: Porthole, args = ["--port", "0"]) {
  const { stderr, code } = await porthole.cli(["serve", ...args]);
  expect(code).toBe(1);
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

test("a second server on a home, or a taken port, is refused and harms nothing", async () => {
  await using first = await startPorthole();
  const process_id = await first.launch("sleep 300");
  expect(await refusal(first)).toContain(`already running on ${first.home} at ${first.url}`);

  await using other = new Porthole();
  const { port } = new URL(first.url);
  expect(await refusal(other, ["--port", port])).toContain(`Port ${port} on 127.0.0.1 is taken`);
  expect(existsSync(join(other.home, "runner"))).toBe(false);

  expect(JSON.parse(first.read("server.json"))).toEqual({ url: first.url, pid: first.server.pid });
  expect((await first.call("get_process", { process_id })).status).toBe("RUNNING");
});

test.each([
  [["--port", "http"], "from 0 to 65535"],
  [["--project", "missing"], "is not a directory"],
  [["--home", "/dev/null/home"], "as the home directory"],
  [["strat"], 'no command "strat"'],
])("serve %j is refused", async (args, message) => {
  await using porthole = new Porthole();
  expect(await refusal(porthole, args)).toContain(message);
});

test.each([
  ["retention:\n  days: 3\n run_mb: 1\n", "line 3: "],
  ["# limits\nretention:\n  days: soon\n", "line 3: retention.days: expected number"],
  ["retention:\r\n  days: 1\r\n  run_gb: 1\r\n", "line 3: retention.run_gb: no such setting"],
  ["retention:\n  days: 1\n  days: 2\n", "line 3: Map keys must be unique"],
  ["\nRetention:\n  days: 1\n", 'line 2: write "Retention" as "retention"'],
  ["retention:\r  days: 1\r  run_gb: 1\r", "line 3: retention.run_gb: no such setting"],
  ['retention:\n  days: "7"\n', "line 2: retention.days: expected number, written without quotes"],
  ["retention:\n  days:\u00a01\n", "line 2: this line has a no-break space"],
])("the config %j is refused with its line", (config, message) => {
  const file = write("config.yaml", config);
  expect(() => parseConfig(readTextFile(file), file, ALL_SETTINGS)).toThrow(`config.yaml, ${message}`);
});

test("a mistake in the config keeps the server from starting", async () => {
  await using porthole = new Porthole({ config: "retention:\r\n  run_gb: 1\r\n" });
  expect(await refusal(porthole)).toContain("config.yaml, line 2: retention.run_gb: no such setting");
});

test("a config with a BOM, CRLF and comments works, and an unknown section is a warning", async () => {
  const config = "\ufeff# Mine\r\n\r\nretention:\r\n  run_mb: 0.01 # small\r\nprocesses:\r\ntheme: dark\r\n";
  await using porthole = await startPorthole({ config });
  expect(porthole.printed).toContain('line 6: "theme" is not a Porthole setting');
  const { process_id } = await porthole.run("seq 100000");
  expect((await porthole.call("read_process_output", { process_id })).dropped_bytes).toBeGreaterThan(0);
});

test("a command that needs the server says how to start it", async () => {
  await using porthole = new Porthole();
  expect(await porthole.cli(["ps"])).toMatchObject({
    stderr: expect.stringContaining("porthole serve"),
    code: 1,
  });
});

test("after a crash, no token goes to a program that has the server's pid and port", async () => {
  await using porthole = await startPorthole();
  await porthole.crash();
  let requests = 0;
  await using stranger = createServer((_request, response) => response.end(String((requests += 1))));
  await once(stranger.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(stranger.address() as AddressInfo).port}`;
  writeFileSync(join(porthole.home, "server.json"), JSON.stringify({ url, pid: process.pid }));

  expect((await porthole.cli(["ps"])).stderr).toContain("No server is running");
  expect(requests).toBe(0);
});

test("the server log is rotated when it passes 10 MB", async () => {
  await using porthole = await startPorthole();
  await porthole.stop();
  const log = join(porthole.home, "logs", "server.log");
  writeFileSync(log, "x".repeat(10 * 1024 * 1024 - 10));
  await porthole.start();
  await expect.poll(() => existsSync(`${log}.1`) && existsSync(log)).toBe(true);
  await porthole.run("true");
  await expect.poll(() => porthole.read("logs/server.log")).toContain("launch_process");
  expect(statSync(log).size).toBeLessThan(10_000);
});
