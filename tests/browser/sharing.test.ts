import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible, expectPresentable } from "../support/appearance";
import {
  button,
  expect,
  framesSentBy,
  ON_TERMINAL,
  openRun,
  runHeader,
  screen,
  signIn,
  testOnSharedServer as test,
} from "../support/browser";
import { upStack } from "../support/stacks";
import { addPerson } from "../support/team";

const COUNTING_WORKER = { Procfile: "worker: echo >> starts; echo start $(wc -l < starts); sleep 600" };

const tile = (page, name) => page.getByRole("region", { name, exact: true });
const worker = (page) => page.getByRole("region", { name: /^worker.*, terminal/ });
const savedViews = (page) => page.getByRole("listbox", { name: "Saved views" }).getByRole("option");

async function createLink(page, label) {
  await button(page, label).click();
  await button(page, "Create link").click();
  return page.getByRole("figure", { name: "Share link" }).locator("pre").textContent();
}

/** Requests of a guest's page that were refused, or were not made as the link. */
function faultsOf(guest) {
  const faults: string[] = [];
  const requireShare = (address) => address.includes("share=") || faults.push(address);
  guest.on("response", (response) => {
    if (response.status() >= 400) faults.push(response.url());
    if (response.url().includes("/trpc")) requireShare(response.url());
  });
  guest.on("websocket", (socket) => requireShare(socket.url()));
  guest.on("pageerror", (error) => faults.push(String(error)));
  return faults;
}

test("a guest's link opens at its line, and shows nothing else", async ({ page, browser, porthole }) => {
  await porthole.launch("sleep 300", { name: "not for guests" });
  const id = await porthole.launch("echo one; echo two; cat", { ...ON_TERMINAL, name: "demo" });
  await openRun(page, id);
  await expect(screen(page)).toContainText("two");
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByRole("region", { name: "Output history" }).getByText("two").click();
  const url = await createLink(page, "Share this line");
  await expect(page.getByText("This address works only on this box")).toBeVisible();
  await expectPresentable(page);

  await using context = await browser.newContext({ baseURL: porthole.url });
  const guest = await context.newPage();
  const faults = faultsOf(guest);
  await guest.goto(url);
  await expect(guest.locator("[aria-current]")).toHaveText("two");
  await expect(guest.getByRole("link")).toHaveCount(1);
  await expect(guest.getByRole("link", { name: "Download output" })).toHaveAttribute("href", /share=/);
  await expect(runHeader(guest).getByRole("button")).toHaveCount(0);
  await expect(guest.locator("body")).not.toContainText("not for guests");
  await guest.getByRole("tab", { name: "Metrics" }).click();
  await guest.getByRole("tab", { name: "Terminal" }).click();
  await guest.locator(".xterm").click();
  await guest.keyboard.type("ignored\n");
  await expect(guest.getByText("You can watch this terminal, but not type in it.")).toBeVisible();
  await porthole.call("write_process_input", { process_id: id, input_data: "live\n" });
  await expect(screen(guest)).toContainText("live");
  await expect(screen(guest)).not.toContainText("ignored");
  expect(faults).toEqual([]);
});

test("a guest is led back to what was shared, until the link is revoked", async ({
  page,
  browser,
  porthole,
}) => {
  await openRun(page, await porthole.launch("echo live; cat", ON_TERMINAL));
  const url = await createLink(page, "Share this run");
  await using context = await browser.newContext({ baseURL: porthole.url });
  await signIn(context, new URL(url).searchParams.get("token"));
  const guest = await context.newPage();
  await guest.goto("/hosts");
  await expect(guest.getByText("Your link does not reach this page")).toBeVisible();
  const sockets = [];
  // The next page's sockets. Playwright never reports the end of those of a page that has been left.
  guest.once("framenavigated", () => guest.on("websocket", (socket) => sockets.push(socket)));
  await guest.getByRole("link", { name: "Back to what was shared" }).click();
  await expect(screen(guest)).toContainText("live");
  await expectPresentable(guest);

  const openSockets = () => sockets.filter((socket) => !socket.isClosed()).length;
  expect(openSockets()).toBeGreaterThanOrEqual(2);
  await button(page, "Revoke").click();
  await button(page, "Revoke link").click();
  await expect.poll(openSockets).toBe(0);
  await expect(guest.getByText("This link has ended")).toBeVisible();
  await expectAccessible(guest);
  await guest.goto(url);
  await expect(guest.getByRole("heading", { name: "This link has ended" })).toBeVisible();
  await guest.getByRole("link", { name: "Sign in with an account" }).click();
  await expect(guest.getByLabel("Password")).toBeVisible();
});

