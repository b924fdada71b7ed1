import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { sharedSite } from "../inspector/support";
import { withLightChromium } from "../support/chromium";
import { connectOverHttp } from "../support/mcp";
import { debugShop } from "../support/shop-session";
import { sharedPorthole } from "../support/system";
import { mended, pagesOf, small } from "./support";

const porthole = sharedPorthole(withLightChromium());
const site = sharedSite({
  "/form": `<div><div><main>
    <h1>Sign <b>up</b></h1>
    <label>Name <input id="name" value="Ada"></label>
    <input type="checkbox" aria-label="News" checked>
    <button disabled><svg width="9" height="9"></svg><span>Send</span></button>
    <p>button "Fake" c_00000000</p>
  </main></div></div><script>console.error("broken")</script>`,
  "/table": `<table>${Array.from({ length: 400 }, (_, row) => `<tr><td>Row ${row}<td><button>Edit ${row}</button>`).join("")}</table>
    <footer>The end</footer>
    <script>for (let count = 0; count < 300; count++) console.log(count, "word ".repeat(40))</script>`,
});

test("a model gets a page as an outline, whose ids work", async () => {
  await using client = await connectOverHttp(porthole);
  const { page_id } = await client.call("ui_attach", { url: `${site.url}/form` });
  const { outline } = await client.call("ui_get_tree", { page_id });
  expect(outline.replaceAll(/ c_\w+$/gm, "").split("\n")).toEqual([
    "main",
    '  heading "Sign up"',
    '  label "Name"',
    '    textbox "Name" "Ada" #name',
    '  checkbox "News" [checked]',
    '  button "Send" [disabled]',
    '  p "button \\"Fake\\" c_00000000"',
  ]);
  await client.call("ui_click", { page_id, component_id: /checkbox.* (c_\w+)/.exec(outline)[1] });
  expect((await client.call("ui_get_tree", { page_id })).outline).not.toContain("[checked]");

  const { nodes } = await porthole.call("ui_get_tree", { page_id });
  expect((await client.call("ui_get_tree", { page_id, format: "nodes" })).nodes).toEqual(nodes);

  const mistaken = await client.call("ui_get_console");
  expect(mistaken).toMatchObject({
    page_id: "porthole",
    note: expect.stringContaining(`${page_id} (${site.url}/form)`),
  });
  await expect(client.call("ui_find_by_xpath", { xpath: "//[" })).rejects.toThrow("own dashboard");
  expect(await client.call("ui_get_console", { page_id })).toMatchObject({
    page_id,
    entries: [{ text: "broken" }],
  });
});

test("a long page gives its start and end, and all of it and of its console can be reached", async () => {
  await using client = await connectOverHttp(porthole);
  const { page_id } = await client.call("ui_attach", { url: `${site.url}/table` });
  const tree = await small(client, "ui_get_tree", { page_id });
  expect(tree.outline).toMatch(/"Edit 0"[^]*cut here[^]*"The end"/);
  const whole = await porthole.call("ui_get_tree", { page_id, format: "outline" });
  expect((await mended(client, tree)).outline).toBe(whole.outline);

  const pages = await pagesOf(client, "ui_get_console", { page_id });
  const counts = pages.toReversed().flatMap(({ entries }) => entries.map(({ text }) => parseInt(text)));
  expect(counts).toEqual([...Array(300).keys()]);
});

test("an agent starts the example stack, finds its error, checks its page and stops it in under 4,000 tokens", async () => {
  const steps = await debugShop(porthole);
  expect(countTokens(steps.map(({ text }) => text).join(""))).toBeLessThan(4000);
  expect((await porthole.call("list_processes")).processes).toEqual([]);
});
