import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  chooseCommand,
  expect,
  expectClipboard,
  expectLines,
  openRun,
  runHeader,
  runRows,
  selectedId,
  test,
} from "../support/browser";
import { runnerPid } from "../support/system";

test("the launch dialog names each mistake, keeps the input, and passes every field on", async ({
  page,
  porthole,
}) => {
  await page.goto("/processes");
  await button(page, "Launch").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Directory")).toHaveAttribute("placeholder", porthole.project);

  await dialog.getByLabel("Environment").fill('GREETING="a=b #c"\n\nnonsense');
  await dialog.getByLabel("Timeout").fill("soon");
  await button(dialog, "Launch").click();
  await expect(dialog.getByRole("alert")).toHaveText([
    "Enter a command to run.",
    "Enter a number of seconds, or leave it empty.",
    "Line 3: this is not KEY=VALUE.",
  ]);

  await dialog
    .getByLabel("Command")
    .fill('echo "$GREETING"; basename "$PWD"; test -t 1 || echo piped; sleep 300');
  await dialog
    .getByLabel("Environment")
    .fill('# a comment\nexport GREETING="a=b #c" # note\nPATH=/opt/tools/bin:$PATH');
  await dialog.getByLabel("Timeout").fill("1");
  await dialog.getByLabel("Name").fill("greeter");
  await dialog.getByLabel("Directory").fill("later");
  await dialog.getByRole("radio", { name: "Pipes" }).click();
  await button(dialog, "Launch").click();
  await expect(dialog.getByRole("alert")).toContainText(join(porthole.project, "later"));

  mkdirSync(join(porthole.project, "later"));
  await dialog.getByLabel("Command").press("Enter");
  await expectLines(page, ["a=b #c", "later", "piped"]);
  await expect(runHeader(page)).toContainText("greeter");
  await expect(runHeader(page)).toContainText("Timed out");
});

test("a run can be stopped, restarted and killed, and says how it ended", async ({ page, porthole }) => {
  const first = await porthole.launch("test -e again && trap '' TERM; touch again; echo up; sleep 300");
  await openRun(page, first);
  await expectLines(page, ["up"]);
  await button(page, "Stop").click();
  await expect(runHeader(page)).toContainText("Stopped by");
  await expect(runHeader(page)).toContainText("SIGTERM");

  await button(page, "Restart").click();
  await expect(runHeader(page)).toContainText("Running");
  await expect.poll(() => selectedId(page)).not.toBe(first);
  await expectLines(page, ["up"]);
  await button(page, "Stop").click();
  await expect(runHeader(page)).toContainText("Stopping");
  await button(page, "Kill").click();
  await expect(runHeader(page)).toContainText("forced");
  await expect(runRows(page)).toHaveText([/Stopped/, /Stopped/]);
});

test("a run whose runner has died shows as lost", async ({ page, porthole }) => {
  await openRun(page, await porthole.launch("echo up; cat"));
  await expectLines(page, ["up"]);
  process.kill(runnerPid(porthole), "SIGKILL");
  await expect(runHeader(page)).toContainText("Its runner died");
  await expect(runRows(page)).toHaveText([/Lost/]);
  await expect(button(page, "Stop")).toBeHidden();
});

test("children that outlive a run are shown and can be stopped", async ({ page, porthole }) => {
  const { process_id } = await porthole.run("sleep 300 & echo started");
  await openRun(page, process_id);
  await expect(runRows(page)).toHaveText([/1 left running/]);
  await button(page, "Stop").click();
  await expect(runHeader(page)).not.toContainText("Left running");
  await expect(button(page, "Stop")).toBeHidden();
});

test("a failed run shows its code and owner, and gives its bytes and its link", async ({
  page,
  porthole,
}) => {
  const { token } = await porthole.call("token_create", { label: "Helper", agent: true });
  const input = { command: String.raw`printf '\033[1mcaf\351\n'; exit 7`, wait_for_completion: true };
  const { process_id } = await porthole.call("launch_process", input, { authorization: `Bearer ${token}` });
  await page.goto(`/processes?id=${process_id}&show=failed`);
  await expect(runHeader(page)).toContainText("Exit code 7");
  await expect(runHeader(page)).toContainText("Helper(agent)");
  await expect(runHeader(page)).toContainText(/Duration\d/);

  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download output" }).click();
  expect(readFileSync(await (await downloading).path(), "latin1")).toBe("\x1b[1mcaf\xe9\n");

  // As on plain http, where the page has no Clipboard API.
  await page.evaluate(() =>
    Object.defineProperty(navigator, "clipboard", { value: undefined, configurable: true }),
  );
  await button(page, "Copy link").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  await page.evaluate(() => Reflect.deleteProperty(navigator, "clipboard"));
  await expectClipboard(page, `${porthole.url}/processes?id=${process_id}`);
});

test("filters live in the URL, and apply to runs that arrive later", async ({ page, porthole }) => {
  await porthole.launch("sleep 300", { name: "billing server" });
  await porthole.run("exit 1", { name: "billing tests" });
  await porthole.run("true", { name: "lint" });
  await page.goto("/processes");
  await expect(runRows(page)).toHaveText([/billing server/, /lint/, /billing tests/]);

  await page.keyboard.press("/");
  await page.keyboard.type("BILLING");
  await expect(runRows(page)).toHaveText([/billing server/, /billing tests/]);
  await page.getByRole("radio", { name: "Failed" }).click();
  await expect(page).toHaveURL("/processes?q=BILLING&show=failed");
  await page.reload();
  await expect(runRows(page)).toHaveText([/billing tests/]);

  await porthole.run("exit 1", { name: "types" });
  await porthole.run("true", { name: "billing build" });
  await porthole.run("exit 2", { name: "billing smoke" });
  await expect(runRows(page)).toHaveText([/billing smoke/, /billing tests/]);

  await page.getByLabel("Filter runs").fill("absent");
  await button(page, "Clear filters").click();
  await expect(runRows(page)).toHaveCount(6);
});

