import { beforeAll, expect, test } from "vitest";
import { sharedPorthole } from "../support/system";
import { attach, errorWith, sharedSite } from "../inspector/support";

const porthole = sharedPorthole();
const site = sharedSite({
  "/": `<p id="said">Nothing</p>
    <select id="size" onchange="say(value)"><option>Small<optgroup label="More"><option value="l">Large
      <option disabled>Huge</optgroup></select>
    <input id="city" list="cities" oninput="say(value)"><datalist id="cities"><option value="Oslo"></datalist>
    <button id="fruit" role="combobox" aria-expanded="false" aria-controls="fruits">Fruit</button><div id="fruits"></div>
    <div id="tabs" role="tablist"><b role="tab" aria-selected="true">One</b> <b role="tab">Two</b></div>
    <table id="people"><tr><th>Name<th>Secret<tr ondblclick="say('opened Ann')"><td>Ann<td><input type="password" value="hunter2">
      <tr><td>Bob<td>${"a".repeat(60)}!</table>
    <table id="orders"><tr onclick="say(event.target.textContent)"><td>Tea<td><button style="width: 300px">Delete</button></table>
    <ul id="links"><li><a href="#" onclick="say('home')">Home</a></ul>
    <div style="position: relative"><select id="covered"><option>A<option>B</select><p style="position: absolute; inset: 0; margin: 0"></div>
    <input id="fixed" list="cities" readonly>
    <ul id="files" role="tree">
      <li role="treeitem" tabindex="0" aria-expanded="true">docs<ul role="group"><li role="treeitem">main.ts</ul>
      <li role="treeitem" tabindex="0" aria-expanded="false">src<ul role="group"></ul></ul>
    <ol id="long">${Array.from({ length: 1500 }, (_, index) => `<li onclick="say(${index})">Line ${index}`).join("")}</ol>
    <script>
      const say = (text) => (said.textContent = text);
      fruit.onclick = () => setTimeout(() => {
        fruit.ariaExpanded = true;
        fruits.innerHTML = '<p role="option" onclick="say(textContent); fruit.ariaExpanded = false; remove()">Fig</p>';
      }, 200);
      tabs.onclick = files.onclick = ({ target, currentTarget }) => {
        for (const one of currentTarget.querySelectorAll("*")) one.ariaSelected = one === target;
      };
      files.onkeydown = ({ key, target }) => {
        if (key !== "ArrowRight") return;
        target.ariaExpanded = true;
        setTimeout(() => (target.lastChild.innerHTML = '<li role="treeitem">main.ts'), 200);
      };
    </script>`,
});

let page: Awaited<ReturnType<typeof attach>>;
beforeAll(async () => void (page = await attach(porthole, { url: site.url })));

const on = async (id: string, tool: string, input = {}) =>
  page.call(tool, { component_id: (await page.one(`//*[@id='${id}']`)).id, ...input });
const said = async () => (await page.one("//*[@id='said']")).text;

test.for([
  ["size", "comboBox", ["Small", "Large", "Huge"]],
  ["city", "comboBox", ["Oslo"]],
  ["tabs", "tabbedPane", ["One", "Two"]],
  ["people", "table", ["Ann | ", `Bob | ${"a".repeat(60)}!`]],
  ["files", "tree", ["docs", "main.ts", "src"]],
  ["said", "unsupported", []],
] as const)("#%s is listed as a %s", async ([id, widget_type, texts]) => {
  expect(await on(id, "ui_list_items")).toMatchObject({
    widget_type,
    items: texts.map((text, index) => ({ index, text })),
  });
});

test("an option is chosen in a select, a datalist, and a combo box that has none until it opens", async () => {
  expect(await on("size", "ui_select_item", { text: "Large" })).toMatchObject({
    success: true,
    selection_after: [{ index: 1, selected: true }],
  });
  expect(await said()).toBe("l");
  await on("city", "ui_select_item", { index: 0 });
  expect(await said()).toBe("Oslo");
  await on("fruit", "ui_select_item", { text: "Fig" });
  expect(await said()).toBe("Fig");
});

test("a tab is selected, a row is double-clicked, and a long list is paged and searched to its end", async () => {
  const { selection_after } = await on("tabs", "ui_select_item", { text: "^T", match_mode: "regex" });
  expect(selection_after).toMatchObject([{ text: "Two" }]);
  await on("people", "ui_activate", { text: "Ann", match_mode: "contains" });
  expect(await said()).toBe("opened Ann");
  expect(await on("long", "ui_list_items", { offset: 1499 })).toMatchObject({
    total: 1500,
    items: [{ index: 1499 }],
  });
  await on("long", "ui_select_item", { text: "Line 1400" });
  expect(await said()).toBe("1400");
});

test("an item is clicked on its text, and not on a button in its middle", async () => {
  await on("orders", "ui_select_item", { index: 0 });
  expect(await said()).toBe("Tea");
  await on("links", "ui_select_item", { text: "Home" });
  expect(await said()).toBe("home");
});

test("a path expands its rows and waits for their children, and a parent is clicked on its own label", async () => {
  expect((await on("files", "ui_select_item", { path: ["src", "main.ts"] })).selection_after).toMatchObject([
    { index: 3, path: ["src", "main.ts"], depth: 1, leaf: true },
  ]);
  expect((await on("files", "ui_select_item", { text: "docs" })).selection_after).toMatchObject([
    { index: 0 },
  ]);
});

test("what cannot be chosen says why", async () => {
  for (const [id, input, why] of [
    ["size", { text: "Huge" }, /disabled/],
    ["size", { text: "large" }, /No item matches "large"/],
    ["covered", { text: "B" }, /covered by/],
    ["fixed", { index: 0 }, /disabled/],
    ["size", { index: 3 }, /there are 3/],
    ["files", { path: ["docs", "src"] }, /No item under "docs"/],
    ["said", { index: 0 }, /not a tree/],
  ] as const) {
    const warnings = [expect.stringMatching(why)];
    expect(await on(id, "ui_select_item", input)).toMatchObject({ success: false, warnings });
  }
  const component_id = (await page.one("//table[@id='people']")).id;
  for (const [input, why] of [
    [{ index: 0, text: "Ann" }, /exactly one/],
    [{ text: "(", match_mode: "regex" }, /regular expression/],
    [{ text: "(a+)+$", match_mode: "regex" }, /took over/],
  ] as const) {
    const error = await page.errorOf("ui_activate", { component_id, ...input });
    expect(error).toEqual(errorWith("invalid_input", why));
  }
});
