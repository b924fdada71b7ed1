import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible, expectPresentable } from "../support/appearance";
import {
  button,
  chooseCommand,
  expect,
  runHeader,
  runRows,
  screen,
  signIn,
  testOnSharedServer as test,
} from "../support/browser";
import { ROOT } from "../support/porthole";
import { StackFolder, untilFile, upStack } from "../support/stacks";
import { addPerson } from "../support/team";

const service = (page: Page, name: string) =>
  page.getByRole("region", { name: "Services" }).getByRole("button", { name: new RegExp(`^${name}\\b`) });
const mergedLog = (page: Page) => page.getByRole("region", { name: "Merged log" });
const nextStep = (page: Page) => page.getByRole("region", { name: "Next step" });
const logFilter = (page: Page) => page.getByRole("group", { name: "Filter by service" });

test("the example shop starts with one click, is broken and mended, and takes an edit", async ({
  page,
  porthole,
}) => {
  const inProject = (name: string) => join(porthole.project, name);
  cpSync(join(ROOT, "examples", "shop"), porthole.project, { recursive: true });
  rmSync(inProject("data"), { recursive: true, force: true });
  mkdirSync(inProject("data"));
  writeFileSync(inProject("data/break-api"), "");

  await page.goto("/processes");
  await expect(nextStep(page)).toContainText("The project has a process-compose.yaml");
  await button(page, "Start it").click();
  await expect(service(page, "web")).toContainText("Waiting for api to be healthy.");
  await expect(service(page, "api")).toContainText('got status 503, not 200: "data/break-api exists"');
  rmSync(inProject("data/break-api"));
  for (const name of ["api", "web", "worker"]) await expect(service(page, name)).toContainText("Ready");
  const web = (await porthole.call("stack_list", {})).stacks[0].ports.WEB;
  await expect(service(page, "web")).toContainText(`:${web}`);

  await fetch(`http://127.0.0.1:${web}`, { method: "POST", redirect: "manual" });
  await expect(mergedLog(page)).toContainText(/Created data.*POST \/.*Took order 1.*Shipped order 1/);
  await button(logFilter(page), "worker").click();
  await expect(mergedLog(page)).toContainText(/^(?!.*Took order).*Shipped order 1/);
  await expect(page).toHaveURL(/only=worker/);

  writeFileSync(inProject("data/break-worker"), "");
  await expect(service(page, "worker")).toContainText(/Crash loop\s*\d+ restarts/);
  await expect(mergedLog(page)).toContainText(/jammed.*Exited with code 1.*Started.*jammed/);
  await page.getByRole("radio", { name: "Errors" }).click();
  await expect(page.getByRole("region", { name: "Errors" })).toContainText(/\d+×The conveyor is jammed/);
  const failingMark = page.getByRole("img", { name: "A service is failing" });
  await expect(failingMark).toBeVisible();
  await page.getByRole("navigation").getByRole("link", { name: "Processes" }).click();
  await expect(nextStep(page)).toContainText("worker is failing in shop");
  await button(page, "See why").click();
  await expect(screen(page)).toContainText("The conveyor is jammed");
  await chooseCommand(page, "share", /Share this run/);
  await button(page, "Create link").click();
  // The link is for the failed run, and stays on show while the service moves on to another.
  rmSync(inProject("data/break-worker"));
  const { stack_id } = (await porthole.call("stack_list", {})).stacks[0];
  await porthole.call("stack_control", { stack_id, service: "worker", action: "restart" });
  await expect(screen(page)).toContainText("Waiting for orders");
  await expect(page.getByRole("dialog")).toContainText("/login?token=");
  await page.keyboard.press("Escape");
  await button(page, "Merged log").click();
  await button(page, "Restart worker").click();
  await expect(service(page, "worker")).toContainText("Ready");
  await expect(failingMark).toBeHidden();

  const file = inProject("process-compose.yaml");
  const original = readFileSync(file, "utf8");
  writeFileSync(file, original.replace("      migrate:", "      nowhere:"));
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    /process-compose.yaml, line \d+: api depends on nowhere/,
  );
  writeFileSync(file, original.replace("node web.mjs", "echo edited; node web.mjs\n    colour: blue"));
  await page.getByText("1 warning about the file").click();
  await expect(page.getByRole("region", { name: "Warnings" })).toContainText("colour");
  await expect(service(page, "web")).toContainText("Edited");
  await expect(page.getByRole("list", { name: "Changes" })).toHaveText("Restart web");
  await expectPresentable(page);
  await button(page, "Apply").click();
  await service(page, "web").click();
  await expect(screen(page)).toContainText("edited");
  await page.getByRole("tab", { name: "Metrics" }).click();
  await expect(page.getByRole("radio", { name: "Latest run" })).toBeChecked();

  await service(page, "worker").click();
  await page.getByRole("radio", { name: "All runs" }).click();
  await runRows(page).filter({ hasText: "Exit code 1" }).first().click();
  await expect(screen(page)).toContainText("The conveyor is jammed");
  await runHeader(page).getByRole("link", { name: "Stack shop" }).click();
  await expect(screen(page)).toContainText("Waiting for orders");
  await expectAccessible(page);

  await button(page, "Stop the stack").click();
  await expect(page.getByRole("listbox", { name: "Stacks" })).toContainText("3 stopped, 1 completed");
  await button(page, "Remove from the list").click();
  await expect(page.getByText("No stacks yet")).toBeVisible();
});

