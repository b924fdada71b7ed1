import type { Page } from "@playwright/test";
import { VIEWS } from "../../components/shell/views";
import {
  expect,
  expectLines,
  ON_TERMINAL,
  rail,
  runRows,
  screen,
  signIn,
  test as base,
} from "../support/browser";
import { openFarLink } from "../support/far-link";

/** `far` is a page that reaches the server through a slow link. */
const test = base.extend({
  link: async ({ porthole }, use) => {
    await using link = await openFarLink(porthole.url);
    await use(link);
  },
  far: async ({ browser, porthole, link }, use) => {
    await using context = await browser.newContext({
      baseURL: link.url,
      viewport: { width: 1440, height: 900 },
    });
    await signIn(context, porthole.token);
    await use(await context.newPage());
  },
});

/** Leaves the requests that match unanswered, and lists them. */
async function holdBack(page: Page, pattern: RegExp) {
  const held: string[] = [];
  await page.route(pattern, (route) => void held.push(new URL(route.request().url()).pathname));
  return held;
}

test("a first visit to a run's page takes under 550 KB", async ({ far, link, porthole }) => {
  const id = await porthole.launch("seq 500; echo FINISHED; cat", ON_TERMINAL);
  const before = link.bytesDown();
  await far.goto(`/processes?id=${id}`, { waitUntil: "networkidle" });
  await expect(screen(far)).toContainText("FINISHED");
  expect(link.bytesDown() - before).toBeLessThan(550_000);
});

