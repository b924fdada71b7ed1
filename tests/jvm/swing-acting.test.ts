import { expect, test } from "vitest";
import { errorWith } from "../inspector/support";
import { startJava } from "../support/java";
import { sharedPorthole } from "../support/system";
import { FRAME, middleOf, RUN, sharedShowroom } from "./showroom";

const porthole = sharedPorthole();
const app = sharedShowroom(porthole);
const declined = (why: RegExp) => ({ success: false, warnings: [expect.stringMatching(why)] });
const said = (what: string) => expect.poll(() => app.program.printed).toContain(`\n${what}.\n`);

test("a click is a user's event, and says when it cannot land or its listener throws", async () => {
  expect(await app.click(RUN)).toMatchObject({ success: true, warnings: [] });
  await said("ran");
  expect(await app.click("//div[@text='Locked']")).toMatchObject(declined(/disabled/));
  expect(await app.call("ui_click", { x: 5, y: 5 })).toMatchObject(declined(/no window/));
  expect((await app.click("//div[@text='Fail']")).warnings).toEqual([
    expect.stringMatching(/on purpose at Showroom/),
  ]);
});

test("a click that opens a modal dialog returns, and the dialog is read, pictured and answered", async () => {
  const before = await app.call("screenshot_watch");
  expect((await app.click("//div[@text='Ask']")).warnings).toEqual(["A dialog opened: Question"]);
  const [dialog] = (await app.call("ui_get_tree", { root_selector: "dialog" })).nodes;
  expect((await app.call("ui_find_by_coordinates", middleOf(dialog))).matches.at(-1).id).toBe(dialog.id);
  expect((await app.call("screenshot_watch", { after: before.version })).content).toHaveLength(1);
  expect(await app.click(RUN)).toMatchObject(declined(/modal dialog "Question"/));
  const no = await app.one("//JDialog//JButton[@text='No']");
  await app.call("ui_click", middleOf(no));
  await said("answer 1");
  expect(await app.errorOf("ui_click", { component_id: no.id })).toEqual(errorWith("not_found", /stale/));
});

test("a menu opens, also while another is open, and so does a context menu", async () => {
  await app.click("//JMenu[@text='Help']");
  await app.one("//JMenuItem[@text='About']");
  await app.click("//JMenu[@text='File']");
  const save = await app.one("//JMenuItem[@text='Save']");
  expect((await app.call("ui_find_by_coordinates", middleOf(save))).matches[0].id).toBe(save.id);
  await app.click("//JMenuItem[@text='Save']");
  await said("saved");
  await app.click("//div[@name='user']", { button: "right" });
  await app.click("//JMenuItem[@text='Shout']");
  await said("shouted");
});

test("typing appends, clears and presses keys, and a shortcut goes through the program's own queue", async () => {
  await app.on("//JPasswordField", "ui_type", { text: "S3 é!", clear: true, press: "Enter" });
  await said("password S3 é!");
  await app.on("//div[@name='user']", "ui_type", { text: "er", press: "Enter" });
  await said("user older");
  await app.call("ui_type", { text: "x".repeat(500), clear: true, press: "Backspace" });
  await app.call("ui_type", { press: "Enter" });
  await said(`user ${"x".repeat(499)}`);
  await app.call("ui_type", { press: "F9" });
  await app.program.until("keymap: F9");
  for (const xpath of ["//JTree", RUN])
    expect(await app.on(xpath, "ui_type", { clear: true })).toMatchObject(declined(/not a field/));
  expect(await app.errorOf("ui_type", { press: "Hyper+Q" })).toEqual(
    errorWith("invalid_input", /Unknown key/),
  );
});

test("a picture of a revealed password is the same whatever the password is", async () => {
  const pictureWith = async (text: string) => {
    await app.on("//JPasswordField", "ui_type", { text, clear: true });
    const row = await app.on("//JPasswordField/..", "screenshot_capture");
    return row.content[0].data;
  };
  expect(await pictureWith("first")).toBe(await pictureWith("second"));
});