test("a file opens by its path, and the palette starts a task or a script", async ({ page, porthole }) => {
  const tasks = ["lint", "pack"].map((label) => ({ label, type: "shell", command: `echo did ${label}` }));
  const folder = new StackFolder(porthole, {
    "bad.yaml": "processes:\n  a:\n    command: x\n    depends_on: { b: {} }\n",
    Procfile: "one: echo from the Procfile\n",
    ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks }),
    "package.json": JSON.stringify({ scripts: { greet: "echo hello there" } }),
    ".npmrc": "update-notifier=false\n",
  });
  cpSync(folder.directory, porthole.project, { recursive: true });

  await page.goto("/stacks");
  await button(page, "Open a file").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Path on the box").fill("bad.yaml");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("alert")).toContainText("bad.yaml, line 4: a depends on b");
  await dialog.getByLabel("Path on the box").fill(folder.directory);
  await page.keyboard.press("Enter");
  await button(dialog, "Start").click();
  await expect(mergedLog(page)).toContainText("from the Procfile");

  const choose = async (name: string) => {
    await page.keyboard.press("Control+k");
    await page.getByRole("dialog").getByRole("option", { name }).click();
  };
  await choose("Start lint");
  await expect(mergedLog(page)).toContainText("did lint");
  await expect(service(page, "pack")).toContainText("Stopped");
  await choose("Start npm run greet");
  await expect(runHeader(page)).toContainText("Completed");
  await expect(screen(page)).toContainText("hello there");
});

test("a tasks file with no default asks which to run, and a failure keeps its mark when another is stopped", async ({
  page,
  porthole,
}) => {
  const commands = { watch: "sleep 300", check: "exit 1", publish: "touch published" };
  const tasks = Object.entries(commands).map(([label, command]) => ({ label, type: "shell", command }));
  await using stack = new StackFolder(porthole, { ".vscode/tasks.json": JSON.stringify({ tasks }) });
  await page.goto("/stacks");
  await button(page, "Open a file").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Path on the box").fill(stack.file);
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("Choose which to start.");
  await expect(button(dialog, "Start")).toBeDisabled();
  await button(dialog, "Start only watch").click();
  await expect(service(page, "watch")).toContainText("Running");
  await expect(page).toHaveURL(/[?&]id=/);
  stack.id = new URL(page.url()).searchParams.get("id");

  await button(page, "Start check").click();
  await expect(service(page, "check")).toContainText("Failed");
  await button(page, "Stop watch").click();
  await expect(service(page, "watch")).toContainText("Stopped");
  await expect(page.getByRole("img", { name: "A service is failing" })).toBeVisible();
  await expect(service(page, "publish")).toContainText("Stopped");
  await expect(button(page, "Start the stack")).toHaveCount(0);
});