test("a run's record and output are asked for without waiting for any other answer", async ({
  page,
  porthole,
}) => {
  const id = await porthole.launch("cat");
  const held = await holdBack(page, /\/trpc\//);
  const sockets: string[] = [];
  await page.routeWebSocket(/./, (socket) => void sockets.push(new URL(socket.url()).pathname));
  await page.goto(`/processes?id=${id}`);
  await expect.poll(() => held.toSorted()).toEqual(["/trpc/get_process", "/trpc/whoami"]);
  await expect.poll(() => sockets).toEqual(["/stream", "/trpc"]);
});

test("what happens between the first reads and the first event is not missed, and nothing is read twice", async ({
  page,
  porthole,
}) => {
  let admit = () => {};
  const admitted = new Promise((resolve) => (admit = resolve));
  await page.routeWebSocket(/trpc/, (socket) => admitted.then(() => socket.connectToServer()));
  // However slow this machine is, the page takes the wait for a short one.
  await page.addInitScript(() => {
    const now = performance.now.bind(performance);
    performance.now = () => Math.min(now(), 2900);
  });
  const reads: string[] = [];
  page.on("request", (request) => request.url().includes("list_processes") && reads.push(request.url()));
  await page.goto("/processes?q=meanwhile");
  await expect(page.getByText("No runs match")).toBeVisible();
  await porthole.launch("cat", { name: "meanwhile" });
  admit();
  await expect(runRows(page)).toHaveText([/meanwhile/]);
  expect(reads).toEqual([...new Set(reads)]);
});

test.for([
  ["Views", "view_list"],
  ["Explorer", "arch_get_outline"],
  ["Tools", "tool_list"],
  ["Inspector", "ui_list_pages"],
  ["Agents", "agent_list_chats"],
  ["Connect", "token_list"],
  ["Settings", "account_get"],
])("%s asks for its data while its code is still on the way", async ([view, tool], { page }) => {
  await page.goto("/search");
  await expect(rail(page, view)).toBeVisible();
  const held = await holdBack(page, new RegExp(`/_next/|/trpc/${tool}`));
  await rail(page, view).dispatchEvent("click");
  await expect
    .poll(() => held)
    .toEqual(expect.arrayContaining([`/trpc/${tool}`, expect.stringMatching(/\.js$/)]));
});

test("every view opens from the rail in the same document, and Back works, also after a reload", async ({
  page,
}) => {
  const documents: string[] = [];
  page.on("request", (request) => request.isNavigationRequest() && documents.push(request.url()));
  const expectView = async (label: string) => {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(label);
    await expect(page).toHaveTitle(`${label} · Porthole`);
  };
  await page.goto("/search");
  for (const { label } of VIEWS) {
    await rail(page, label).click();
    await expectView(label);
  }
  expect(documents).toHaveLength(1);

  await page.reload();
  for (const { label } of VIEWS.toReversed().slice(0, -1)) {
    await expectView(label);
    await page.goBack();
  }
  await expectView("Processes");
});

test("Back to an address that ends in a slash shows its view and its title", async ({ page }) => {
  await page.goto("/tools/");
  await rail(page, "Stacks").click();
  await expect(page).toHaveTitle("Stacks · Porthole");
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Stacks");
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tools");
  await expect(page).toHaveTitle("Tools · Porthole");
});

test("a run that is chosen before the next view is drawn opens in its own view", async ({
  page,
  porthole,
}) => {
  const id = await porthole.launch("cat");
  await page.goto("/processes");
  await expect(runRows(page)).toHaveCount(1);
  await runRows(page).evaluate((row) => {
    document.querySelector("nav a[href='/connect']").click();
    row.click();
  });
  await expect(page).toHaveURL(`/processes?id=${id}`);
  await expect(screen(page)).toBeVisible();
});

test("a run seen before is drawn with no answer from the server, and then carries on", async ({
  page,
  porthole,
}) => {
  const id = await porthole.launch("stty -echo; echo one; cat", { ...ON_TERMINAL, name: "first" });
  await porthole.launch("echo other; cat", { ...ON_TERMINAL, name: "second" });
  let mayConnect = Promise.resolve();
  await page.routeWebSocket(/stream/, (socket) => mayConnect.then(() => socket.connectToServer()));
  await page.goto(`/processes?id=${id}`);
  await expectLines(page, ["one"]);
  await runRows(page).filter({ hasText: "second" }).click();
  await expectLines(page, ["other"]);
  await porthole.call("write_process_input", { process_id: id, input_data: "two\n" });

  let admit = () => {};
  mayConnect = new Promise((resolve) => (admit = resolve));
  await runRows(page).filter({ hasText: "first" }).click();
  await expectLines(page, ["one"]);
  await page.locator(".xterm").click();
  await page.keyboard.type("three\n");
  admit();
  await expectLines(page, ["one", "two", "three"]);
});

test("a run that is passed over before it is drawn is not watched any longer", async ({ page, porthole }) => {
  const passed = await porthole.launch("cat", { name: "passed" });
  await porthole.launch("echo wanted; cat", { name: "wanted" });
  await holdBack(page, new RegExp(`get_process.*${passed}`));
  // No timer of the page gets to close the stream in the end.
  await page.addInitScript(() => {
    const wait = setTimeout;
    window.setTimeout = (action, ms) => (ms >= 5000 ? 0 : wait(action, ms));
  });
  await page.goto("/processes");
  const opened = page.waitForEvent("websocket", (socket) => socket.url().includes(passed));
  await runRows(page).filter({ hasText: "passed" }).click();
  const stream = await opened;
  await runRows(page).filter({ hasText: "wanted" }).click();
  await expectLines(page, ["wanted"]);
  await expect.poll(() => stream.isClosed()).toBe(true);
});

/** Opens bash, and notes every text that is ever shown as unconfirmed. */
async function openShell(page: Page, porthole) {
  const id = await porthole.launch("PS1='box$ ' exec bash --norc", ON_TERMINAL);
  await page.goto(`/processes?id=${id}`);
  await expectLines(page, ["box$"]);
  await expect(page.getByText("Ctrl+Shift+L")).toBeVisible();
  await page.evaluate(() => {
    const overlay = document.querySelector("[data-unconfirmed]");
    window.guesses = [];
    const note = () => overlay.textContent && window.guesses.push(overlay.textContent);
    new MutationObserver(note).observe(overlay, { childList: true });
  });
  return { id, takeGuesses: () => page.evaluate(() => window.guesses.splice(0)) };
}

test("a key is shown ahead of its echo, then replaced by it, and is recorded once", async ({
  far,
  porthole,
}) => {
  const { id, takeGuesses } = await openShell(far, porthole);
  await far.keyboard.type("echo hix");
  await far.keyboard.press("Backspace");
  expect((await takeGuesses())[0]).toBe("e");
  await expectLines(far, ["box$ echo hi"]);
  await expect(far.locator("[data-unconfirmed]")).toBeHidden();
  await far.keyboard.press("Enter");
  await expectLines(far, ["box$ echo hi", "hi", "box$"]);
  expect((await porthole.download(id)).toString().match(/echo/g)).toHaveLength(1);
});

test("a guess that is never echoed goes away", async ({ far, porthole }) => {
  const { takeGuesses } = await openShell(far, porthole);
  await far.keyboard.type(`bind '"q": ""'; clear; echo bound\n`);
  await expectLines(far, ["bound", "box$"]);
  await takeGuesses();
  // Guessing resumes after Enter only once every key has been answered, which "q" never is.
  let line = "box$ ";
  await expect(async () => {
    await far.keyboard.press("a");
    line += "a";
    expect(await takeGuesses()).toContain("a");
  }).toPass({ intervals: [1000], timeout: 30_000 });
  await far.keyboard.press("q");
  expect((await takeGuesses()).join()).toContain("q");
  await expect(far.locator("[data-unconfirmed]")).toBeHidden();
  await expectLines(far, ["bound", line]);
});

test.for([
  ["a password prompt", "read -rsp 'Password: ' x"],
  ["one that looks like the shell's", "read -rsp 'box$ ' x"],
  ["one with line editing", "read -ersp 'Your token > ' x"],
  [
    "one that answers with stars",
    "stty -echo; printf 'Say: '; while read -rn1 x && test -n \"$x\"; do printf '*'; done",
  ],
  ["a full-screen program", String.raw`printf '\033[?1049h\033[?2004hREADY\nbox$ '; read -r x`],
])("nothing is shown ahead at %s", async ([, command], { far, porthole }) => {
  const { takeGuesses } = await openShell(far, porthole);
  await far.keyboard.type(`clear; echo REA''DY; ${command}; echo "got \${#x}"\n`);
  await expect(screen(far)).toHaveText(/^READY\S+/);
  await takeGuesses();
  await far.keyboard.type("*hunter2\n", { delay: 60 });
  await expect(screen(far)).toContainText(/got \d/);
  expect(await takeGuesses()).toEqual([]);
});
