import { expect, test } from "vitest";
import { connectOverHttp } from "../support/mcp";
import { sharedPorthole } from "../support/system";
import { mountsOf, onHttp, onStdio, TRANSPORTS } from "./support";

const porthole = sharedPorthole();
const mounts = mountsOf(porthole);
const named = (...names: string[]) => names.map((name) => ({ name }));
const [STRING, NUMBER] = [{ type: "string" }, { type: "number" }];
const needing = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const ANYTHING = { type: "object", properties: {} };

const SCHEMAS = {
  plain: [needing({ id: STRING }), needing({ id: STRING })],
  empty: [{}, ANYTHING],
  absent: [undefined, ANYTHING],
  nothing: [null, ANYTHING],
  nulls: [{ type: "object", properties: null, required: null, description: null }, ANYTHING],
  either: [
    { anyOf: [needing({ id: STRING, a: STRING }), needing({ id: NUMBER })] },
    { type: "object", properties: { id: { anyOf: [STRING, NUMBER] }, a: STRING }, required: ["id"] },
  ],
  both: [{ allOf: [needing({ a: STRING }), needing({ b: NUMBER })] }, needing({ a: STRING, b: NUMBER })],
  referred: [
    { $ref: "#/$defs/in", $defs: { in: needing({ a: STRING }) } },
    { ...needing({ a: STRING }), $defs: { in: needing({ a: STRING }) } },
  ],
  shared: [
    { anyOf: [needing({ a: STRING }), needing({ b: { $ref: "#/anyOf/0/properties/a" } })] },
    {
      type: "object",
      properties: { a: STRING, b: { $ref: "#/$defs/anyOf_0/properties/a" } },
      $defs: { anyOf_0: needing({ a: STRING }) },
    },
  ],
  loose: [
    { type: ["object", "null"], properties: { any: true, list: { type: "array", required: true } } },
    { type: "object", properties: { any: {}, list: { type: "array", items: {} } } },
  ],
};

test.each(TRANSPORTS)(
  "odd tools are listed and called by the official client, over %s",
  async (_name, serve) => {
    const odd = Object.entries(SCHEMAS).map(([name, [inputSchema]]) => ({ name, inputSchema }));
    const outputs = [{}, "text", null, needing({ a: { $ref: "#/gone" } }), needing({ a: { type: "str" } })];
    const others = outputs.map((outputSchema, index) => ({ name: `out${index}`, outputSchema }));
    const nulls = { name: "bare", title: null, description: null, annotations: null, icons: 3, _meta: null };
    const mounted = await mounts.add("odd", await serve({ tools: [...odd, ...others, nulls, {}, null] }));
    expect(mounted.problem).toBe("A tool without a name is not served.");
    expect(mounted.tools).toHaveLength(odd.length + others.length + 1);

    for (const newest of [false, true]) {
      await using client = await connectOverHttp(porthole, { newest });
      const { tools } = await client.listTools();
      for (const [name, [, published]] of Object.entries(SCHEMAS))
        expect(tools.find((tool) => tool.name === `odd__${name}`).inputSchema).toEqual(published);
      for (const name of mounted.tools) expect((await client.callTool({ name })).isError).toBeUndefined();
    }
  },
);

const page = (name: string, nextCursor?: unknown) => ({ tools: named(name), nextCursor });

test.each([
  ["a null", { first: page("a", "2"), 2: page("b", null) }, "ab"],
  ["an empty one that leads on", { first: page("a", ""), "": page("b") }, "ab"],
  ["an empty one that starts again", { first: page("a", ""), "": page("a", "") }, "a"],
  ["an empty one that is refused", { first: page("a", "") }, "a"],
  ["a circle", { first: page("a", "2"), 2: page("b", "3"), 3: page("c", "2") }, "abc"],
  ["an empty page", { first: { tools: [], nextCursor: "2" }, 2: page("a") }, "a"],
])("a list's cursor may be %s", async (_kind, pages, names) => {
  expect((await mounts.add("m", onStdio({ pages }))).tools).toEqual(
    names.split("").map((name) => `m__${name}`),
  );
});

test("a list of many pages is read up to the limit of tools", async () => {
  const pages = Array.from({ length: 600 }, (_, index) => [
    index || "first",
    page(`t${index}`, `${index + 1}`),
  ]);
  const { url } = await onHttp({ pages: Object.fromEntries(pages) });
  const { tools, problem } = await mounts.add("m", { url });
  expect([tools.length, problem]).toEqual([500, "Only the first 500 tools are served."]);
});

test("tools whose names collide are all served, under the same names in any order", async () => {
  const remoteNames = ["get.item", "get_item", "get/item", "only.one"];
  const served = [];
  for (const order of [remoteNames, remoteNames.toReversed()]) {
    const { tools } = await mounts.add("m", onStdio({ tools: named(...order) }));
    const reached = tools.map(async (tool) => [(await mounts.report(tool)).name, tool]);
    served.push(Object.fromEntries(await Promise.all(reached)));
  }
  expect(served[0]).toEqual({
    get_item: "m__get_item",
    "only.one": "m__only_one",
    "get.item": expect.stringMatching(/^m__get_item_[\da-f]{6}$/),
    "get/item": expect.stringMatching(/^m__get_item_[\da-f]{6}$/),
  });
  expect(served[1]).toEqual(served[0]);
});

test("so are those of two mounts, whichever connects first", async () => {
  const tools = { a: "b__c", a__b: "c" };
  const served = [];
  for (const order of [
    ["a", "a__b"],
    ["a__b", "a"],
  ]) {
    for (const name of order) await mounts.add(name, onStdio({ tools: named(tools[name]) }));
    const names = [(await mounts.find("a")).tools[0], (await mounts.find("a__b")).tools[0]];
    expect([(await mounts.report(names[0])).name, (await mounts.report(names[1])).name]).toEqual([
      "b__c",
      "c",
    ]);
    served.push(names);
    for (const name of order) await porthole.call("mount_remove", { name });
  }
  expect(served[1]).toEqual(served[0]);
  expect(served[0]).toContain("a__b__c");
});