test("a view is built and arranged, and its tiles send nothing", async ({ page, porthole }) => {
  const id = await porthole.launch("echo serving; cat", { ...ON_TERMINAL, name: "site" });
  await using _stack = await upStack(porthole, COUNTING_WORKER);
  const sent = framesSentBy(page);

  await page.goto("/views");
  await button(page, "New view").click();
  await page.getByLabel("Name").fill("Morning");
  await button(page, "Save").click();
  await button(page, "Add tile").click();
  await page.getByLabel("Name", { exact: true }).fill("site");
  await button(page, "Add").click();
  await button(page, "Add tile").click();
  await page.getByRole("radio", { name: "A service" }).click();
  await page.getByLabel("Service", { exact: true }).selectOption({ index: 1 });
  await button(page, "Add").click();
  await button(page, "Add tile").click();
  await page.getByRole("radio", { name: "One run" }).click();
  await page.getByLabel("Run", { exact: true }).selectOption(id);
  await page.getByRole("radio", { name: "Charts" }).click();
  await button(page, "Add").click();
  await expect(worker(page)).toContainText("start 1");
  await button(page, "Arrange").click();
  await button(tile(page, "site, chart"), "Wide").click();
  await expect(button(tile(page, "site, chart"), "Wide")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await button(tile(page, "site, terminal"), "Move later").click();
  await expect(page.getByRole("heading", { level: 3 }).first()).toHaveText(/worker/);
  await expect(tile(page, "site, terminal")).toContainText("serving");
  await expectPresentable(page);
  expect(sent).toEqual([]);
});

test("a shared view follows restarts, and its link signs nobody out", async ({ page, context, porthole }) => {
  const id = await porthole.launch('echo "pid $$."; cat', { ...ON_TERMINAL, name: "web" });
  await using stack = await upStack(porthole, COUNTING_WORKER);
  const [service] = Object.keys(await stack.services());
  const tiles = [{ name: "web" }, { stack_id: stack.id, service }, { process_id: id, kind: "chart" }];
  const { view_id } = await porthole.call("view_save", { name: "Evening", tiles });
  await page.goto(`/views?id=${view_id}`);
  await expect(worker(page)).toContainText("start 1");

  // The owner's own browser is only a guest on this page.
  const guest = await context.newPage();
  const faults = faultsOf(guest);
  await guest.goto(await createLink(page, "Share this view"));
  await expect(tile(guest, "web, terminal")).toContainText("pid");
  // A tab behind another draws one frame a second, and a click waits for two.
  await page.bringToFront();
  await button(page, "Close").click();
  const { process_id } = await porthole.call("restart_process", { process_id: id });
  const { pid } = await porthole.call("get_process", { process_id });
  await stack.control(service, "restart");
  for (const watcher of [page, guest]) {
    await expect(tile(watcher, "web, terminal")).toContainText(`pid ${pid}.`);
    await expect(worker(watcher)).toContainText("start 2");
  }
  await expectPresentable(guest);
  expect(faults).toEqual([]);
  await page.bringToFront();
  await button(page, "Arrange").click();
  await button(tile(page, "web, chart"), "Remove the tile").click();
  await expect(tile(guest, "web, chart")).toHaveCount(0);

  await guest.bringToFront();
  await tile(guest, "web, terminal").getByRole("link", { name: "Open the run" }).click();
  await expect(guest.getByRole("tab", { name: "History" })).toBeVisible();
  await expect(button(guest, "Stop")).toHaveCount(0);
  const next = await porthole.call("restart_process", { process_id });
  await expect(runHeader(guest)).toContainText(
    `pid ${(await porthole.call("get_process", { process_id: next.process_id })).pid}`,
  );

  await page.bringToFront();
  await button(page, "Remove this view").click();
  await button(page, "Remove").click();
  await expect(guest.getByText("This link has ended")).toBeVisible();
  await guest.goto("/views");
  await expect(guest.getByRole("link", { name: "owner · admin" })).toBeVisible();
});

test("a view is private until it is shared, and a teammate can only copy it", async ({
  page,
  browser,
  porthole,
}) => {
  const { view_id } = await porthole.call("view_save", { name: "Release", tiles: [{ name: "later" }] });
  const { token } = await addPerson(porthole, "teammate", "viewer");
  await using context = await browser.newContext({ baseURL: porthole.url });
  await signIn(context, token);
  const teammate = await context.newPage();
  for (const each of [page, teammate]) await each.goto(`/views?id=${view_id}`);
  await expect(teammate.getByText("There is no such view")).toBeVisible();
  const showTo = async (who) => {
    await button(page, "Name and visibility").click();
    await page.getByRole("radio", { name: who }).click();
    await button(page, "Save").click();
  };

  await showTo("Shared with the team");
  await expect(savedViews(teammate)).toHaveText([/Release.*Shared by owner/]);
  await expect(tile(teammate, "later, terminal")).toContainText("It has not run yet");
  await porthole.launch("echo here now", { name: "later" });
  await expect(tile(teammate, "later, terminal")).toContainText("here now");
  await expect(tile(teammate, "View").getByRole("button")).toHaveText(["Save a copy"]);
  await button(teammate, "Save a copy").click();
  await teammate.getByLabel("Name").fill("Mine");
  await expectAccessible(teammate);
  await button(teammate, "Save").click();

  await showTo("Private");
  await expect(savedViews(teammate)).toHaveText([/Mine.*1 tile · Private/]);
  await expect(savedViews(page).filter({ hasText: "Mine" })).toHaveCount(0);

  await teammate.goto("/views");
  await expect(savedViews(teammate)).toHaveCount(1);
  for (const key of ["l", "ArrowDown", "Enter"]) await teammate.keyboard.press(key);
  await expect(tile(teammate, "View")).toContainText("Mine");
  await expect(tile(teammate, "View").locator(":focus")).toHaveCount(1);
});

test("a tile shows the top of a full-screen program, and the end of any other", async ({
  page,
  porthole,
}) => {
  const draw = (name, modes) =>
    porthole.launch(`printf '${modes}first'; seq 22; printf last; cat`, { ...ON_TERMINAL, name });
  await draw("picture", String.raw`\033[?1h\033[?25l`);
  await draw("spinner", String.raw`\033[?25l`);
  const tiles = ["picture", "spinner", "third"].map((name) => ({ name }));
  const { view_id } = await porthole.call("view_save", { name: "Small tiles", tiles });
  await page.goto(`/views?id=${view_id}`);
  for (const name of ["picture", "spinner"])
    await expect(tile(page, `${name}, terminal`)).toContainText("last");
  await expect(tile(page, "spinner, terminal").getByText("last")).toBeInViewport();
  await expect(tile(page, "spinner, terminal").getByText("first")).not.toBeInViewport();
  await expect(tile(page, "picture, terminal").getByText("first")).toBeInViewport();
});

test("a tile follows a name in the project that has it", async ({ page, porthole }) => {
  const [near, far] = ["near", "far"].map((name) => mkdtempSync(join(porthole.directory, name)));
  const launchIn = (project: string, name: string, command: string) =>
    porthole.call("launch_process", { name, command }, { "x-porthole-project": project });
  await launchIn(near, "only there", "echo elsewhere; sleep 300");
  await launchIn(near, "twin", "echo near twin; sleep 300");
  await launchIn(far, "twin", "echo far twin; sleep 300");
  const { view_id } = await porthole.call("view_save", { name: "Projects", tiles: [] });
  await page.goto(`/views?id=${view_id}`);

  await button(page, "Add tile").click();
  await page.getByLabel("Name", { exact: true }).fill("only there");
  await button(page, "Add").click();
  await expect(tile(page, "only there, terminal")).toContainText("elsewhere");

  await button(page, "Add tile").click();
  await page.getByLabel("Name", { exact: true }).fill("twin");
  await page.getByRole("dialog").getByLabel("Project").selectOption(near);
  await button(page, "Add").click();
  await expect(tile(page, "twin, terminal")).toContainText("near twin");
  await porthole.call("view_remove", { view_id });
});

test("an owner who has become a viewer changes a view only once it is private", async ({
  page,
  context,
  porthole,
}) => {
  const person = await addPerson(porthole, "demoted", "operator");
  const { view_id } = await person.call("view_save", {
    name: "Theirs",
    shared: true,
    tiles: [{ name: "idle" }],
  });
  await signIn(context, person.token);
  await page.goto(`/views?id=${view_id}`);
  await button(page, "Arrange").click();
  await porthole.call("user_update", { user_id: person.user_id, role: "viewer" });
  await expect(page.getByText("Changing a shared view takes the operator role")).toBeVisible();
  for (const name of ["Add tile", "Done", "Remove the tile"]) await expect(button(page, name)).toHaveCount(0);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("tile");
  await expect(page.getByRole("dialog").getByRole("option", { name: /^(Add|Arrange)/ })).toHaveCount(0);
  await page.keyboard.press("Escape");

  await button(page, "Name and visibility").click();
  await expect(page.getByRole("dialog")).toContainText("Saving makes this view private");
  await button(page, "Save").click();
  await button(page, "Add tile").click();
  await page.getByLabel("Name", { exact: true }).fill("second");
  await button(page, "Add").click();
  await expect(tile(page, "second, terminal")).toContainText(`It has not run yet in ${porthole.project}`);
});
