import { readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { type Files, intellijPlugin, manifest, writeFiles, zipOf } from "../support/ides";
import { Porthole, startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";
import { addFiles, addIde, pluck, queriesOf } from "./support";

const porthole = sharedPorthole();

/** Leaves out the IDEs that the machine really has. */
async function idesOf(server: Porthole) {
  return (await server.call("arch_list_ides")).ides.filter(({ path }) => path?.startsWith(server.directory));
}

test("shows Porthole's own registry, and follows it", async () => {
  const own = queriesOf(porthole, "porthole");
  const { ides } = await porthole.call("arch_list_ides");
  expect(ides[0]).toMatchObject({ ide_id: "porthole", counts: "loaded", state: "ready" });
  const namesAt = async (target: string) =>
    pluck((await own.call("arch_find_extenders_of", { target })).extensions, "name");
  expect((await namesAt("porthole.ideSources")).toSorted()).toEqual(["intellij", "porthole", "vscode"]);
  const { tools } = await (await porthole.fetch("/api/tools")).json();
  expect((await namesAt("porthole.tools")).toSorted()).toEqual(pluck(tools, "name").toSorted());
  expect((await own.call("arch_check")).problems).toEqual([]);

  writeFiles(porthole.home, {
    "plugins/good.mjs": `export default { points: [{ name: "hooks" }], activate: () => ({}) };`,
    "plugins/bad.mjs": `export default { activate() { throw new Error("No luck"); } };`,
  });
  await expect
    .poll(async () => (await own.call("arch_list_plugins", { include_bundled: false })).plugins)
    .toMatchObject([
      { id: "bad", state: "failed" },
      { id: "good", state: "active", declared_extension_points_count: 1, services_count: 1 },
    ]);
  expect((await own.call("arch_check")).problems).toMatchObject([{ plugin_id: "bad", message: "No luck" }]);
});

test("finds IDEs in their usual places, by HOME and the XDG variables", async () => {
  const env = {};
  await using server = new Porthole({ env });
  Object.assign(env, { XDG_DATA_HOME: join(server.directory, "data") });
  const product = (name: string) => JSON.stringify({ name, nameLong: name });
  writeFiles(server.directory, {
    "data/JetBrains/Toolbox/apps/goland/product-info.json": product("GoLand"),
    "data/JetBrains/Toolbox/apps/CLion/ch-0/233.1/product-info.json": product("CLion"),
    "data/code-server/extensions/a/package.json": manifest("a"),
    "user/.local/share/JetBrains/Toolbox/apps/x/product-info.json": product("Overridden"),
    "user/.cache/JetBrains/RemoteDev/dist/1_rider/product-info.json": product("Rider"),
    "user/.vscode-server/cli/servers/Stable-1/server/product.json": product("Code"),
    "user/.vscode-server/cli/servers/Stable-1/server/extensions/a/package.json": manifest("built-in"),
    "user/.vscode-server/extensions/b/package.json": manifest("mine"),
  });
  await server.start();
  const ides = await idesOf(server);
  expect(ides.map(({ name, origin, state, counts }) => `${name}: ${origin} ${state} ${counts}`)).toEqual(
    ["CLion", "Code (remote server)", "code-server (user extensions)", "GoLand", "Rider"].map(
      (name) => `${name}: found pending declared`,
    ),
  );
  expect(pluck(await queriesOf(server, ides[1].ide_id).plugins(), "id")).toEqual([
    "acme.built-in",
    "acme.mine",
  ]);
  expect((await server.tryCall("arch_remove_ide", { ide_id: ides[1].ide_id })).status).toBe(409);
});

test("finds the servers of tunnels and of serve-web, and reads each with the server's extensions", async () => {
  await using server = new Porthole();
  const installs = {
    ".vscode/cli/servers/Stable-1/server": "Tunnel",
    ".vscode/cli/servers/Stable-2.staging/server": "Unpacking",
    ".vscode/cli/serve-web/3": "Web",
    ".vscode-insiders/cli/servers/Insiders-4/server": "Insiders",
  };
  for (const [path, nameLong] of Object.entries(installs)) {
    writeFiles(join(server.userHome, path), {
      "product.json": JSON.stringify({ nameLong, dataFolderName: ".vscode" }),
      "extensions/a/package.json": manifest("built-in"),
    });
  }
  writeFiles(server.userHome, {
    ".vscode-server/extensions/b/package.json": manifest("stable"),
    ".vscode-server-insiders/extensions/b/package.json": manifest("insider"),
  });
  await server.start();
  const found: string[] = [];
  for (const { name, ide_id } of await idesOf(server))
    found.push(`${name}: ${pluck(await queriesOf(server, ide_id).plugins(), "id").join(" ")}`);
  expect(found).toEqual([
    "Insiders (remote server): acme.built-in acme.insider",
    "Tunnel (remote server): acme.built-in acme.stable",
    "Web (remote server): acme.built-in acme.stable",
  ]);
});

test("an install that runs is read with each instance's own extensions, under ids that last", async () => {
  const root = writeFiles(join(porthole.directory, "running"), {
    "server/product.json": JSON.stringify({ nameLong: "Fork", serverDataFolderName: ".fork-server" }),
    "server/out/server-main.js": `console.log("up"); setInterval(() => {}, 1000);`,
    "server/extensions/a/package.json": manifest("built-in"),
    "one/a/package.json": manifest("one"),
    "two/a/package.json": manifest("two"),
  });
  const start = (folder: string) =>
    porthole.launch(`${process.execPath} server/out/server-main.js --extensions-dir ${folder}`, {
      working_directory: root,
      wait_for_pattern: "up",
    });
  const userPluginsOf = async (ideId: string) =>
    pluck(
      (await queriesOf(porthole, ideId).plugins()).filter(({ is_bundled }) => !is_bundled),
      "id",
    );
  const rows = async () => (await idesOf(porthole)).filter(({ name }) => name.startsWith("Fork"));

  const { ide_id } = await addIde(porthole, join(root, "server"));
  expect(await userPluginsOf(ide_id)).toEqual([]);
  const first = await start("one");
  await porthole.call("arch_refresh_ide", { ide_id: "porthole" });
  expect(await userPluginsOf(ide_id)).toEqual(["acme.one"]);

  const second = await start("two");
  expect(await addIde(porthole, join(root, "server"))).toMatchObject({
    ide_id,
    extensions_path: join(root, "one"),
  });
  const other = (await rows()).find((row) => row.ide_id !== ide_id);
  expect(await userPluginsOf(other.ide_id)).toEqual(["acme.two"]);

  await porthole.call("kill_process", { process_id: first });
  await porthole.call("arch_remove_ide", { ide_id });
  expect(pluck(await rows(), "ide_id")).toEqual([other.ide_id]);
  await porthole.call("kill_process", { process_id: second });
  await porthole.call("arch_refresh_ide", { ide_id: "porthole" });
  expect(await rows()).toEqual([]);
});

test("an added path lasts, and its index is cached until a file changes", async () => {
  await using server = await startPorthole({ config: "# Mine\n" });
  const folder = writeFiles(join(server.userHome, "plugins"), intellijPlugin("a", "<version>1</version>"));
  const file = join(folder, "a/META-INF/plugin.xml");
  utimesSync(file, 1000, 1000);
  symlinkSync(folder, join(server.project, "link"));
  const ide = await addIde(server, "~/plugins");
  expect((await addIde(server, "link/")).ide_id).toBe(ide.ide_id);
  expect(server.read("config.yaml")).toMatch(/# Mine/);
  expect(server.read("config.yaml").split(folder)).toHaveLength(2);

  const cache = join(server.home, "cache/explorer", ide.ide_id);
  const cacheFile = join(cache, readdirSync(cache)[0]);
  const versionAfterRestart = async () => {
    await server.stop();
    await server.start();
    return (await ide.plugins())[0].version;
  };
  const written = statSync(cacheFile).mtimeMs;
  expect(await versionAfterRestart()).toBe("1");
  expect(statSync(cacheFile).mtimeMs).toBe(written);
  writeFileSync(
    cacheFile,
    server.read(`cache/explorer/${ide.ide_id}/${readdirSync(cache)[0]}`).slice(0, -20),
  );
  expect(await versionAfterRestart()).toBe("1");

  // The same size and modification time, as after unpacking an archive.
  writeFiles(folder, intellijPlugin("a", "<version>2</version>"));
  utimesSync(file, 1000, 1000);
  await expect.poll(ide.plugins).toMatchObject([{ version: "2" }]);
  writeFiles(folder, intellijPlugin("b"));
  expect(await ide.call("arch_refresh_ide")).toMatchObject({ state: "ready", plugins_count: 2 });

  rmSync(folder, { recursive: true });
  await expect(ide.call("arch_refresh_ide")).rejects.toThrow(/no IDE or plugin at this path/);
  expect(await idesOf(server)).toMatchObject([{ ide_id: ide.ide_id, origin: "added", state: "failed" }]);
  await ide.call("arch_remove_ide");
  expect(await idesOf(server)).toEqual([]);
  expect(readdirSync(join(cache, ".."))).toEqual([]);
});

test("paths that are added at once are all kept", async () => {
  const added = await Promise.all(["a", "b", "c"].map((id) => addFiles(porthole, intellijPlugin(id))));
  expect(pluck(await idesOf(porthole), "ide_id")).toEqual(expect.arrayContaining(pluck(added, "ide_id")));
});

test("announces progress, readiness and removal", async () => {
  const headers = { authorization: `Bearer ${porthole.token}` };
  const client = createWSClient({
    url: `${porthole.url.replace("http", "ws")}/trpc`,
    WebSocket: class extends WebSocket {
      constructor(url: string) {
        super(url, { headers });
      }
    },
  });
  const changes = [];
  await new Promise((onStarted) => {
    const onData = (events) =>
      changes.push(
        ...pluck(
          events.filter(({ type }) => type === "ide.changed"),
          "data",
        ),
      );
    createTRPCClient({ links: [wsLink({ client })] }).events.subscribe(undefined, { onStarted, onData });
  });
  // Enough work to outlast a batch of events.
  const plugins = Array.from({ length: 40 }, (_, n) => intellijPlugin(`p${n}`, "<a/>".repeat(4000)));
  const ide = await addFiles(porthole, Object.assign({}, ...plugins));
  await expect.poll(() => changes.at(-1)).toMatchObject({ ide_id: ide.ide_id, state: "ready" });
  expect(changes).toContainEqual(
    expect.objectContaining({ state: "indexing", progress: { done: expect.any(Number), total: 40 } }),
  );
  await ide.call("arch_remove_ide");
  await expect.poll(() => changes.at(-1)).toBeNull();
  await client.close();
});

test("refuses a path that is no IDE, and keeps nothing of it", async () => {
  const before = await idesOf(porthole);
  await expect(addIde(porthole, "absent")).rejects.toThrow(/400.*no such file or folder/);
  await expect(addFiles(porthole, { "app/package.json": '{"name": "app"}' })).rejects.toThrow(
    /400.*is not an IntelliJ/,
  );
  await expect(queriesOf(porthole, "absent").plugins()).rejects.toThrow(/404.*arch_list_ides/);
  expect(await idesOf(porthole)).toEqual(before);
  const { tools } = await (await porthole.fetch("/api/tools")).json();
  expect(tools.find(({ name }) => name === "arch_add_ide").role).toBe("operator");
});

const INSTALL = {
  "product-info.json": JSON.stringify({ name: "GoLand" }),
  "bin/goland.sh": "",
  "lib/util.jar": await zipOf({ "a.class": "" }),
};
const within = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const CODE = {
  "resources/app/product.json": '{"nameLong": "Code"}',
  "resources/app/extensions/a/package.json": manifest("a"),
};

test.each([
  ["above an install", within("goland", INSTALL), ".", "GoLand"],
  [
    "above an install and its archive",
    { ...within("goland", INSTALL), "goland.zip": await zipOf({ a: "" }) },
    ".",
    "GoLand",
  ],
  ["far above an install", within("apps/GoLand/ch-0/233.1", INSTALL), ".", "GoLand"],
  ["above a VS Code", within("VSCode-linux-x64", CODE), ".", "Code"],
  ["of an install's launchers", INSTALL, "bin", "GoLand"],
  ["of an install's libraries", INSTALL, "lib", "GoLand"],
])("the folder %s adds that install, and nothing else", async (_what, files, entry, name) => {
  const before = await idesOf(porthole);
  const ide = await addFiles(porthole, files, entry);
  expect(ide.name).toBe(name);
  await porthole.call("arch_remove_ide", { ide_id: ide.ide_id });
  expect(await idesOf(porthole)).toEqual(before);
});

test("a folder of several installs, or of archives that are no plugins, is refused", async () => {
  const before = await idesOf(porthole);
  await expect(addFiles(porthole, { ...within("goland", INSTALL), ...within("code", CODE) })).rejects.toThrow(
    /400.*holds 2 IDEs.*code\/resources\/app, .*goland/,
  );
  await expect(addFiles(porthole, { "app/lib/a.jar": INSTALL["lib/util.jar"] })).rejects.toThrow(
    /400.*is not an IntelliJ/,
  );
  expect(await idesOf(porthole)).toEqual(before);
});