test("an event is not undone by a list that was read before it", async ({ page, porthole }) => {
  const id = await porthole.launch("sleep 300", { name: "doomed" });
  await openRun(page, id);
  await expect(page.getByText("Connected")).toBeVisible();

  await page.route(/list_processes(?!.*ended).*doom/, async (route) => {
    const stale = await route.fetch();
    await porthole.call("kill_process", { process_id: id });
    await expect(runHeader(page)).toContainText("Stopped");
    await route.fulfill({ response: stale });
  });
  const answered = page.waitForResponse(/list_processes(?!.*ended).*doom/);
  await page.getByLabel("Filter runs").fill("doom");
  await (await answered).finished();

  // Its row can only appear in a list that has taken the stale answer in.
  await porthole.launch("sleep 300", { name: "doom again" });
  await expect(runRows(page)).toHaveText([/doom again/, /doomed.*Stopped/]);
});

test("a long list keeps old running processes on top, draws few rows, and pages to its end", async ({
  page,
  porthole,
}) => {
  await porthole.run("true", { name: "the oldest" });
  await porthole.launch("sleep 300", { name: "old server" });
  for (let batch = 0; batch < 5; batch += 1) {
    await Promise.all(Array.from({ length: 25 }, () => porthole.run("true")));
  }
  await page.goto("/processes");
  await expect(runRows(page).first()).toContainText("old server");
  expect(await runRows(page).count()).toBeLessThan(40);

  await expect(async () => {
    await page.getByRole("listbox", { name: "Runs" }).press("End");
    await expect(runHeader(page)).toContainText("the oldest", { timeout: 500 });
  }).toPass();
  await expect(runRows(page).last()).toContainText("the oldest");
});

test("the palette goes to views, finds runs and acts on the open one", async ({ page, porthole }) => {
  const id = await porthole.launch("sleep 300", { name: "database" });
  await page.goto("/processes");
  await expect(runRows(page)).toHaveCount(1);

  await chooseCommand(page, "connect", /Connect/);
  await expect(page).toHaveURL("/connect");
  await chooseCommand(page, "datab", /database/);
  await expect(page).toHaveURL(`/processes?id=${id}`);
  await expect(runHeader(page)).toContainText("Running");
  await chooseCommand(page, "stop", /Stop/);
  await expect(runHeader(page)).toContainText("Stopped");
  await chooseCommand(page, "launch a", /Launch a process/);
  await expect(page.getByLabel("Command", { exact: true })).toBeFocused();
});

test("the palette's highlight follows the best match, until it is moved", async ({ page, porthole }) => {
  await porthole.launch("sleep 300", { name: "launch" });
  await page.goto("/connect");
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  const options = page.getByRole("dialog", { name: "Command palette" }).getByRole("option");
  const highlighted = options.and(page.locator("[aria-selected=true]"));
  const searchWithLateRuns = async (meanwhile: () => Promise<unknown>) => {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route("**/trpc/list_processes*", (route) => released.then(() => route.continue()));
    await page.keyboard.press("Control+k");
    await page.keyboard.type("launch");
    await expect(highlighted).toHaveText(/^Launch a process/);
    await meanwhile();
    release();
    await expect(options.first()).toHaveText(/^launchRunning/);
    await page.unrouteAll({ behavior: "wait" });
  };

  await searchWithLateRuns(() => options.getByText("launch_process", { exact: true }).hover());
  await expect(highlighted).toHaveText(/^launch_process/);
  await page.mouse.move(0, 0);
  await page.keyboard.press("Escape");

  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await searchWithLateRuns(async () => {});
  await expect(highlighted).toHaveText(/^launchRunning/);
  await page.keyboard.press("Enter");
  await expect(runHeader(page)).toContainText("Running");
});

test("Restart says so when a later run has the name, and opens that one", async ({ page, porthole }) => {
  const first = await porthole.launch("echo up; sleep 300", { name: "web" });
  const { process_id: second } = await porthole.call("restart_process", { process_id: first });
  await page.goto(`/processes?id=${first}&line=0&bytes=0-2`);
  await button(page, "Restart").click();
  await expect(page.getByText("“web” is already running again, so nothing was restarted.")).toBeVisible();
  await expect(page).toHaveURL(`/processes?id=${second}`);

  const { stdout, stderr } = await porthole.cli(["restart", first]);
  expect([stdout, stderr]).toEqual([`${second}\n`, expect.stringContaining("nothing was restarted")]);
});

test("input that has ended stays ended, for every tab and after a server's restart", async ({
  page,
  porthole,
}) => {
  const process_id = await porthole.launch("echo up; cat; sleep 300");
  const other = await porthole.launch("echo up; cat; sleep 300");
  const input = page.getByLabel("Standard input");
  await openRun(page, other);
  await expect(input).toBeEnabled();
  await porthole.call("write_process_input", { process_id: other, close_stdin: true });
  await expect(input).toBeDisabled();

  await openRun(page, process_id);
  await button(page, "End input").click();
  await expect(input).toBeDisabled();
  await page.goto("about:blank");
  await porthole.stop();
  await porthole.start();
  await openRun(page, process_id);
  await expect(input).toBeDisabled();
  expect((await porthole.call("list_processes")).processes).toMatchObject([
    { stdin_closed: true },
    { stdin_closed: true },
  ]);
});
