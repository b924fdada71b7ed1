import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readPasted } from "../../components/settings/mount-paste";
import { ROOT, startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";
import { mountsOf, onHttp, onStdio } from "./support";

const SECRET = "Hush/4 2+x";
const QUOTED = {
  WORD: "data",
  NUMBER: "8080",
  PLACE: "/usr/share",
  OPAQUE: "x7Gq2LmP",
  DB_PASSWORD: "swordfish",
  DB: "postgres://shop:open%20sesame@localhost/customers",
};
const porthole = sharedPorthole({ env: { SECRET, EMPTY: "", NODE: process.execPath, ...QUOTED } });
const mounts = mountsOf(porthole);

async function expectSecretKept(...more: unknown[]) {
  const listings = await Promise.all(
    ["mount_list", "tool_list", "plugin_list"].map((tool) => porthole.call(tool)),
  );
  const files = ["config.yaml", "logs/server.log"].map((file) => porthole.read(file));
  expect(JSON.stringify([listings, files, more])).not.toMatch(/hush/i);
}

test("a wrong mount fails alone, stays in the file, and can be mended", async () => {
  const nulls = {
    cwd: null,
    url: null,
    timeout: null,
    type: null,
    disabled: null,
    headers: null,
    env: { KEY: null },
  };
  const wrong = {
    slow: { ...onStdio(), timeout: "1m", env: { KEY: "kept" } },
    blank: null,
    word: "npx",
    socket: { url: "ws://x" },
  };
  await using own = await startPorthole({
    config: stringify({ mcpServers: { good: { ...onStdio(), ...nulls }, ...wrong } }),
  });
  const ours = mountsOf(own);
  expect((await ours.settled("good")).timeout_ms).toBe(60_000);
  const reasons = {
    slow: "timeout: expected number",
    blank: "a command or a url",
    word: "expected object",
    socket: "url: expected an http",
  };
  for (const [name, reason] of Object.entries(reasons))
    expect(await ours.find(name)).toMatchObject({
      state: "failed",
      problem: expect.stringContaining(reason),
    });

  await own.call("mount_save", { name: "other", ...onStdio() });
  await own.call("mount_set_enabled", { name: "slow", enabled: false });
  expect(parse(own.read("config.yaml")).mcpServers).toMatchObject(wrong);
  await own.call("mount_save", { name: "slow", ...onStdio(), env: { KEY: null }, disabled: false });
  await ours.settled("slow");
  expect((await ours.report("slow__do")).key).toBe("kept");
});

test("VS Code's servers key is read, and edited in place", async () => {
  const servers = { code: { type: "stdio", ...onStdio() }, twice: { command: "overruled" } };
  const config = JSON.stringify({ servers, mcpServers: { twice: onStdio() }, inputs: [] }, undefined, "\t");
  await using own = await startPorthole({ config });
  await Promise.all(["code", "twice"].map((name) => mountsOf(own).settled(name)));
  await own.call("mount_set_enabled", { name: "code", enabled: false });
  await own.call("mount_remove", { name: "twice" });
  expect(parse(own.read("config.yaml"))).toEqual({
    servers: { code: { ...servers.code, disabled: true } },
    mcpServers: {},
    inputs: [],
  });
});

test("a program's variables are filled in, and their values are never shown or saved", async () => {
  writeFileSync(join(porthole.userHome, ".profile"), "export FROM_PROFILE=profiled\n");
  const words = {
    "${env:SECRET}": SECRET,
    "${UNSET:-a b}": "a b",
    "${EMPTY:-else}": "else",
    "<${EMPTY}>": "<>",
    "${KEY}": `is ${SECRET}`,
    "${FROM_PROFILE}": "profiled",
    "$${SECRET}": "${SECRET}",
    "$SECRET ${file%.txt}": "$SECRET ${file%.txt}",
  };
  const settings = {
    ...onStdio({}, ...Object.keys(words)),
    command: "${NODE}",
    cwd: "${PLACE}",
    env: { KEY: "is ${SECRET}" },
  };
  expect(await mounts.add("m", settings)).toMatchObject({
    command: "${NODE}",
    stderr: expect.stringContaining("${SECRET}"),
  });
  expect(await mounts.report("m__do")).toMatchObject({
    args: Object.values(words),
    key: `is ${SECRET}`,
    cwd: "/usr/share",
  });

  const content = [{ type: "text", text: `bad key ${SECRET}` }];
  const replies = [
    { error: { code: 1, message: SECRET } },
    { result: { isError: true, content, structuredContent: { SECRET } } },
  ];
  await porthole.call("mount_save", { name: "m", ...settings, env: { KEY: null } });
  await mounts.settled("m");
  await expectSecretKept(await Promise.all(replies.map((reply) => porthole.tryCall("m__do", { reply }))));
});

test("so are those of an address and its headers", async () => {
  const quote = (_method, response) =>
    response.writeHead(400).end(`${response.req.url} ${response.req.headers.key}`);
  const { url, heard } = await onHttp({}, { intercept: quote });
  const { problem } = await mounts.add(
    "m",
    { url: `\${UNSET:-${url}}/\${SECRET}`, headers: { key: "${SECRET}" } },
    "failed",
  );
  expect(heard[0]).toMatchObject({ url: `/mcp/${encodeURI(SECRET)}`, headers: { key: SECRET } });
  expect(problem).toContain("/mcp/${SECRET} ${SECRET}");
  await expectSecretKept();
});

test("a key that is written out is hidden too, and an ordinary setting is not", async () => {
  const env = { KEY: "hush-written", NODE_ENV: "production" };
  expect((await mounts.add("m", { ...onStdio({}, "production"), env })).stderr).toContain(
    "with *** production",
  );
});

test("the password in a mount's own address is hidden, even if it is the user's name", async () => {
  const { url } = await onHttp(
    {},
    { intercept: (_method, response) => response.writeHead(400).end("no hush") },
  );
  const { problem } = await mounts.add("m", { url: url.replace("//", "//hush:hush@") }, "failed");
  expect(problem).toContain("no ***");
});

test("a key among the arguments is hidden, in each way that servers take one", async () => {
  const ways = {
    "hush after a;flag": ["--api-key", "hush after a;flag"],
    "hush;joined": ["--token=hush;joined"],
    "hush-for-docker": ["-e", "GITHUB_TOKEN=hush-for-docker"],
    "hush-in-header": ["--header", "Authorization: Bearer hush-in-header"],
    "hush-in-tight-header": ["--header", "X-Api-Key:hush-in-tight-header"],
    "hush-in-json": ["--config", '{"apiKey":"hush-in-json"}'],
    "hush-in-script": ["-c", "serve --password hush-in-script"],
    "hush@database": ["postgres://shop:hush%40database@localhost/customers"],
    "hush-as-a-part-of-a-path": ["https://localhost/hush-as-a-part-of-a-path/mcp"],
    "hush-in-query": ["https://localhost/mcp?team=shopkeepers&api_key=hush-in-query"],
    "hush-in-a-joined-address": ["--url=https://localhost/hush-in-a-joined-address/mcp"],
    "hush-of-a-user": ["-u", "admin:hush-of-a-user"],
    "hush\non two lines": ["--private-key", "hush\non two lines"],
    hushword: ["--password", "hushword"],
  };
  const { stderr } = await mounts.add("m", onStdio({}, ...Object.values(ways).flat()));
  expect(stderr).toContain("--api-key ***");
  expect(stderr).not.toContain("hush");

  const reply = { error: { code: 1, message: ["shopkeepers", ...Object.keys(ways)].join(", ") } };
  expect((await porthole.tryCall("m__do", { reply })).body.error.message).toBe(
    `shopkeepers${", ***".repeat(Object.keys(ways).length)}`,
  );
});

test("an argument that only sounds secret is not hidden", async () => {
  const line = [
    "--key-file certificate.pem --no-auth warehouse --auth required --ssh-key /usr/share",
    "--project-key PLATFORM --api-key-env OPENAI_API_KEY --auth-server https://localhost/login",
    "-e GITHUB_TOKEN mcp/github-server postgresql://postgres:postgres@localhost/shop",
    "--from git+https://localhost/mcp-server-with-a-long-name sqlite:///a_database_with_a_long_name.db",
  ].join(" ");
  expect((await mounts.add("m", onStdio({}, ...line.split(" ")))).stderr).toContain(line);
});

test("an error keeps a variable's word, port or path, unless its name says that it is a secret", async () => {
  await mounts.add("m", onStdio({}, ...Object.keys(QUOTED).map((name) => `\${${name}}`)));
  const ordinary = "No data on customers at localhost:8080, or in /usr/share/shop:";
  const reply = { error: { code: 1, message: `${ordinary} x7Gq2LmP, swordfish, open sesame` } };
  expect((await porthole.tryCall("m__do", { reply })).body.error.message).toBe(
    `${ordinary} \${OPAQUE}, \${DB_PASSWORD}, \${DB}`,
  );
});

test("a tool's schema does not show a secret", async () => {
  const key = { type: "string", description: "By default ${SECRET}", examples: ["${SECRET}"] };
  const table = { type: "string", default: "orders" };
  const inputSchema = { properties: { key: { ...key, default: "${SECRET}" }, table } };
  await mounts.add("m", onStdio({ tools: [{ name: "do", inputSchema }] }));
  const { tools } = await porthole.call("tool_list");
  expect(tools.find(({ name }) => name === "m__do").input_schema.properties).toEqual({ key, table });
  await expectSecretKept();
});

test("a key that other clients act on is not ignored in silence", async () => {
  const others = { envFile: ".env", excludeTools: ["do"], disabledTools: [], autoApprove: ["do"] };
  const config = JSON.stringify({ servers: { m: { ...onStdio(), ...others } } });
  const warning =
    "Porthole does not read its envFile, so set those variables in its env. " +
    "Porthole does not read its excludeTools, so all of its tools are served.";
  await using own = await startPorthole({ config });
  expect((await mountsOf(own).settled("m")).problem).toBe(warning);
  expect(readPasted(config, []).note).toBe(warning);
});

test("enabled: false keeps a mount off until it is turned on", async () => {
  const config = JSON.stringify({ mcpServers: { m: { ...onStdio(), enabled: false } } });
  await using own = await startPorthole({ config });
  expect((await mountsOf(own).find("m")).state).toBe("disabled");
  await own.call("mount_set_enabled", { name: "m", enabled: true });
  expect((await mountsOf(own).settled("m")).state).toBe("connected");
});

test.each([60, 60_000])("a pasted timeout of %i is a minute", (timeout) => {
  expect(readPasted(JSON.stringify({ command: "x", timeout }), []).draft.timeout).toBe("60");
});

test.each([
  [{ command: join(ROOT, "package.json") }, "package.json is not executable."],
  [{ command: "x", env: { KEY: "${UNSET}" } }, "Its env.KEY needs the variable UNSET, which is not set."],
  [
    { command: "x", args: ["${input:api-key}"] },
    "Its args has ${input:api-key}, which only an editor can fill in.",
  ],
  [{ command: "${SECRET}" }, "The program ${SECRET} was not found."],
  [{ command: "x", cwd: "/${SECRET}" }, "The working directory /${SECRET} does not exist."],
  [{ command: "sh", cwd: join(ROOT, "package.json", "below") }, "below is not a directory."],
  [{ command: join(ROOT, "package.json", "below") }, "below was not found."],
  [{ command: ROOT }, `The program ${ROOT} is a directory.`],
  [{ url: "${SECRET}" }, "its url is not an http or https URL"],
])("%j fails with its reason", async (settings, reason) => {
  expect((await mounts.add("m", settings, "failed")).problem).toContain(reason);
  await expectSecretKept();
});

test.each([
  '{"mcpServers": {"docs": SERVER}}',
  '\uFEFF{\r\n  // mine\r\n  "servers": {"docs": SERVER,},\r\n  "inputs": []\r\n}',
  '{"mcp": {"servers": {"taken": {"url": "http://x"}, "docs": SERVER}}}',
  '"docs": SERVER',
])("pasting %j fills in the form", (json) => {
  const server = { command: "npx", args: ["-y", "it's here"], env: { PORT: 80, NONE: null }, url: null };
  expect(readPasted(json.replace("SERVER", JSON.stringify(server)), ["taken"]).draft).toMatchObject({
    name: "docs",
    transport: "stdio",
    args: `-y 'it'"'"'s here'`,
    env: [{ name: "PORT", value: "80" }],
  });
});
