/** IntelliJ's real plugin manager and extension points, with stand-ins for projects, actions and services. */
import { vi } from "vitest";
import { button, expect, test } from "../support/browser";
import { serveEverything } from "../support/everything";
import type { Porthole } from "../support/porthole";
import { freePort } from "../support/system";
import { attachStandIn } from "./stand-in";

const rowOf = async (porthole: Porthole, id: string) =>
  (await porthole.call("arch_list_ides")).ides.find(({ ide_id }) => ide_id === id);

test("an IDE that starts after the attach shows its plugins, and looking creates nothing", async ({
  porthole,
}) => {
  await using ide = await attachStandIn(porthole, { started: false });
  const { ask, ide_id, pid } = ide;
  await expect
    .poll(() => rowOf(porthole, ide_id))
    .toMatchObject({
      kind: "intellij",
      counts: "loaded",
      pid,
      warnings: ["The IDE is still starting. Its plugins will show once it has."],
    });
  await ide.obey("start");
  await ide.obey("open /work/shop");
  const quietFrom = ide.printed.length;

  const states = async () =>
    (await ask("arch_list_plugins", { include_disabled: true })).plugins.map(
      ({ id, state }) => `${id} ${state}`,
    );
  await expect
    .poll(states)
    .toEqual([
      "acme.base active",
      "acme.needy failed",
      "acme.off disabled",
      "acme.tools active",
      "com.intellij active",
    ]);
  const details = await ask("arch_get_plugin_details", { plugin_id: "acme.tools", include_actions: true });
  expect(details).toMatchObject({
    plugin: { description: "Tools of every kind.", content_modules: ["acme.tools.extra"], topics_count: 2 },
    services: [{ interface_class: "acme.Store", preload: "NOT_HEADLESS" }, { area: "project" }],
    listeners: [{ topic_class: "acme.Saving", listener_class: "acme.Saver", active_in_test_mode: false }],
    topics: [
      {
        id: "acme.Acme$Events.SAVED",
        listener_class_name: "java.util.function.Consumer",
        on_companion: false,
      },
      { field_name: "BUILT", on_companion: true },
    ],
    actions: ["Acme.Run", "Nameless", "acme.Group"],
  });
  expect((await ask("arch_find_extenders_of", { target: "acme.FormatterFactory" })).extensions).toMatchObject(
    [
      { effective_class: "acme.GoFactory", descriptor: "META-INF/plugin.xml", line: 23 },
      { effective_class: "acme.ZigFactory" },
    ],
  );
  expect((await ask("services_find", { target: "acme.Store" })).total).toBe(1);
  expect((await ask("events_find_listeners_of_topic", { topic_class: "acme.Saving" })).total).toBe(1);
  expect((await ask("arch_get_descriptor", { plugin_id: "acme.tools" })).text).toContain("Acme Tools");
  expect((await ask("arch_check")).problems).toMatchObject([
    { kind: "failed_plugin", plugin_id: "acme.needy", message: expect.stringContaining("'acme.absent'") },
    { kind: "missing_dependency", plugin_id: "acme.needy" },
  ]);
  expect((await ask("arch_check", { without_plugin_id: "acme.base" })).degraded).toMatchObject([
    { plugin_id: "acme.tools", part: "META-INF/with-base.xml" },
  ]);
  await ask("services_list", { include_light_instantiated: true });
  await ask("arch_refresh_ide");

  // Each class prints its creation, as the last two lines show.
  expect(ide.printed.slice(quietFrom)).toBe("");
  await ide.obey("use com.intellij.task");
  expect(ide.printed.slice(quietFrom)).toContain("created acme.Acme$Eager");
});

test("the comparison with its install names just what did not load, before and after it is used", async ({
  porthole,
}) => {
  await using ide = await attachStandIn(porthole);
  const { ask, ide_id } = ide;
  await ask("arch_list_plugins");
  const { install_ide_id } = await rowOf(porthole, ide_id);
  expect(await rowOf(porthole, install_ide_id)).toMatchObject({ path: ide.home, counts: "declared" });
  const differences = async () => {
    const { plugins, extension_points } = await ask("arch_diff", {
      ide_id: install_ide_id,
      other_ide_id: ide_id,
    });
    expect(
      [plugins.added, plugins.removed, extension_points.removed, extension_points.changed].flat(),
    ).toEqual([]);
    return plugins.changed.flatMap(({ id, changes }) =>
      changes.flatMap(
        ({ field, members }) =>
          members?.map(({ change, name }) => `${id} ${change} ${name}`) ?? `${id} ${field}`,
      ),
    );
  };
  const unloaded = [
    "acme.needy has_failed",
    "acme.needy removed needy",
    "acme.off removed off",
    "acme.tools removed acme.OnWindows",
    "acme.tools removed with-absent",
  ];
  expect(await differences()).toEqual(unloaded);

  for (const line of ["open /work/shop", "open /work/blog", "light", "use acme.tools.formatter"])
    await ide.obey(line);
  expect(await differences()).toEqual(unloaded);
  await ide.obey("use com.intellij.task");
  expect((await differences()).toSorted()).toEqual(
    [...unloaded, "acme.tools removed acme.Acme$Declining"].toSorted(),
  );

  // The created beans have lost their XML, and the first one's declaration must not pass to the second.
  await ide.obey("drop-first acme.tools.formatter");
  const { extensions } = await ask("arch_find_extenders_of", { target: "acme.tools.formatter" });
  expect(extensions.map(({ additional_attributes }) => additional_attributes)).toEqual([
    { language: "Zig", factory: "acme.ZigFactory" },
  ]);

  await porthole.call("ide_detach", { ide_id });
  await expect.poll(() => rowOf(porthole, install_ide_id), { timeout: 15_000 }).toBeUndefined();
});

