import { writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { VIEWS } from "../../components/shell/views";
import { expectAccessible, expectPresentable } from "../support/appearance";
import {
  button,
  chooseCommand,
  expect,
  runRows,
  screen,
  testOnSharedServer as test,
} from "../support/browser";
import { upStack } from "../support/stacks";

const region = (page, name: string) => page.getByRole("region", { name, exact: true });

test("the first screen describes the box, offers one next step, and fetches no other view", async ({
  page,
  porthole,
}) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  // However slow this machine is, the page takes its wait for the events for a short one.
  await page.addInitScript(() => {
    const now = performance.now.bind(performance);
    performance.now = () => Math.min(now(), 2900);
  });
  await page.goto("/processes");
  await expect(region(page, "Overview").getByRole("heading", { level: 2 })).toHaveText(hostname());
  await expect(region(page, "Overview")).toContainText(/of [\d.]+ cores?/);
  await expect(region(page, "Start from this project")).toContainText("It has no stack file");
  await expect(region(page, "Next step")).toContainText("Try the example stack");
  await expect(page.locator("main .bg-accent-fill")).toHaveText(["Start it"]);
  await expectPresentable(page);
  expect(requests.filter((path) => !/^\/(_next|trpc|icon|processes$)/.test(path))).toEqual([]);
  expect(requests.filter((path) => /whoami|stack_list/.test(path)).toSorted()).toEqual([
    "/trpc/stack_list",
    "/trpc/whoami",
  ]);

  const dev = `node -e "require('net').createServer().listen(0, '127.0.0.1', () => console.log('serv' + 'ing'))"`;
  writeFileSync(join(porthole.project, "package.json"), JSON.stringify({ scripts: { lint: "true", dev } }));
  await page.setViewportSize({ width: 390, height: 780 });
  await page.reload();
  await expect(region(page, "Next step")).toContainText("Start npm run dev");
  await button(page, "Start it").click();
  await expect(screen(page)).toContainText("serving");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Processes");
  await button(page, "Back to the list").click();
  await button(page, "Overview of this box").click();
  await expect(region(page, "Overview")).toBeVisible();
  await button(page, "Back to the list").click();
  await expect(runRows(page)).toHaveCount(1);

  await page.setViewportSize({ width: 1280, height: 720 });
  await page.getByRole("navigation").getByRole("link", { name: "Processes" }).click();
  await expect(region(page, "Listening ports").getByRole("link").first()).toHaveText(/^:\d+ dev · project$/);
  await expect(region(page, "Next step")).toHaveCount(0);
});

test("the palette reaches every view and what lies inside them, and each is accessible", async ({
  page,
  porthole,
}) => {
  const { view_id } = await porthole.call("view_save", { name: "Night watch", tiles: [] });
  await page.goto("/search");
  await expect(page.getByText("Connected")).toBeVisible();
  for (const { label, path } of VIEWS) {
    await chooseCommand(page, label, new RegExp(`^${label}`));
    await expect(page).toHaveURL(path);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(label);
    await expectAccessible(page);
  }

  await chooseCommand(page, "night", /Night watch/);
  await expect(page).toHaveURL(`/views?id=${view_id}`);
  await chooseCommand(page, "add a tile", /Add a tile/);
  await expect(page.getByRole("dialog")).toContainText("tile");
  await page.keyboard.press("Escape");
  const places = {
    Audit: "/settings?section=audit",
    "New chat": "/agents?chat=new",
    "Explore Porthole": "/explorer?ide=porthole",
  };
  for (const [label, path] of Object.entries(places)) {
    await chooseCommand(page, label, new RegExp(`^${label}`));
    await expect(page).toHaveURL(path);
  }
});

test("a failure is flagged on the rail until its stack is stopped", async ({ page, porthole }) => {
  const file = join(porthole.project, "process-compose.yaml");
  writeFileSync(file, "processes:\n  web: { command: sleep 300 }\n  job: { command: exit 3 }\n");
  const { stack_id } = await porthole.call("stack_up", { file });
  await page.goto("/processes");
  const mark = page.getByRole("img", { name: "A service is failing" });
  await expect(region(page, "Next step")).toContainText(/job is failing.*Exited with code 3/);
  await expect(mark).toBeVisible();
  await porthole.call("stack_down", { stack_id });
  await expect(mark).toBeHidden();
  await expect(region(page, "Stacks")).toContainText("1 failed, 1 stopped");
});

test("a service's ended runs fold, and none is missed when the event socket is late", async ({
  page,
  porthole,
}) => {
  let admitEvents = () => {};
  const eventsMayConnect = new Promise((resolve) => (admitEvents = resolve));
  await page.routeWebSocket(/trpc/, (socket) => eventsMayConnect.then(() => socket.connectToServer()));
  await page.goto("/processes?q=flaky");
  await expect(page.getByText("No runs match")).toBeVisible();
  const flaky = "{ command: exit 1, availability: { restart: always, max_restarts: 2 } }";
  await using stack = await upStack(porthole, `processes:\n  flaky-a: ${flaky}\n  flaky-b: ${flaky}\n`);
  await stack.until({ "flaky-a": "failed", "flaky-b": "failed" });
  admitEvents();
  await expect(runRows(page)).toHaveText([/Show 2 earlier runs/, /Show 2 earlier runs/]);

  await runRows(page).first().getByText("Show 2 earlier runs").click();
  await expect(runRows(page)).toHaveCount(4);
  await runRows(page).nth(2).click();
  await expect(runRows(page).nth(2)).toHaveAttribute("aria-selected", "true");
  await page.getByRole("listbox", { name: "Runs" }).press("ArrowLeft");
  // The open run stays in the list.
  await expect(runRows(page)).toHaveCount(3);
  await page.keyboard.press("ArrowRight");
  await expect(runRows(page)).toHaveCount(4);
});

test("the first Tab offers to skip the rail", async ({ page }) => {
  await page.goto("/stacks");
  await expect(button(page, "Open a file")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(button(page, "Skip to the view")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(button(page, "Open a file")).toBeFocused();
});
