import { expectPresentable } from "../support/appearance";
import {
  button,
  chooseCommand,
  expect,
  openRun,
  runHeader,
  runRows,
  screen,
  testOnSharedServer as test,
} from "../support/browser";
import { StackFolder, upStack } from "../support/stacks";

test("a stack shows which file restarted a service, and when a job runs next", async ({ page, porthole }) => {
  await using stack = await upStack(
    porthole,
    `processes:
      api: {command: sleep 300, watch: {paths: [{path: .}]}}
      assets: {command: echo built, watch: {paths: [{path: ., include: ["*.css"]}]}}
      lint: {command: exit 1, watch: {paths: [{path: ., include: ["*.css"]}]}}
      backup: {command: echo saved, schedule: {interval: 3h}}`,
    { wait: true },
  );
  await page.goto(`/stacks?id=${stack.id}`);
  const service = (name: string) =>
    page.getByRole("region", { name: "Services" }).getByRole("button", { name: new RegExp(`^${name}\\b`) });
  stack.write("src/routes.ts", "");
  await expect(service("api")).toContainText("Restarted for src/routes.ts");
  await expect(service("assets")).toContainText("Watching");
  await expect(service("lint")).toContainText(/Failed.*Watching/);
  await expect(service("backup")).toContainText(/Scheduled.*Next run in 2h 59m/);
  await service("backup").click();
  await expectPresentable(page);

  const pane = page.getByRole("region", { name: "Service", exact: true });
  await button(pane, "Stop backup").click();
  await expect(pane).not.toContainText("Next run");
});

test("a run launched with watched paths is followed to its next run, and stopped between two", async ({
  page,
  porthole,
}) => {
  const folder = new StackFolder(porthole, { "src/word": "first" });
  await openRun(page, (await porthole.run("true")).process_id);
  await chooseCommand(page, "launch a", /Launch a process/);
  await page.getByLabel("Command", { exact: true }).fill("cat src/word");
  await page.getByLabel("Directory").fill(folder.directory);
  await page.getByRole("radio", { name: "On failure" }).click();
  await page.getByLabel("Watched paths").fill("src/{word,other}*, .env");
  await expectPresentable(page);
  await button(page.getByRole("dialog"), "Launch").click();
  await expect(runHeader(page)).toContainText("It runs again when a watched file changes.");

  folder.write("src/word", "second");
  await expect(screen(page)).toContainText("second");
  await expect(runHeader(page)).toContainText("Restarted for src/word");
  await expect(runRows(page).first()).toContainText("Completed, watching");
  await expectPresentable(page);
  await button(runHeader(page), "Stop").click();
  await expect(runHeader(page)).not.toContainText("It runs again");
});
