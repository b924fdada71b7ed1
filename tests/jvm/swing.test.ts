import { describe, expect, test, vi } from "vitest";
import { errorWith, onPage } from "../inspector/support";
import { startJava, startXvfb } from "../support/java";
import { firstPixel } from "../support/png";
import { sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";
import { FRAME, middleOf, openShowroom, RUN, sharedShowroom } from "./showroom";

const porthole = sharedPorthole();

async function decide(option_id: string) {
  const waiting = async () => (await porthole.call("approval_list")).approvals[0];
  const { approval_id } = await vi.waitUntil(waiting, 15_000);
  await porthole.call("approval_decide", { approval_id, option_id });
}

describe("reading", () => {
  const app = sharedShowroom(porthole);
  const textsOf = async (xpath: string, input = {}) => (await app.find(xpath, input)).map(({ text }) => text);

  test("the JVM is a page, which refuses what only a web page has", async () => {
    expect((await porthole.call("ui_list_pages")).pages).toMatchObject([
      { page_id: app.page_id, ide_id: app.page_id, title: "Showroom", capabilities: [] },
    ]);
    for (const [tool, input] of [
      ["ui_navigate", { action: "reload" }],
      ["ui_get_console", {}],
      ["ui_resize", { width: 300, height: 300, color_scheme: "dark" }],
    ] as const)
      expect(await app.errorOf(tool, input)).toEqual(errorWith("invalid_input", /is not a web page/));
  });

  test("a script's onUi is refused there, and is pointed to Kotlin", async () => {
    await porthole.call("exec_save_settings", { enabled: true });
    const running = app.call("exec_execute_script", { code: "onUi(() => document.title)" });
    await decide("allow_once");
    expect((await running).error).toMatch(/runs no JavaScript. See exec_execute_kotlin_in_ide/);
  });

  test("the tree has classes, plain texts and bounds on the screen, whatever the getters do", async () => {
    const { nodes, root_ids, truncated } = await app.call("ui_get_tree");
    expect([root_ids, truncated]).toEqual([[nodes[0].id], false]);
    expect(nodes[0]).toMatchObject({ class: "javax.swing.JFrame", text: "Showroom", bounds: FRAME });
    expect(nodes.flatMap(({ children }) => children)).toEqual(nodes.slice(1).map(({ id }) => id));
    expect(nodes.find(({ text }) => text === "Run")).toMatchObject({
      class: "Showroom$1",
      class_hierarchy: ["ActionButton", "JButton", "AbstractButton", "JComponent", "Container", "Component"],
      accessible_role: "push button",
      tool_tip_text: "Run it & see",
    });
    expect(nodes).toContainEqual(expect.objectContaining({ text: "Two lines <A>" }));
    expect(nodes).toContainEqual(expect.objectContaining({ class: "java.awt.Label", text: "AWT" }));
    expect(nodes.find(({ name }) => name === "grumpy").accessible_role).toBeUndefined();
    expect(nodes.flatMap(({ plugin_id }) => plugin_id ?? [])).toEqual(["com.example.badges"]);
  });

  test("the tree takes a root, a depth and a count", async () => {
    const tree = (input: object) => app.call("ui_get_tree", input);
    expect(await tree({ root_selector: "frame", max_depth: 1 })).toMatchObject({
      nodes: [{}, {}],
      truncated: true,
    });
    expect(await tree({ max_nodes: 3 })).toMatchObject({ nodes: [{}, {}, {}], truncated: true });
    expect((await tree({ root_selector: "dialog" })).warnings).toEqual([expect.stringContaining("Nothing")]);
    const run = await app.one(RUN);
    expect((await tree({ root_selector: run.id, include_properties: true })).nodes).toMatchObject([
      {
        bounds: run.bounds,
        properties: expect.arrayContaining([{ name: "client.place", value: "MainToolbar" }]),
      },
    ]);
    expect(await app.errorOf("ui_get_tree", { root_selector: "tool_window:Project" })).toEqual(
      errorWith("not_found", /Only an IntelliJ/),
    );
    expect(await app.errorOf("ui_get_tree", { root_selector: "#css" })).toEqual(
      errorWith("invalid_input", /In a JVM/),
    );
  });

  test("XPath knows classes, superclasses and div, and says what is wrong", async () => {
    for (const xpath of [
      RUN,
      "//ActionButton",
      "AbstractButton[contains(@toolTipText, 'it &')]",
      "//*[@fqClass='Showroom$1']",
    ])
      expect(await textsOf(xpath)).toEqual(["Run"]);
    expect(await textsOf("//JButton[@enabled='false']/preceding-sibling::div[1]")).toEqual(["Fail"]);
    expect(await textsOf("//div[@text='Unseen']", { include_invisible: true })).toEqual(["Unseen"]);
    expect((await app.call("ui_find_by_xpath", { xpath: "//div[@text='Unseen']" })).warnings).toEqual([
      expect.stringContaining("Only invisible"),
    ]);
    for (const [xpath, why] of [
      ["//div[@txt='Run']", /no @txt/],
      ["//div[", /ends too soon/],
      ["count(//div)", /gives a number/],
    ] as const)
      expect(await app.errorOf("ui_find_by_xpath", { xpath })).toEqual(errorWith("invalid_input", why));
  });

  test("a plain [N] counts all the matches, as in IDE Introspector, and != is the opposite of =", async () => {
    expect(await textsOf("//JLabel[@text][1]")).toEqual(["Doomed"]);
    expect(await textsOf("//JLabel[1][@text='Page One']")).toEqual([]);
    expect(await textsOf("//child::JLabel[@text][1]")).toEqual(["Doomed", "Page One"]);
    expect(await textsOf("//JButton[@text and @class!='ActionButton'][1]")).toEqual(["Ask"]);
    expect(await textsOf("//JButton[@class!='AbstractButton']")).toEqual([]);
  });

  test("a search by name has modes and fields", async () => {
    const total = async (input: object) => (await app.call("ui_find_by_name", input)).total;
    expect(await total({ query: "it & SEE" })).toBe(1);
    expect(await total({ query: "run", case_sensitive: true })).toBe(0);
    expect(await total({ query: "JTable", match_mode: "exact", search_in: ["className"] })).toBe(1);
  });

  test("the server answers others while a search runs away, and the next search works", async () => {
    for (const [tool, input] of [
      ["ui_find_by_name", { query: "(a+)+$", match_mode: "regex" }],
      ["ui_find_by_xpath", { xpath: "//*[//*[//*[//*[//*[//*]]]]]" }],
    ] as const) {
      let error: unknown;
      void app.errorOf(tool, input).then((ended) => (error = ended));
      let longestWait = 0;
      while (!error) {
        const start = performance.now();
        await porthole.call("list_processes");
        longestWait = Math.max(longestWait, performance.now() - start);
      }
      expect(error).toEqual(errorWith("invalid_input", /took over 1000 ms/));
      expect(longestWait).toBeLessThan(1000);
    }
    expect((await app.call("ui_find_by_name", { query: "^Run$", match_mode: "regex" })).total).toBe(1);
    await app.one(RUN);
  });

  test("a point is looked up in both spaces, through the glass pane", async () => {
    const run = await app.one(RUN);
    const { x, y } = middleOf(run);
    const { matches } = await app.call("ui_find_by_coordinates", { x, y });
    expect([matches[0].id, matches.at(-1).text]).toEqual([run.id, "Showroom"]);
    const { lineage } = await app.call("ui_get_properties", { component_id: run.id, include_lineage: true });
    expect(lineage.map(({ id }) => id)).toEqual(matches.map(({ id }) => id));
    const inFrame = { x: x - FRAME.x, y: y - FRAME.y, coordinate_space: "frame", return_ancestors: false };
    expect((await app.call("ui_find_by_coordinates", inFrame)).matches).toMatchObject([{ id: run.id }]);
    expect((await app.call("ui_find_by_coordinates", { x: 5, y: 5 })).total).toBe(0);
  });

  test("every component has properties and an XPath that finds it, and none tells a password", async () => {
    const tree = await app.call("ui_get_tree", { include_invisible: true, include_properties: true });
    const told = [tree];
    for (const { id, visible } of tree.nodes) {
      const properties = await app.call("ui_get_properties", { component_id: id });
      expect(await app.find(properties.selectors.xpath, { include_invisible: !visible })).toMatchObject([
        { id },
      ]);
      told.push(properties, await app.call("ui_list_items", { component_id: id, limit: 5 }));
    }
    expect(JSON.stringify(told)).not.toContain("hunter");
    expect(await textsOf("//JPasswordField")).toEqual(["[hidden]"]);
    expect(await app.find("//*[@*[contains(., 'hunter')] or contains(., 'hunter')]")).toEqual([]);
    expect((await app.call("ui_find_by_name", { query: "hunter" })).total).toBe(0);

    const namesOf = async (input = {}) =>
      (await app.on(RUN, "ui_get_properties", input)).properties.map(({ name }) => name);
    expect(await namesOf()).toEqual(expect.arrayContaining(["font", "accessible.states", "client.place"]));
    const plain = await namesOf({ include_client_properties: false, include_accessible_context: false });
    expect(plain.filter((name) => name.includes("."))).toEqual([]);
  });

  test("a picture is of what was asked for", async () => {
    const badge = await app.one("//div[@name='badge']");
    const picture = await app.call("screenshot_capture", { component_id: badge.id, scale: 2 });
    expect([picture.width, picture.height, firstPixel(picture)]).toEqual([120, 60, "ff0000"]);
    for (const [target, width] of [
      ["active_frame", 900],
      ["all_frames", 900],
      ["screen", 1280],
    ])
      expect(await app.call("screenshot_capture", { target })).toMatchObject({ width, warnings: [] });

    const { x, y } = badge.bounds;
    const crop = async (input: object) =>
      firstPixel(await app.call("screenshot_crop", { width: 9, height: 9, ...input }));
    expect(await crop({ x, y, coordinate_space: "screen" })).toBe("ff0000");
    expect(await crop({ x: x - FRAME.x, y: y - FRAME.y })).toBe("ff0000");
    expect(await crop({ x: x - FRAME.x - 1, y: y - FRAME.y })).not.toBe("ff0000");
    expect(await app.errorOf("screenshot_crop", { x: 900, y: 0, width: 9, height: 9 })).toEqual(
      errorWith("invalid_input", /outside the active frame/),
    );
    expect(
      (await app.errorOf("screenshot_capture", { component_id: (await app.one("//JList")).id })).code,
    ).toBe("too_large");
  });

  test("doctor --ide tries reading, painting and input", async () => {
    const { stdout, code } = await porthole.cli(["doctor", "--ide", String(app.program.pid)]);
    expect([code, stdout.match(/^ok +Swing/gm)?.length]).toEqual([0, 4]);
  });

  test("an agent that did not start it must ask first", async () => {
    const agent = await addAgent(porthole, "bot");
    const reading = agent.statusOf("ui_get_tree", { page_id: app.page_id });
    await decide("reject_once");
    expect(await reading).toBe(403);
  });
});

test("a search waits for a window that opens only after the attach", async () => {
  await using screen = await startXvfb();
  await using program = await startJava("Showroom", { ...screen, args: ["later"] });
  const app = onPage(porthole, (await porthole.call("ide_attach", { pid: program.pid })).ide_id);
  const waiting = app.one(RUN);
  expect(await app.call("ui_find_by_name", { query: "Run" })).toMatchObject({
    total: 0,
    warnings: ["The program has no window."],
  });
  await program.tell("show");
  expect((await waiting).text).toBe("Run");
  await app.call("ui_detach");
});

test("a frozen UI thread is an error that points to the health, and the click never lands", async () => {
  await using app = await openShowroom(porthole);
  const component_id = (await app.one(RUN)).id;
  await app.program.tell("freeze", "frozen");
  const errors = await Promise.all([
    app.errorOf("ui_get_tree"),
    app.errorOf("ui_click", { component_id }),
    app.errorOf("screenshot_watch"),
  ]);
  expect(errors).toEqual(Array.from({ length: 3 }, () => errorWith("unavailable", /ide_get_health/)));
  expect((await porthole.call("ui_list_pages")).pages).toHaveLength(1);
  await app.program.tell("thaw", "thawed");
  await app.one(RUN);
  expect(app.program.printed).not.toContain("ran");

  await app.program.tell("freeze", "frozen");
  const waiting = app.errorOf("ui_get_tree");
  await app.program.end();
  expect((await waiting).message).toMatch(/has ended|no page/);
});

test("a watcher is told when the last window closes, the page leaves the list, and ui_detach detaches", async () => {
  await using app = await openShowroom(porthole);
  const watchToTheEnd = async (after?: string) => {
    const { body } = await porthole.tryCall("screenshot_watch", { page_id: app.page_id, after });
    return body.error ?? watchToTheEnd(body.version);
  };
  const watching = watchToTheEnd();
  await app.program.tell("close", "closed");
  expect(await watching).toEqual(errorWith("conflict", /no window/));
  expect((await porthole.call("ui_list_pages")).pages).toEqual([]);
  await app.call("ui_detach");
  expect([
    await porthole.tryCall("ide_get_health", { ide_id: app.page_id }),
    app.program.isAlive,
  ]).toMatchObject([{ status: 404 }, true]);
});

test("windows that close in mid-call cost at most a stale id", async () => {
  await using app = await openShowroom(porthole);
  await app.program.tell("flicker");
  for (let round = 0; round < 15; round += 1) {
    const { id: component_id } = await app.one("(//JDialog//JLabel)[1]");
    for (const tool of ["ui_get_properties", "ui_click", "screenshot_capture"]) {
      const error = await app.errorOf(tool, { component_id });
      expect(error?.message ?? "done").toMatch(/^done$|is stale|not visible/);
    }
    expect(await app.call("screenshot_capture", { target: "all_frames" })).toMatchObject({ warnings: [] });
  }
});
