import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { connectOverHttp } from "../support/mcp";
import { firstPixel } from "../support/png";
import { sharedPorthole } from "../support/system";
import { attach, errorWith, sharedSite } from "./support";

const PASSWORD = "hunter 2&more";
const porthole = sharedPorthole();
const site = sharedSite({
  "/inner": `<body style="margin:0"><button onclick="this.textContent='Pressed'"
    style="position:absolute;left:10px;top:20px;width:80px;height:30px;border:0;background:#00f">Framed</button>`,
  "/": (_request, response) =>
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" })
      .end(`<!doctype html><title>Shop</title><body style="margin:0">
      ${"<div><span>".repeat(15)}<button id="run" title="Run it (F5)"><span>Run</span></button>${"</span></div>".repeat(15)}
      <button aria-label="Close the panel">×</button> <button disabled>Locked</button>
      <p hidden>Out of sight</p> <p>It's a "quoted" <b>word</b></p>
      <a href="#a">Same</a> <a href="#b">Same</a>
      <section aria-label="Orders"><h2>Today</h2></section> <dialog open style="top:600px"><h2>Sure?</h2></dialog>
      <form aria-label="Booking"><input name="children"><input name="labels"><input name="matches"></form>
      <fancy-card><i>Slotted</i></fancy-card>
      <div id="red" style="position:absolute;left:900px;top:1500px;width:60px;height:40px;background:#f00"></div>
      <iframe src="http://localhost:${site.port}/inner" title="Elsewhere"
        style="position:absolute;left:400px;top:300px;border:5px solid"></iframe>
      <iframe src="/inner" loading="lazy" style="position:absolute;top:30000px"></iframe>
      <script>
        class Node {}
        const root = document.querySelector("fancy-card").attachShadow({ mode: "open" });
        root.innerHTML = "<button>Shadowed <slot></slot></button>";
        new MutationObserver(() => console.log("mutated"))
          .observe(document, { subtree: true, attributes: true });
      </script>`),
  "/strict": (_request, response) =>
    response
      .writeHead(200, {
        "content-type": "text/html",
        "content-security-policy": "default-src 'none'; require-trusted-types-for 'script'",
      })
      .end(`<button onclick="go()">Strict</button><script src="/no.js"></script>`),
  "/form": `<form action="/done"><label>Name <input name="user" value="old"></label>
    <label><input type="checkbox" aria-labelledby="both"> <span id="both">Keep
      <input type="password" role="textbox" name="secret" oninput="this.setAttribute('value', this.value)"></span></label>
    <button onclick="console.log('sent ' + secret.value)">Send</button></form>
    <button onclick="document.forms[0].secret.type = 'text'">Show</button>`,
  "/many": `${Array.from({ length: 6000 }, (_, n) => `<p>Line ${n}</p>`).join("")}`,
  "/more": `<p>Line first</p><iframe src="/many"></iframe><iframe srcdoc="<p>Line last</p>"></iframe>`,
  "/done": "<h1>Done</h1>",
  "/acts": `<button onclick="this.remove()">Vanish</button> <button onclick="history.pushState(0, '', '/pushed')">Push</button>
    <button onclick="this.textContent = confirm('Really?')">Ask</button>
    <button ondblclick="this.textContent = event.isTrusted">Twice</button>
    <button onclick="window.open('/popup')">Open</button>
    <button onclick="console.debug('fine'); console.warn('%ccareful %s', 'color: red', 'now', 42); fetch('/missing'); null.x">Noise</button>
    <p style="position:relative"><button>Under</button><span id="veil" style="position:absolute;inset:0"></span></p>
    <button style="margin-top:3000px" onclick="this.textContent = 'Reached'">Far</button>`,
  "/popup": `<button onclick="window.close()">Finish</button>`,
});

