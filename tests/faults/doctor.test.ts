import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findChromium } from "../support/chromium";
import { CLI, Porthole, startPorthole } from "../support/porthole";

async function doctor(porthole: Porthole, args: string[], env = {}) {
  const { stdout, code } = await porthole.cli(["doctor", "--json", ...args], { env });
  return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}

test("on a new box every need is met, and the home is left alone", async () => {
  await using porthole = new Porthole();
  expect(await doctor(porthole, ["--port", "0"], { PORTHOLE_CHROMIUM: findChromium() })).toMatchObject({
    code: 0,
    Node: { status: "ok", detail: process.version },
    PTY: { status: "ok" },
    Home: { status: "ok" },
    Resources: { status: "ok", detail: expect.stringMatching(/may use [\d.]+ .*cores? and [\d,]+ .*MB/) },
    Port: { status: "ok" },
    Chromium: { status: "ok", detail: expect.stringMatching(/^Version \d+/) },
    Agents: { status: "note" },
  });
  expect(readdirSync(porthole.home)).toEqual([]);
});

test("each fault comes with its fix", async () => {
  await using porthole = new Porthole({
    config: "acpAgents:\n  g: {command: goose, env: {PATH: /nowhere}}\n",
  });
  writeFileSync(join(porthole.home, "porthole.db"), "not a database, and long enough to be read as one");
  await using squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  const env = { PORTHOLE_CHROMIUM: "/nowhere/chromium" };

  expect(await doctor(porthole, ["--port", String(squatter.address().port)], env)).toMatchObject({
    code: 1,
    Home: { status: "failed", detail: expect.stringContaining("restore porthole.db from a backup") },
    Port: { status: "failed", detail: expect.stringContaining("Choose another with --port") },
    Chromium: { status: "note", detail: expect.stringContaining("apt-get install chromium") },
    Agents: { status: "failed", fix: "Run `brew install block-goose-cli`." },
  });

  writeFileSync(join(porthole.home, "config.yaml"), "retention: [\n");
  const { stdout } = await porthole.cli(["doctor", "--home", join(porthole.home, "config.yaml")], { env });
  expect(stdout).toMatch(/^failed +Home .* not a directory.*\n +Fix: .*--home/m);
  expect((await doctor(porthole, [], env)).Config.detail).toMatch(/config\.yaml.*line \d/);
});

test("every command's help has examples, and colour needs a terminal without NO_COLOR", async () => {
  await using porthole = await startPorthole();
  const { stdout: help } = await porthole.cli(["--help"]);
  const commands = [
    ...help.slice(help.indexOf("Commands:"), help.indexOf("Examples:")).matchAll(/^ {2}(\w+)/gm),
  ]
    .flatMap(([, name]) => (name === "fleet" ? [name, "fleet add"] : name))
    .filter((name) => name !== "help");
  expect(commands).toContain("doctor");
  for (const name of commands)
    expect((await porthole.cli([...name.split(" "), "--help"])).stdout).toContain(
      `Examples:\n  porthole ${name}`,
    );

  const onTerminal = async (variables: string) => {
    const command = `env -u CI -u NO_COLOR -u FORCE_COLOR ${variables} ${process.execPath} ${CLI} ps`;
    return (
      await porthole.download((await porthole.run(command, { show_in_terminal: true })).process_id)
    ).toString();
  };
  expect(await onTerminal("")).toContain("\x1b[32mrunning");
  expect(await onTerminal("NO_COLOR=1")).toMatch(/ running /);
});
