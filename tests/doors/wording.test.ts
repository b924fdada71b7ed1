import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { followLink } from "../support/sessions";
import { sharedPorthole } from "../support/system";
import { addAgent, bearer } from "../support/team";

const porthole = sharedPorthole();
let session: Record<string, string>;
beforeAll(async () => void ({ session } = await followLink(porthole.signInUrl)));

const NAVIGATION = { accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" };
/** Names of tools and fields, and the words of a schema. */
const FOR_PROGRAMS = /\b[a-z]+_[a-z_]+\b|Invalid |Too (big|small)|expected \w+|received|[<>]=?\d|pattern \//;

/** The message of a call as the dashboard makes it. Undefined if the call works. */
async function shownFor({ name, effect }, input: object, headers = session) {
  const json = JSON.stringify(input);
  const response = await (effect === "read"
    ? porthole.fetch(`/trpc/${name}?input=${encodeURIComponent(json)}`, { headers })
    : porthole.fetch(`/trpc/${name}`, {
        method: "POST",
        body: json,
        headers: { ...headers, "content-type": "application/json" },
      }));
  return (await response.json()).error?.message;
}

const allTools = async () => (await (await porthole.fetch("/api/tools")).json()).tools;

test("no tool's refusal of an input, or of an id that it does not know, shows a person a tool or a schema", async () => {
  const shown: string[] = [];
  for (const tool of await allTools()) {
    const { properties = {}, required = [] } = tool.input_schema;
    const fields = Object.keys(properties);
    const filled = (value: unknown, names = fields) => Object.fromEntries(names.map((name) => [name, value]));
    const ids = fields.filter((name) => name.endsWith("_id") && required.includes(name));
    // None of these is a valid call, so nothing is changed.
    const inputs = [[[]], -1.5, "", "\0", "x".repeat(300)].map((value) => ({ ...filled(value), odd: 1 }));
    if (required.length > 0) inputs.push({});
    if (ids.length > 0) inputs.push(filled("absent", ids));
    for (const input of inputs) {
      const message = await shownFor(tool, input);
      if (FOR_PROGRAMS.test(message ?? "") || message?.includes("unexpected error"))
        shown.push(`${tool.name}: ${message}`);
    }
  }
  expect(shown).toEqual([]);
});

test.each([
  ["user_create", { name: "x".repeat(500), role: "viewer" }, /^The name must have at most \d+ characters\.$/],
  [
    "user_create",
    { name: " ", role: "boss" },
    /^The name must not be empty\. The role must be one of these: viewer, /,
  ],
  [
    "launch_process",
    { command: "true", timeout_seconds: -1 },
    /^The timeout must be (at least|more than) \d+ seconds\.$/,
  ],
  [
    "launch_process",
    { command: "true", environment: { "A=B": "" } },
    /^The environment cannot be used: a variable's name must not /,
  ],
  [
    "agent_save_model",
    { name: "m", provider: "openai", model: "m", base_url: "here" },
    /^The base URL must be an http or https URL\.$/,
  ],
  ["stack_down", { stack_id: "absent" }, /^There is no such stack\. It may have been removed\.$/],
  ["ui_detach", { page_id: "absent" }, /^It has been closed, or it was opened /],
])("%s with %j tells a person what to change", async (name, input, message) => {
  expect(await shownFor({ name, effect: "write" }, input)).toMatch(message);
});

test("a path that cannot be used is explained with no error code, and no advice that would fail", async () => {
  const [file, loop] = [join(porthole.project, "file"), join(porthole.project, "Procfile")];
  writeFileSync(file, "");
  symlinkSync(loop, loop);
  const refusal = async (tool: string, input: object) =>
    (await porthole.tryCall(tool, input)).body.error.message;

  expect(await refusal("arch_add_ide", { path: `${file}/ide` })).toBe(
    `Cannot read ${file}/ide: the path has a file where a folder should be.`,
  );
  expect(await refusal("stack_up", { file: loop })).toBe(
    `${loop}: the path has a link that leads in a circle.`,
  );
  expect(await refusal("stack_discover", { directory: file })).toBe(
    `${file} cannot be searched for stacks: the path has a file where a folder should be.`,
  );
  expect(await refusal("launch_process", { command: "true", working_directory: file })).toBe(
    `The working directory ${file} is not a directory. Choose another.`,
  );
});

test("programs, agents and the Tools view are still told which tool helps", async () => {
  const input = { stack_id: "absent" };
  const agent = await addAgent(porthole, "helper");
  const messages = [
    (await porthole.tryCall("stack_down", input)).body.error.message,
    await shownFor({ name: "stack_down", effect: "write" }, input, bearer(agent.token)),
    await shownFor({ name: "stack_down", effect: "write" }, input, bearer(porthole.token)),
    await shownFor({ name: "anyTool", effect: "write" }, { name: "stack_down", input }),
  ];
  expect(messages).toEqual(Array(4).fill('There is no stack with the id "absent". See stack_list.'));
});

test.each([
  ["/api/processes/absent/output", {}, 404, "There is no process"],
  ["/api/tools", { authorization: "" }, 401, "This needs a sign-in"],
  ["/api/<script>", {}, 404, "There is no route"],
  ["/api/tools?host=ada", {}, 404, "is not a hub"],
  ["/processes", { origin: "http://elsewhere.localhost" }, 403, "other origins"],
])(
  "a browser that is refused %s gets a page, and a program gets JSON",
  async (path, headers, status, words) => {
    const page = await porthole.fetch(path, { headers: { ...headers, ...NAVIGATION } });
    expect([page.status, page.headers.get("content-type")]).toEqual([status, "text/html; charset=utf-8"]);
    const html = await page.text();
    expect(html).toContain(words);
    expect(html).not.toMatch(/<script|list_processes|Bearer/);
    expect(await (await porthole.fetch(path, { headers })).json()).toHaveProperty("error.code");
  },
);

test("a program that accepts HTML by default, as Java's do, gets JSON from the API", async () => {
  const headers = { accept: "text/html, image/gif, image/jpeg, */*; q=0.2" };
  expect(await (await porthole.fetch("/api/absent", { headers })).json()).toHaveProperty("error.code");
});
