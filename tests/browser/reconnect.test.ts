import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { WebSocketRoute } from "@playwright/test";
import {
  expect,
  expectLines,
  ON_TERMINAL,
  openRun,
  runHeader,
  runRows,
  screen,
  screenLines,
  socketsOpenedBy,
  test,
} from "../support/browser";

test("a closed tab and a killed server lose neither the process nor a byte", async ({
  context,
  page,
  porthole,
}) => {
  const script = "echo before; until test -e down; do sleep 0.02; done; echo meanwhile; touch printed; cat";
  const id = await porthole.launch(script, ON_TERMINAL);
  const { pid } = await porthole.call("get_process", { process_id: id });
  const closed = await context.newPage();
  await openRun(closed, id);
  await expectLines(closed, ["before"]);
  await closed.close();
  let eventsMayConnect = Promise.resolve();
  await page.routeWebSocket(/trpc/, (socket) => eventsMayConnect.then(() => socket.connectToServer()));
  await openRun(page, id);
  await expectLines(page, ["before"]);

  await expect(page.getByText("Connected")).toBeVisible();
  let admitEvents = () => {};
  eventsMayConnect = new Promise((resolve) => (admitEvents = resolve));
  await porthole.crash();
  await expect(page.getByText("Reconnecting to Porthole.")).toBeVisible();
  await expect(page.getByText("Output paused")).toBeVisible();
  await page.locator(".xterm").click();
  await page.keyboard.type("never sent\n");
  await page.getByRole("navigation").getByRole("link", { name: "Hosts" }).click();
  await expect(page.getByText("That cannot be opened until the server is back.")).toBeVisible();
  writeFileSync(join(porthole.project, "down"), "");
  await expect.poll(() => existsSync(join(porthole.project, "printed"))).toBe(true);
  await porthole.start();
  await porthole.run("true", { name: "launched unseen" });

  // The stream is back first. Were it replaced when the events return, keys typed just then would be lost.
  await expectLines(page, ["before", "meanwhile"]);
  const laterSockets = socketsOpenedBy(page);
  admitEvents();
  await expect(page.getByText("Reconnecting to Porthole.")).toBeHidden();
  await expect(runRows(page)).toHaveText([/echo before/, /launched unseen/]);
  await expect(page.getByText("Output paused")).toBeHidden();
  await expect(runHeader(page)).toContainText(`pid ${pid}`);
  await page.locator(".xterm").click();
  await page.keyboard.type("after\n");
  await expectLines(page, ["before", "meanwhile", "after", "after"]);
  expect(laterSockets.filter((url) => url.includes("/stream"))).toEqual([]);
});

test("a stream that has died in silence is replaced when the events socket is lost", async ({
  page,
  porthole,
}) => {
  const id = await porthole.launch("echo before; read -r _; echo after; sleep 300");
  const eventSockets: WebSocketRoute[] = [];
  const streamServers: WebSocketRoute[] = [];
  await page.routeWebSocket(/trpc/, (socket) => {
    socket.connectToServer();
    eventSockets.push(socket);
  });
  await page.routeWebSocket(/stream/, (socket) => void streamServers.push(socket.connectToServer()));
  await openRun(page, id);
  await expectLines(page, ["before"]);
  await expect(page.getByText("Connected")).toBeVisible();

  for (const server of streamServers) server.onMessage(() => undefined);
  await porthole.call("write_process_input", { process_id: id, append_newline: true });
  await Promise.all(eventSockets.map((socket) => socket.close()));
  await expectLines(page, ["before", "after"]);
});

test.for([
  { from: "a replay", prelude: "" },
  { from: "a snapshot", prelude: "seq 100000; " },
])(
  "a full-screen program is redrawn from $from at another window size",
  async ({ prelude }, { context, page, porthole }) => {
    const ticker = String.raw`printf '\033[?1049h\033[HHEADER'; for i in $(seq 3000); do printf '\033[3;1Htick %s' $i; sleep 0.1; done`;
    const id = await porthole.launch(prelude + ticker, ON_TERMINAL);
    const { pid } = await porthole.call("get_process", { process_id: id });
    const tick = async (viewer = page): Promise<number> =>
      Number((await screenLines(viewer))[1]?.split(" ")[1]);
    await openRun(page, id);
    await expect(screen(page)).toContainText("tick");
    const lastSeen = await tick();
    await page.close();

    const reopened = await context.newPage();
    await reopened.setViewportSize({ width: 800, height: 480 });
    await openRun(reopened, id);
    await expect.poll(() => screen(reopened).locator("> div").count()).toBeLessThan(20);
    await expect.poll(() => tick(reopened)).toBeGreaterThan(lastSeen);
    expect(await screenLines(reopened)).toEqual(["HEADER", expect.stringMatching(/^tick \d+$/)]);
    await expect(runHeader(reopened)).toContainText(`pid ${pid}`);
  },
);