test("typing works while another program has the focus", async () => {
  await app.click("//JPasswordField");
  await using _other = await startJava("Showroom", app.screen);
  const user = "//div[@name='user']";
  await expect
    .poll(async () => (await app.on("//JPasswordField", "ui_get_properties")).properties)
    .toContainEqual({ name: "focused", value: "false" });
  await app.on(user, "ui_type", { text: "behind", clear: true });
  await app.call("ui_type", { press: "Enter" });
  await said("user behind");
});

test("a long list is paged, searched and scrolled, with the text of its renderer", async () => {
  const top = async () => (await app.one("//JList")).bounds.y;
  const before = await top();
  await app.on("//JList", "ui_scroll", { delta_y: 100 });
  expect(await top()).toBe(before - 2 * 3 * 24);
  expect(await app.on("//JList", "ui_list_items", { offset: 49_999 })).toMatchObject({
    widget_type: "list",
    total: 50_000,
    items: [{ index: 49_999, text: "Line 49999" }],
  });
  expect((await app.on("//JList", "ui_activate", { text: "Line 1234" })).selection_after).toMatchObject([
    { index: 1234 },
  ]);
  await said("line 1234");
  await said("opened line 1234");
});

test("a tree's path is expanded on the way, and waited for", async () => {
  const { matched_item } = await app.on("//JTree", "ui_activate", { path: ["src", "Main.java"] });
  expect(matched_item).toMatchObject({
    index: 2,
    path: ["src", "Main.java"],
    depth: 1,
    selected: true,
    leaf: true,
  });
  await said("opened [root, src, Main.java]");
});

test("a path may name the root or leave it out, whether or not it shows", async () => {
  const indexOf = async (...path: string[]) =>
    (await app.on("//JTree", "ui_select_item", { path })).matched_item?.index;
  expect([await indexOf("root", "src"), await indexOf("other", "src")]).toEqual([1, undefined]);
  await app.program.tell("root", "rooted");
  expect([await indexOf("root", "src"), await indexOf("src"), await indexOf("root")]).toEqual([2, 2, 0]);
});

test("a table's row, a tab and a combo box's item are selected", async () => {
  expect((await app.on("//JTable", "ui_select_item", { index: 1 })).selection_after).toMatchObject([
    { text: "Bob | [hidden]" },
  ]);
  await app.click("//JTable", { x: 200, y: 5, click_count: 2 });
  expect((await app.one("//JTable/JPasswordField")).text).toBe("[hidden]");
  await app.on("//JTabbedPane", "ui_select_item", { text: "Two" });
  await app.one("//JLabel[@text='Page Two']");
  expect(await app.on("//JTabbedPane", "ui_select_item", { text: "Off" })).toMatchObject(
    declined(/disabled/),
  );
  await app.on("//JComboBox", "ui_activate", { text: "Large" });
  await said("size Large");
  await app.one("//JComboBox[@text='Large']");
});

test("an item's double click reaches its widget, and nothing that its popup covered", async () => {
  await app.on("//JTable", "ui_activate", { index: 0 });
  await said("opened row 0");
  await app.click("//JComboBox");
  await app.on("//JPopupMenu//JList", "ui_activate", { text: "Small" });
  await said("size Small");
  expect(app.program.printed).not.toContain("backdrop pressed");
});

test("the id of a removed component is stale, and does not keep it alive", async () => {
  const component_id = (await app.one("//div[@text='Doomed']")).id;
  await app.click("//div[@text='Remove']");
  expect(await app.errorOf("ui_get_properties", { component_id })).toEqual(errorWith("not_found", /removed/));
  await expect
    .poll(() => app.program.tell("collect", ".").then(() => app.program.printed))
    .toContain("collected.");
});

test("the frame is resized", async () => {
  await app.call("ui_resize", { width: 700, height: 600 });
  await expect.poll(() => app.call("screenshot_watch")).toMatchObject({ ...FRAME, width: 700, height: 600 });
});
