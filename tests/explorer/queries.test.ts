import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { findCycles } from "../../server/plugins/explorer/cycles";
import { intellijPlugin } from "../support/ides";
import { connectOverHttp } from "../support/mcp";
import { sharedPorthole } from "../support/system";
import { addFiles, pluck } from "./support";

const porthole = sharedPorthole();

const CORE = intellijPlugin(
  "com.intellij",
  `<extensionPoints>
    <extensionPoint name="window" beanClass="WindowBean" dynamic="true"><with attribute="maker" implements="Factory"/></extensionPoint>
    <extensionPoint qualifiedName="other.check" interface="Check" area="IDEA_PROJECT"/>
    <extensionPoint name="projectService" beanClass="ServiceBean" area="IDEA_MODULE"/>
  </extensionPoints>`,
);
const GIT = intellijPlugin(
  "git",
  `<name>Version Control</name><version>1</version><depends>com.intellij</depends>
  <extensions defaultExtensionNs="com.intellij">
    <window id="Log" maker="LogFactory"/>
    <any point="other.check"><className>GitCheck</className></any>
    <projectService serviceInterface="Vcs" serviceImplementation="GitVcs" preload="notHeadless"/>
  </extensions>
  <extensions xmlns="other"><check forClass="Unrelated" implementation="SecondCheck"/></extensions>
  <projectListeners><listener topic="Saved" class="OnSave" activeInTestMode="false"/></projectListeners>
  <actions><group id="Git.Menu"><action id="Git.Push"/><reference ref="Other"/></group></actions>`,
);

let ide;
beforeAll(async () => void (ide = await addFiles(porthole, { ...CORE, ...GIT })));

test("filters and pages points, and counts before the limit", async () => {
  const names = async (input) =>
    pluck((await ide.call("arch_list_extension_points", input)).extension_points, "name");
  expect(await names({})).toEqual(["com.intellij.window"]);
  expect(await names({ area: "both" })).toEqual(["com.intellij.window", "other.check"]);
  expect(await names({ area: "all", name_contains: "SERVICE" })).toEqual(["com.intellij.projectService"]);
  expect(await names({ area: "all", only_dynamic: true })).toEqual(["com.intellij.window"]);
  expect(await names({ area: "all", declared_by_plugin: "git" })).toEqual([]);
  const second = await ide.call("arch_list_extensions_for_ep", {
    extension_point_name: "other.check",
    limit: 1,
    offset: 1,
  });
  expect(second).toMatchObject({
    total: 2,
    is_declared: true,
    extensions: [{ implementation_class: "SecondCheck" }],
  });
  expect((await ide.call("arch_list_plugins", { name_or_id_contains: "control" })).plugins).toMatchObject([
    { id: "git" },
  ]);
});

test.for([
  ["other.check", "auto", ["GitCheck", "SecondCheck"]],
  ["Check", "auto", ["GitCheck", "SecondCheck"]],
  ["GitCheck", "auto", ["GitCheck"]],
  ["Factory", "interface", ["LogFactory"]],
  ["WindowBean", "auto", ["LogFactory"]],
  ["Vcs", "auto", ["GitVcs"]],
  ["Unrelated", "auto", []],
  ["Check", "extension_point", []],
])("finds the extenders of %s as %s", async ([target, target_kind, classes]) => {
  const { extensions } = await ide.call("arch_find_extenders_of", { target, target_kind });
  expect(pluck(extensions, "effective_class")).toEqual(classes);
});

test("lists services, listeners, actions and dependents", async () => {
  const service = {
    interface_class: "Vcs",
    implementation_class: "GitVcs",
    area: "project",
    preload: "NOT_HEADLESS",
  };
  expect((await ide.call("services_list", { interface_contains: "vcs" })).services).toMatchObject([service]);
  expect((await ide.call("services_list", { area: "application" })).total).toBe(0);
  expect((await ide.call("services_find", { target: "GitVcs" })).services).toMatchObject([service]);
  expect((await ide.call("services_find", { target: "GitVcs", target_kind: "interface" })).total).toBe(0);
  const listener = {
    listener_class: "OnSave",
    active_in_test_mode: false,
    provided_by_plugin_name: "Version Control",
  };
  expect(
    (await ide.call("events_find_listeners_of_topic", { topic_class: "Saved" })).listeners,
  ).toMatchObject([listener]);
  expect((await ide.call("events_list_listeners", { listener_contains: "load" })).total).toBe(0);
  expect((await ide.details("git")).actions).toEqual(["Git.Menu", "Git.Push"]);
  expect((await ide.details("com.intellij")).plugin.dependents).toEqual([
    { plugin_id: "git", optional: false },
  ]);
  await expect(ide.details("absent")).rejects.toThrow(/404.*arch_list_plugins/);
});