test("projects, and what code registers in them, come and go", async ({ porthole }) => {
  await using ide = await attachStandIn(porthole);
  const { ask } = ide;
  const tasks = async () =>
    (await ask("arch_find_extenders_of", { target: "com.intellij.projectTask" })).extensions.map((task) =>
      [task.provided_by_plugin_id, task.effective_class, task.projects ?? "none"].join(" "),
    );
  const declared = (projects: string) =>
    ["acme.Acme$Eager", "acme.extra.Task"].map((name) => `acme.tools ${name} ${projects}`);
  expect(await tasks()).toEqual(declared("none"));

  for (const line of ["open /work/shop", "open /work/blog", "register com.intellij.projectTask"])
    await ide.obey(line);
  expect(await tasks()).toEqual([...declared("shop,blog"), "acme.tools acme.Acme$InCode blog"]);
  expect((await ask("arch_list_extension_points", { area: "project" })).extension_points).toMatchObject([
    { name: "com.intellij.projectTask", projects: ["shop", "blog"], extensions_count: 3 },
  ]);
  await ide.obey("close");
  expect(await tasks()).toEqual(declared("none"));

  await ide.obey("light");
  expect((await ask("services_list")).total).toBe(2);
  expect(
    (await ask("services_list", { include_light_instantiated: true, offset: 2 })).services,
  ).toMatchObject([
    { implementation_class: "acme.Acme$Light", is_light: true, provided_by_plugin_id: "acme.tools" },
  ]);
  await ide.obey("action Made.Later");
  const { actions } = await ask("arch_get_plugin_details", { plugin_id: "no-plugin", include_actions: true });
  expect(actions).toEqual(["Made.Later"]);
});

test("a name that the IDE lacks costs one feature and a warning", async ({ porthole }) => {
  await using ide = await attachStandIn(porthole, { rename: "getPluginActions" });
  const details = await ide.ask("arch_get_plugin_details", {
    plugin_id: "acme.tools",
    include_actions: true,
  });
  expect(details).toMatchObject({
    actions: [],
    plugin: { services_count: 2, registered_extensions_count: 10 },
  });
  const { warnings, install_ide_id } = await rowOf(porthole, ide.ide_id);
  expect(warnings[0]).toMatch(/^Actions could not be read\. This IDE has no .*#getPluginActions/);
  const diff = await porthole.call("arch_diff", { ide_id: install_ide_id, other_ide_id: ide.ide_id });
  expect(JSON.stringify(diff)).not.toContain("Acme.Run");
});

test("the view offers the comparison, and to mount an MCP server that the IDE holds", async ({
  porthole,
  page,
}) => {
  await using ide = await attachStandIn(porthole);
  const port = await freePort();
  serveEverything("sse", port);
  await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/`), 30_000);
  await ide.obey(`claim-port ${port}`);
  await ide.ask("arch_list_plugins");
  expect((await rowOf(porthole, ide.ide_id)).mcp_server).toBeUndefined();

  await page.goto(`/explorer?ide=${ide.ide_id}`);
  const comparison = page.getByRole("link", { name: "What was declared and did not load?" });
  await expect(comparison).toBeVisible();
  await ide.obey(`serve-mcp ${port}`);
  await button(page, "Mount it").click();
  await expect(page.getByText("Mounted as stand-in-ide")).toBeVisible();
  expect((await porthole.call("stand-in-ide__get-sum", { a: 2, b: 3 })).content[0].text).toContain("5");

  await ide.obey(`guard-mcp ${port}`);
  await expect(page.getByText("The IDE keeps it in /config/token.txt.")).toBeVisible();
  await page.getByLabel("Token").fill("s3cret");
  await button(page, "Mount it").click();
  await expect(page.getByText("Mounted as stand-in-ide-2")).toBeVisible();
  const { mounts } = await porthole.call("mount_list");
  expect(mounts.map(({ header_names }) => header_names)).toEqual([[], ["IJ_MCP_AUTH_TOKEN"]]);

  await comparison.click();
  await expect(page.getByText("with-absent")).toBeVisible();
});
