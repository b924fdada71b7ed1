import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { type Porthole, startPorthole } from "../support/porthole";

function install({ home }: Porthole, file: string, source: string) {
  const path = join(home, "plugins", file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, source);
  return path;
}

const pluginThat = (body: string) => `export default { activate(porthole) { ${body} } };`;

async function statesOn(porthole: Porthole) {
  const { plugins } = await porthole.call("plugin_list");
  return Object.fromEntries(plugins.map(({ plugin_id, state, problem }) => [plugin_id, problem ?? state]));
}

test("however a plugin's later code throws, it fails, and no other does", async () => {
  await using porthole = await startPorthole();
  const crashing = {
    promise: pluginThat('Promise.reject(new Error("boom"));'),
    asyncTimer: pluginThat('setTimeout(async () => { throw new Error("boom"); });'),
    noError: pluginThat('setTimeout(() => { throw "boom"; });'),
    noErrorLater: pluginThat('setTimeout(() => Promise.reject("boom"));'),
    microtask: pluginThat('setTimeout(() => queueMicrotask(() => { throw new Error("boom"); }));'),
    atImport: `Promise.reject("boom"); ${pluginThat("")}`,
    listener: pluginThat('porthole.on("process.changed", async () => { throw new Error("boom"); });'),
    tool: pluginThat(
      'porthole.addTool({ name: "go", description: "Goes.", run() { Promise.reject("boom"); } });',
    ),
  };
  for (const [id, source] of Object.entries(crashing)) install(porthole, `${id}.mjs`, source);
  // Its error is made inside Node, so the stack trace names no plugin.
  install(
    porthole,
    "stream.mjs",
    `import fs from "node:fs"; ${pluginThat('fs.createReadStream("missing");')}`,
  );
  install(porthole, "bare.mjs", pluginThat("setTimeout(() => { throw Object.create(null); });"));
  install(porthole, "sound.mjs", pluginThat('porthole.on("process.changed", () => {});'));
  await expect.poll(() => statesOn(porthole)).toMatchObject({ listener: "active", tool: "active" });
  await porthole.tryCall("tool__go");
  await porthole.run("true");

  await expect
    .poll(() => statesOn(porthole))
    .toEqual({
      ...Object.fromEntries(Object.keys(crashing).map((id) => [id, "It crashed: boom"])),
      stream: expect.stringContaining("It crashed: ENOENT"),
      bare: expect.stringContaining("It crashed"),
      sound: "active",
    });
});

test("a timer that goes on throwing harms neither the mended plugin, nor the server once the plugin is deleted", async () => {
  await using porthole = await startPorthole();
  const ticking = pluginThat('setInterval(() => { console.log("tick"); throw new Error("boom"); }, 10);');
  const moreTicks = async () => {
    porthole.printed = "";
    await expect.poll(() => porthole.printed).toContain("tick\ntick\ntick\n");
  };
  const file = install(porthole, "only.mjs", ticking);
  await expect.poll(() => statesOn(porthole)).toEqual({ only: "It crashed: boom" });

  install(porthole, "only.mjs", pluginThat(""));
  await expect.poll(() => statesOn(porthole)).toEqual({ only: "active" });
  await moreTicks();
  expect(await statesOn(porthole)).toEqual({ only: "active" });

  rmSync(file);
  await expect.poll(() => statesOn(porthole)).toEqual({});
  await moreTicks();
  await porthole.stop();
  expect(porthole.server?.exitCode).toBe(0);
  expect(porthole.read("logs/server.log").match(/A plugin crashed/g)).toHaveLength(1);
});