test("the outline leads to each extension", async () => {
  const { plugins, point_names } = await ide.call("arch_get_outline");
  const [point, ...labels] = plugins[1].extensions[0];
  expect([point_names[point], ...labels]).toEqual(["com.intellij.window", "LogFactory", "Log"]);
  const extension = await ide.call("arch_get_extension", { plugin_id: "git", index: 0 });
  expect(extension).toMatchObject({
    implementation_class: "WindowBean",
    additional_attributes: { id: "Log" },
  });
});

test("a diff names what was added, removed and changed", async () => {
  const edited = (files, from: string, to: string) =>
    Object.fromEntries(Object.entries<string>(files).map(([name, text]) => [name, text.replace(from, to)]));
  const other = await addFiles(porthole, {
    ...edited(edited(CORE, "other.check", "other.verify"), 'dynamic="true"', ""),
    ...edited(GIT, "<version>1", "<version>2"),
    ...intellijPlugin("new"),
  });
  expect(await ide.call("arch_diff", { other_ide_id: other.ide_id })).toMatchObject({
    plugins: {
      added: [{ id: "new" }],
      removed: [],
      changed: [
        { id: "com.intellij", changes: [{ field: "extension_points" }] },
        { id: "git", changes: [{ field: "version", from: "1", to: "2" }] },
      ],
    },
    extension_points: {
      added: [{ name: "other.verify" }],
      removed: [{ name: "other.check" }],
      changed: [
        { name: "com.intellij.window", changes: [{ field: "is_dynamic", from: "true", to: "false" }] },
      ],
    },
  });
  const same = await ide.call("arch_diff", { other_ide_id: ide.ide_id });
  expect(same.plugins.totals).toEqual({ added: 0, removed: 0, changed: 0 });
});

test("a check finds each kind of problem, and what a plugin's loss would break", async () => {
  const point = `<extensionPoints><extensionPoint qualifiedName="twice" interface="I"/></extensionPoints>`;
  const tangle = await addFiles(porthole, {
    ...CORE,
    ...GIT,
    ...intellijPlugin("a", `<depends>b</depends><depends>git</depends>${point}`),
    ...intellijPlugin("b", `<depends>a</depends><incompatible-with>git</incompatible-with>${point}`),
    ...intellijPlugin(
      "c",
      `<depends>gone</depends><depends optional="true">b</depends><depends optional="true">x</depends>`,
    ),
    ...intellijPlugin("d", `<extensions><twice/><never/></extensions>`),
  });
  const summary = (problems) => problems.map(({ kind, plugin_id }) => `${plugin_id} ${kind}`);
  expect(summary((await tangle.call("arch_check")).problems)).toEqual([
    "c missing_dependency",
    "a dependency_cycle",
    "b dependency_cycle",
    "b incompatible_plugin",
    "b duplicate_extension_point",
    "d undeclared_extension_point",
  ]);
  const { problems, degraded } = await tangle.call("arch_check", { without_plugin_id: "git" });
  expect(summary(problems)).toEqual(["a would_break", "b would_break", "d would_lose_extension_point"]);
  expect(summary(degraded)).toEqual(["c would_lose_optional_dependency"]);
});

test("two nodes share a cycle exactly when each reaches the other", () => {
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 });
  const property = fc.property(graphs, (edges) => {
    const nodes = [...edges.keys()];
    const reaches = (from: number, to: number) => {
      const seen = new Set([from]);
      for (const node of seen) for (const next of edges[node]) seen.add(next);
      return seen.has(to);
    };
    const cycles = findCycles(nodes, (node) => edges[node]);
    for (const node of nodes) {
      const group = cycles.find((cycle) => cycle.includes(node)) ?? [node];
      expect(new Set(group)).toEqual(
        new Set(nodes.filter((other) => reaches(node, other) && reaches(other, node))),
      );
    }
  });
  fc.assert(property, { seed: 1 });
});

test("over MCP, results fit their schemas and the tools stay small", async () => {
  await using client = await connectOverHttp(porthole, { query: "?toolsets=arch" });
  const inputs = {
    arch_list_plugins: {},
    arch_get_plugin_details: { plugin_id: "git" },
    arch_list_extension_points: {},
    arch_find_extenders_of: { target: "Check" },
    arch_diff: { other_ide_id: "porthole" },
    arch_check: {},
    services_list: {},
    events_list_listeners: {},
  };
  for (const [tool, input] of Object.entries(inputs)) {
    const { ide_id } = ide;
    expect(await client.call(tool, { ide_id, ...input })).toEqual({
      ide_id,
      ...(await ide.call(tool, input)),
    });
  }
  const { tools } = await client.listTools();
  expect(pluck(tools, "name")).not.toContain("arch_get_outline");
  const listed = JSON.stringify(
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  // About 3,000 tokens, at 3.5 characters each.
  expect(listed.length).toBeLessThan(10_500);
});
