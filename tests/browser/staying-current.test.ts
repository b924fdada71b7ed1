/** A view ends up current, whatever caused a change, and in whichever order its answers and events arrive. */
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { APIResponse, Page, Route } from "@playwright/test";
import { button, expect, rail, test } from "../support/browser";
import { newChat, scriptedAgent } from "../support/chats";
import { intellijPlugin, manifest, writeFiles } from "../support/ides";
import type { Porthole } from "../support/porthole";
import { APP } from "../support/previews";
import { addPerson } from "../support/team";

async function open(page: Page, name: string) {
  await rail(page, name).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
}

/** Call it before the page opens. It gives a wait for an event whose text matches. */
async function listen(page: Page) {
  await page.addInitScript(() => {
    window.heard = [];
    window.WebSocket = class extends WebSocket {
      constructor(...args) {
        super(...args);
        // After the page's own listeners.
        this.addEventListener("message", ({ data }) => setTimeout(() => window.heard.push(String(data))));
      }
    };
  });
  return (pattern: RegExp) =>
    page.waitForFunction((wanted) => window.heard.some((text) => wanted.test(text)), pattern);
}

/** The server answers the tool's next call at once, and the page gets that answer when the test says so. */
async function holdAnswer(page: Page, tool: string) {
  const isCall = (url: string) => url.includes(`/trpc/${tool}?`);
  let held: { route: Route; response: APIResponse } | undefined;
  await page.route(
    ({ href }) => isCall(href),
    async (route) => void (held = { route, response: await route.fetch() }),
    { times: 1 },
  );
  return {
    made: () => expect.poll(() => held !== undefined).toBe(true),
    deliver: () =>
      Promise.all([
        page.waitForEvent("requestfinished", (request) => isCall(request.url())),
        held.route.fulfill({ response: held.response }),
      ]),
  };
}

async function visit(page: Page, address: string) {
  await page.goto(address);
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
}

function addIde(porthole: Porthole, name: string) {
  const path = join(porthole.directory, name);
  writeFiles(path, intellijPlugin("core", ""));
  return porthole.call("arch_add_ide", { path });
}

test("a change that overtakes the read of a view that is not open is shown", async ({ page, porthole }) => {
  const hear = await listen(page);
  const answer = await holdAnswer(page, "view_list");
  await visit(page, "/tools");
  await rail(page, "Views").click();
  await answer.made();
  await open(page, "Tools");
  await porthole.call("view_save", { name: "latecomer", tiles: [] });
  await hear(/view\.changed/);
  await answer.deliver();

  await open(page, "Views");
  await expect(page.getByText("latecomer").first()).toBeVisible();
});

test("an IDE that is added while no view lists IDEs is shown, whatever changes after it", async ({
  page,
  porthole,
}) => {
  const hear = await listen(page);
  const card = page.getByRole("region", { name: "IDEs", exact: true });
  const { ide_id } = await addIde(porthole, "veteran");
  await visit(page, "/processes");
  await expect(card).toContainText("veteran");
  await open(page, "Tools");
  await addIde(porthole, "latecomer");
  await hear(/"name":"latecomer"[^}]*"state":"ready"/);
  await porthole.call("arch_refresh_ide", { ide_id });
  await hear(/"name":"veteran"[^}]*"revision":2/);

  await open(page, "Processes");
  await expect(card).toContainText("latecomer");
});

test("a port that opens while the run's figures are on their way is offered", async ({ page, porthole }) => {
  // The page gets only the first event with the port, as it would from a run that is idle.
  let isTold = false;
  await page.routeWebSocket(/trpc/, (socket) =>
    socket.connectToServer().onMessage((message) => {
      const hasPort = /process\.metrics.*"ports":\[\d/.test(String(message));
      if (!hasPort || !isTold) socket.send(message);
      isTold ||= hasPort;
    }),
  );
  const answer = await holdAnswer(page, "get_process_metrics");
  await visit(page, "/processes");
  const process_id = await porthole.launch(`read go; exec ${APP} 127.0.0.1:0`);
  await answer.made();
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  await expect.poll(() => isTold).toBe(true);
  await answer.deliver();
  await expect(page.getByRole("option").getByTitle(/^Open port/)).toBeVisible();
});

test("a chat shows the end of a command that ends while its output is on the way", async ({
  page,
  porthole,
}) => {
  await porthole.call("agent_save_acp", { key: "scripted", ...scriptedAgent() });
  const chat = await newChat(porthole, "acp:scripted");
  const answer = await holdAnswer(page, "read_process_history");
  await visit(page, `/agents?chat=${chat.id}`);
  await chat.send("terminal", { command: "until test -e go; do sleep 0.05; done; echo $((7 * 7)) lines" });
  await answer.made();
  writeFileSync(join(chat.directory, "go"), "");
  const block = page.getByRole("region", { name: "Timeline" }).getByRole("figure").last();
  await expect(block).toContainText("Completed");
  await answer.deliver();
  await expect(block).toContainText("49 lines");
});

test("the Explorer follows an install that is started with other extensions", async ({ page, porthole }) => {
  const root = writeFiles(join(porthole.directory, "fork"), {
    "server/product.json": JSON.stringify({ nameLong: "Fork", serverDataFolderName: ".fork-server" }),
    "server/out/server-main.js": `console.log("up"); setInterval(() => {}, 1000);`,
    "server/extensions/a/package.json": manifest("built-in"),
    "other/a/package.json": manifest("latecomer"),
  });
  const { ide_id } = await porthole.call("arch_add_ide", { path: join(root, "server") });
  await visit(page, `/explorer?ide=${ide_id}`);
  await expect(page.getByRole("status", { name: "Counts" })).toBeVisible();
  await porthole.launch(`${process.execPath} server/out/server-main.js --extensions-dir other`, {
    working_directory: root,
    wait_for_pattern: "up",
  });
  await porthole.call("arch_refresh_ide", { ide_id: "porthole" });
  await expect(page.getByRole("treeitem", { name: "latecomer" })).toBeVisible();
});

test("an agent is found once its program is installed, or the profile's PATH is known", async ({
  page,
  porthole,
}) => {
  const bin = join(porthole.userHome, "tools");
  mkdirSync(bin);
  // As slow as a version manager, so that the first list goes out before the shell has answered.
  writeFileSync(join(porthole.userHome, ".profile"), `sleep 0.5; PATH=${bin}:$PATH\n`);
  const install = (name: string) => symlinkSync(process.execPath, join(bin, name));
  const add = (key: string) => porthole.call("agent_save_acp", { key, name: key, command: key });
  const engine = (name: string) => page.getByRole("menuitemradio", { name });
  install("present");
  await visit(page, "/agents?chat=new");
  await button(page, "Engine: No engine").click();
  await add("present");
  await expect(engine("present")).toContainText("Not connected");
  await add("absent");
  await expect(engine("absent")).toContainText("Error");

  await page.keyboard.press("Escape");
  await open(page, "Tools");
  install("absent");
  await page.goBack();
  await page.getByRole("button", { name: /^Engine/ }).click();
  await expect(engine("absent")).toContainText("Not connected");
});

test("a shared view follows its owner's name", async ({ page, porthole }) => {
  const person = await addPerson(porthole, "before", "operator");
  await person.call("view_save", { name: "Theirs", tiles: [], shared: true });
  await visit(page, "/views");
  await expect(page.getByText("Shared by before").first()).toBeVisible();
  await porthole.call("user_update", { user_id: person.user_id, name: "after" });
  await expect(page.getByText("Shared by after").first()).toBeVisible();
});