describe("reading a page", () => {
  let page: Awaited<ReturnType<typeof attach>>;
  beforeAll(async () => void (page = await attach(porthole, { url: site.url })));
  const texts = (components) => components.map(({ text }) => text);
  const named = async (query: string, input = {}) =>
    (await page.call("ui_find_by_name", { query, ...input })).matches;

  test("the tree folds wrappers, and goes through frames and shadow roots", async () => {
    const { nodes, root_ids, truncated, warnings } = await page.call("ui_get_tree");
    expect({ truncated, warnings, root_ids }).toEqual({
      truncated: false,
      warnings: [],
      root_ids: [nodes[0].id],
    });
    const byName = (name: string) => nodes.find(({ accessible_name }) => accessible_name === name);
    expect(byName("Run")).toMatchObject({
      id: expect.stringMatching(/^c_[\da-f]{8}$/),
      class: "button",
      class_hierarchy: ["HTMLButtonElement", "HTMLElement"],
      name: "run",
      accessible_role: "button",
      text: "Run",
      tool_tip_text: "Run it (F5)",
    });
    expect(nodes[0].children).toContain(byName("Run").id);
    expect(byName("Locked").enabled).toBe(false);
    expect(byName("Shadowed Slotted").class).toBe("button");
    expect(byName("Framed").bounds).toEqual({ x: 415, y: 325, width: 80, height: 30 });
    const [frameBody] = byName("Elsewhere").children;
    expect(nodes.find(({ id }) => id === frameBody).children).toEqual([byName("Framed").id]);
    expect(texts(nodes)).not.toContain("Out of sight");
  });

  test("the tree takes a root, a depth, a count, and what is hidden", async () => {
    const tree = (input) => page.call("ui_get_tree", input);
    const unfolded = await tree({ fold_wrappers: false });
    expect([unfolded.truncated, texts(unfolded.nodes).includes("Run")]).toEqual([true, false]);
    expect(await tree({ max_nodes: 3 })).toMatchObject({ nodes: { length: 3 }, truncated: true });
    expect(texts((await tree({ include_invisible: true })).nodes)).toContain("Out of sight");
    expect(texts((await tree({ root_selector: "dialog" })).nodes)).toEqual([undefined, "Sure?"]);
    expect(texts((await tree({ root_selector: "tool_window:orders" })).nodes)).toEqual([undefined, "Today"]);
    const { id } = await page.one("//button[@text='Framed']");
    const { nodes } = await tree({
      root_selector: id,
      include_properties: true,
      truncate_property_value_at: 4,
    });
    expect(nodes).toMatchObject([
      { id, bounds: { x: 415 }, properties: [{ value: "this…" }, { value: "posi…" }] },
    ]);
    expect(await page.errorOf("ui_get_tree", { root_selector: "<<" })).toEqual(
      errorWith("invalid_input", /CSS/),
    );
  });

  test("a search by name has modes, fields and pages", async () => {
    expect(texts(await named("the PANEL"))).toEqual(["×"]);
    expect(await named("the PANEL", { case_sensitive: true })).toEqual([]);
    expect(texts(await named("F5", { search_in: ["toolTipText"] }))).toEqual(["Run"]);
    expect(await named("Fram", { match_mode: "exact" })).toEqual([]);
    expect(texts(await named("^(locked|framed)$", { match_mode: "regex" }))).toEqual(["Locked", "Framed"]);
    expect(await named("sight")).toEqual([]);
    expect(await named("sight", { include_invisible: true })).toMatchObject([{ visible: false }]);
    const second = await page.call("ui_find_by_name", { query: "Same", limit: 1, offset: 1 });
    expect(second).toMatchObject({ total: 2, matches: [{ id: (await page.one("//a[@href='#b']")).id }] });
    const bad = await page.errorOf("ui_find_by_name", { query: "(", match_mode: "regex" });
    expect(bad).toEqual(errorWith("invalid_input", /regular expression/));
  });

  test.each([
    ["//button[@text='Run']", ["Run"]],
    ["//*[@accessibleName='Close the panel' and @accessibleRole='button']", ["×"]],
    ["//*[starts-with(@toolTipText, 'Run it')]", ["Run"]],
    ["//b/parent::p", [`It's a "quoted" word`]],
    ["//fancy-card/button | //fancy-card/*[1]", ["Slotted", "Shadowed Slotted"]],
    ["//h2/text()[. = 'Today']", ["Today"]],
    ["//p[@hidden]", []],
  ])("the XPath %s is the browser's, and leaves the page alone", async (xpath, expected) => {
    expect(texts(await page.find(xpath))).toEqual(expected);
    expect(await page.logged()).toEqual([]);
  });

  test("a bad XPath says what is wrong", async () => {
    const errorOf = (xpath: string) => page.errorOf("ui_find_by_xpath", { xpath });
    expect(await errorOf("//a[")).toEqual(errorWith("invalid_input", /not XPath/));
    expect(await errorOf("count(//a)")).toEqual(errorWith("invalid_input", /must select elements/));
  });

  test("a point gives the deepest component, then its ancestors, out through the frame", async () => {
    const { matches } = await page.call("ui_find_by_coordinates", { x: 420, y: 330 });
    expect(matches.map((match) => match.class)).toEqual(["button", "body", "html", "iframe", "body", "html"]);
    const outside = await page.call("ui_find_by_coordinates", { x: 5000, y: 1 });
    expect(outside).toMatchObject({ total: 0, warnings: [expect.stringContaining("outside")] });
  });

  test("every component has properties, and an XPath that finds it again", async () => {
    const { nodes } = await page.call("ui_get_tree");
    for (const { id, class: tag } of nodes.filter(
      (node) => !["body", "button"].includes(node.class) || node.text,
    )) {
      const { selectors, class_name } = await page.call("ui_get_properties", { component_id: id });
      const found = await page.find(selectors.xpath, { include_invisible: true });
      expect([selectors.xpath, class_name, found.map((match) => match.id)]).toEqual([
        selectors.xpath,
        tag,
        [id],
      ]);
    }
    const run = await page.call("ui_get_properties", { component_id: (await page.one("//*[@id='run']")).id });
    expect(run.selectors).toEqual({ css: "#run", xpath: "//button[@id='run']" });
    expect(Object.fromEntries(run.properties.map(({ name, value }) => [name, value]))).toMatchObject({
      text: "Run",
      "accessible.role": "button",
      "attribute.title": "Run it (F5)",
      "style.display": "inline-block",
    });
  });

  test("a screenshot is of what was asked for, also in a frame or out of view", async () => {
    const capture = async (xpath: string, input = {}) =>
      page.call("screenshot_capture", {
        target: "component",
        component_id: (await page.one(xpath)).id,
        ...input,
      });
    const framed = await capture("//button[@text='Framed']");
    expect([framed.width, framed.height, firstPixel(framed)]).toEqual([80, 30, "0000ff"]);
    const red = await capture("//*[@id='red']", { scale: 2 });
    expect([red.width, red.height, firstPixel(red)]).toEqual([120, 80, "ff0000"]);

    const { bounds } = await page.one("//*[@id='red']");
    const crop = await page.call("screenshot_crop", { ...bounds, width: 1000 });
    expect([crop.width, firstPixel(crop), crop.warnings.length]).toEqual([380, "ff0000", 1]);
    expect(await page.call("screenshot_capture", { target: "screen" })).toMatchObject({
      width: 1280,
      height: 800,
    });
    const outside = await page.errorOf("screenshot_crop", { x: 2000, y: 0, width: 5, height: 5 });
    expect(outside).toEqual(errorWith("invalid_input", /1280 × 800/));
    expect(await page.errorOf("screenshot_capture", { target: "full_page" })).toEqual(
      errorWith("too_large", /scale/),
    );
  });

  test("over MCP a screenshot is an image, with a URL and a file that hold the same bytes", async () => {
    await using client = await connectOverHttp(porthole, { query: "?toolsets=ui" });
    const result = await client.callTool({
      name: "screenshot_capture",
      arguments: { page_id: page.page_id },
    });
    expect(result.content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
    const { url, path, size_bytes } = result.structuredContent;
    const served = Buffer.from(await (await porthole.fetch(url.slice(porthole.url.length))).arrayBuffer());
    expect([served.toString("base64"), served.length]).toEqual([result.content[1].data, size_bytes]);
    expect(readFileSync(path).equals(served)).toBe(true);
  });

  test("a click reaches into a frame of another site", async () => {
    expect(await page.click("//button[@text='Framed']")).toMatchObject({ action: "click", success: true });
    expect(await page.one("//button[@text='Pressed']")).toMatchObject({ visible: true });
  });
});

test("a strict content security policy is no obstacle", async () => {
  await using page = await attach(porthole, { url: `localhost:${site.port}/strict` });
  expect(await page.one("//button[@text='Strict']")).toMatchObject({ accessible_name: "Strict" });
});

test("an id lasts as long as its element, and then says that it is stale", async () => {
  await using page = await attach(porthole, { url: `${site.url}/acts` });
  const [vanish, push] = await page.find("//button");
  const errorFor = (component_id: string) => page.errorOf("ui_get_properties", { component_id });
  await page.call("ui_click", { component_id: vanish.id });
  await page.call("ui_click", { component_id: push.id });
  expect((await page.find("//button"))[0].id).toBe(push.id);
  expect(await errorFor(vanish.id)).toEqual(errorWith("not_found", /stale: it has been removed/));

  await page.call("ui_navigate", { url: "/acts" });
  await page.find("//button");
  expect(await errorFor(push.id)).toEqual(errorWith("not_found", /stale: the page has navigated/));
  await using other = await attach(porthole, { url: `${site.url}/done` });
  const elsewhere = await other.errorOf("ui_click", { component_id: push.id });
  expect(elsewhere).toEqual(errorWith("not_found", /another page_id/));
});

test("a search pages to its last match, from frame to frame", async () => {
  await using page = await attach(porthole, { url: `${site.url}/more` });
  for (const [offset, lines] of [
    [0, ["first", "0", "1"]],
    [5501, ["5500", "5501", "5502"]],
    [6000, ["5999", "last"]],
    [7000, []],
  ] as const) {
    const wanted = { total: 6002, matches: lines.map((line) => ({ text: `Line ${line}` })) };
    expect(await page.call("ui_find_by_name", { query: "Line", offset, limit: 3 })).toMatchObject(wanted);
    expect(await page.call("ui_find_by_xpath", { xpath: "//p", offset, limit: 3 })).toMatchObject(wanted);
  }
});

test("a dialog that is held for a watcher refuses other calls at once, and is answered only once", async () => {
  await using page = await attach(porthole, { url: `${site.url}/acts` });
  const watch = () => page.call("screenshot_watch", { hold_dialogs: true });
  const { id } = await page.one("//button[@text='Ask']");
  await watch();
  expect(await page.call("ui_click", { component_id: id })).toMatchObject({ success: true });
  const { dialog } = await watch();
  expect(dialog).toMatchObject({ type: "confirm", message: "Really?" });
  for (const [tool, input] of [
    ["ui_get_tree", {}],
    ["ui_click", { component_id: id }],
  ] as const)
    expect(await page.errorOf(tool, input)).toEqual(errorWith("conflict", /ui_answer_dialog/));
  expect(await page.logged()).toContain("confirm (left open): Really?");

  const answer = async (sequence: number) =>
    (await page.call("ui_answer_dialog", { accept: true, sequence })).success;
  expect(await answer(dialog.sequence + 1)).toBe(false);
  expect(await answer(dialog.sequence)).toBe(true);
  expect(await answer(dialog.sequence)).toBe(false);
  await page.one("//button[@text='true']");
});

test("clicks are real, and say when they cannot land", async () => {
  await using page = await attach(porthole, { url: `${site.url}/acts` });
  await page.click("//button[@text='Twice']", { click_count: 2 });
  await page.one("//button[@text='true']");
  expect((await page.click("//button[@text='Ask']")).warnings).toEqual([
    "A dialog opened: confirm (dismissed): Really?",
  ]);
  await page.click("//button[@text='false']", { accept_dialog: true });
  expect(await page.find("//button[@text='true']")).toHaveLength(2);
  const veil = await page.one("//*[@id='veil']");
  const covered = { success: false, warnings: [expect.stringContaining(`covered by ${veil.id}`)] };
  expect(await page.click("//button[@text='Under']")).toMatchObject(covered);

  await page.call("ui_scroll", { x: 5, y: 5, delta_y: 100 });
  await expect.poll(async () => (await page.one("//*[@id='veil']")).bounds.y).toBe(veil.bounds.y - 100);
  await page.click("//button[@text='Far']");
  await page.one("//button[@text='Reached']");
});

test("a popup is a page of its own, until it closes itself", async () => {
  await using page = await attach(porthole, { url: `${site.url}/acts` });
  await page.click("//button[@text='Open']");
  const popups = async () =>
    (await porthole.call("ui_list_pages")).pages.filter(({ kind }) => kind === "popup");
  await expect.poll(popups).toMatchObject([{ opener_id: page.page_id, url: `${site.url}/popup` }]);
  const [{ page_id }] = await popups();
  const [{ id }] = await page.find("//button", { page_id, wait_seconds: 20 });
  expect(await porthole.call("ui_click", { page_id, component_id: id })).toMatchObject({ success: true });
  await expect.poll(popups).toEqual([]);
});

test("the console has messages, uncaught errors and failed requests", async () => {
  await using page = await attach(porthole, { url: `${site.url}/acts` });
  await page.click("//button[@text='Noise']");
  await expect
    .poll(page.logged)
    .toEqual([
      "careful now 42",
      expect.stringMatching(/^TypeError/),
      `GET ${site.url}/missing: 404 Not Found`,
    ]);
  expect(await page.logged({ level: "debug" })).toContain("fine");
  expect(await page.logged({ level: "error", limit: 1 })).toEqual([expect.stringContaining("404")]);
  const { last_sequence } = await page.call("ui_get_console");
  expect(await page.logged({ after: last_sequence })).toEqual([]);
});

test("typing fills a form, and a password comes back from no tool and no log", async () => {
  await using page = await attach(porthole, { url: `${site.url}/form` });
  const user = await page.one("//input[@accessibleName='Name']");
  await page.call("ui_type", { component_id: user.id, text: "new", clear: true });
  const secret = await page.one("//input[@name='secret']");
  await page.call("ui_type", { component_id: secret.id, text: PASSWORD });
  await page.call("ui_type", { component_id: user.id, text: " é" });
  const unknown = await page.errorOf("ui_type", { press: "Control+Nope" });
  expect(unknown).toEqual(errorWith("invalid_input", /Unknown key/));

  const readAll = async () => [
    await page.call("ui_get_tree", { include_properties: true }),
    await page.call("ui_get_properties", { component_id: secret.id }),
    await page.call("ui_find_by_name", { query: "hunter" }),
    await page.call("ui_find_by_coordinates", { x: secret.bounds.x + 5, y: secret.bounds.y + 5 }),
  ];
  const seen = await readAll();
  await page.click("//button[@text='Show']");
  seen.push(...(await readAll()));
  expect(await page.find("//*[contains(@value, 'h') or contains(@text, 'hunter')]")).toEqual([]);

  await page.call("ui_type", { component_id: user.id, press: "Enter" });
  await page.one("//h1[@text='Done']");
  expect(site.requests.map(({ url }) => url)).toContain("/done?user=new+%C3%A9&secret=hunter+2%26more");
  expect(await page.logged()).toEqual(["sent [hidden]"]);
  seen.push(await porthole.call("ui_list_pages"), await porthole.call("audit_list"));
  expect(JSON.stringify(seen) + porthole.read("logs/server.log")).not.toContain("hunter");
});

test("watching answers when the picture changes, and sends no picture twice", async () => {
  await using page = await attach(porthole, { url: `${site.url}/done`, width: 500, height: 400 });
  const first = await page.call("screenshot_watch");
  expect(first).toMatchObject({ width: 500, height: 400, content: [{ mimeType: "image/jpeg" }] });
  const same = await page.call("screenshot_watch", { after: first.version, max_wait_seconds: 0.1 });
  expect(same).toMatchObject({ version: first.version, content: [] });
  const atOnce = await page.call("screenshot_watch", { after: first.version, max_wait_seconds: 0 });
  expect(atOnce).toMatchObject({ version: first.version, content: [] });

  await page.call("ui_resize", { width: 390, height: 700 });
  const resized = await page.call("screenshot_watch", { after: first.version });
  expect(resized).toMatchObject({ width: 390, height: 700, content: { length: 1 } });
  const waiting = page.call("screenshot_watch", { after: resized.version, max_wait_seconds: 50 });
  await page.call("ui_navigate", { url: "/acts" });
  expect((await waiting).version).not.toBe(resized.version);
});