test("a stack's Restart finishes though the page is reloaded in the middle", async ({ page, porthole }) => {
  const shutdown = {
    command: `echo >> stopping; ${untilFile("release")}; kill $$(cat pid)`,
    timeout_seconds: 60,
  };
  const web = { command: "echo $$$$ >pid; echo >> started; exec sleep 300", shutdown };
  await using stack = await upStack(porthole, JSON.stringify({ processes: { web } }));
  await page.goto(`/stacks?id=${stack.id}`);
  await expect.poll(() => stack.lines("started")).toHaveLength(1);
  await button(page, "Restart the stack").click();
  await expect.poll(() => stack.lines("stopping")).toHaveLength(1);
  await page.reload();
  stack.write("release", "");
  await expect.poll(() => stack.lines("started")).toHaveLength(2);
  await expect(service(page, "web")).toContainText("Running");
});

test("a viewer follows a flood and a server's restart, with no controls or refusals", async ({
  page,
  context,
  porthole,
}) => {
  const processes = {
    loud: { command: `${untilFile("go")}; seq 200000; sleep 100` },
    quiet: { command: `echo '<img src=x>'; ${untilFile("again")}; echo still here; sleep 100` },
  };
  await using stack = await upStack(porthole, JSON.stringify({ processes }));
  const viewer = await addPerson(porthole, "watcher", "viewer");
  await signIn(context, viewer.token);
  const refused = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  await page.goto(`/stacks?id=${stack.id}`);
  await expect(mergedLog(page)).toContainText("<img src=x>");
  stack.write("go", "");
  await expect(mergedLog(page).getByText("200000", { exact: true })).toBeInViewport();

  await porthole.crash();
  await porthole.start();
  stack.write("again", "");
  await expect(mergedLog(page).getByText("still here")).toBeInViewport();
  await mergedLog(page).press("Home");
  await expect(button(page, "Paused. Follow the log")).toBeVisible();
  await expect(mergedLog(page)).toContainText("1.2 MB of output skipped");
  await button(page, "Hide loud").click();
  await expect(mergedLog(page)).toContainText(/^(?!.*loud).*still here/);

  await service(page, "quiet").click();
  await expect(screen(page)).toContainText("still here");
  await expect(
    page.getByRole("button", { name: /^(Start|Stop|Restart|Open a file|Apply|End input)/ }),
  ).toHaveCount(0);
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("dialog").getByRole("option", { name: "2 running" })).toBeVisible();
  await expect(page.getByRole("dialog").getByRole("option", { name: /^(Start|Stop) / })).toHaveCount(0);
  expect(refused).toEqual([]);
});

test("a place in one run's output is not carried to another service, run or stack", async ({
  page,
  porthole,
}) => {
  const Procfile = "api: echo api; sleep 600\nweb: echo web; sleep 600";
  await using stack = await upStack(porthole, { Procfile });
  await using other = await upStack(porthole, { Procfile });
  await stack.until({ api: "running", web: "running" });
  const path = `/stacks?id=${stack.id}`;
  const openMarked = async (more = "") => {
    await page.goto(`${path}&service=api&line=0&bytes=0-3${more}`);
    await expect(page.getByRole("tab", { name: "History" })).toHaveAttribute("aria-selected", "true");
  };

  await openMarked("&text=api&at=5");
  await service(page, "web").click();
  await expect(page).toHaveURL(`${path}&service=web`);
  await expect(screen(page)).toContainText("web");

  await openMarked();
  await stack.control("api", "restart");
  await expect(page).toHaveURL(`${path}&service=api`);

  await openMarked();
  await page
    .getByRole("listbox")
    .getByRole("option", { name: (await other.status()).name })
    .click();
  await expect(page).toHaveURL(`/stacks?id=${other.id}`);
});

test("on a phone, an open service takes the place of the list, so that its log has room", async ({
  page,
  porthole,
}) => {
  const file = JSON.stringify({ processes: { job: { command: "seq -f 'line %g' 8; exit 1" } } });
  await using stack = await upStack(porthole, file);
  await stack.until({ job: "failed" });
  await page.setViewportSize({ width: 390, height: 780 });
  await page.goto(`/stacks?id=${stack.id}`);
  await service(page, "job").click();
  await page.getByRole("tab", { name: "Logs" }).click();
  for (const line of ["line 5", "line 8"])
    await expect(page.getByRole("tabpanel").getByText(line, { exact: true })).toBeInViewport({ ratio: 1 });
  await button(page, "Merged log").click();
  await expect(service(page, "job")).toBeInViewport();
});
