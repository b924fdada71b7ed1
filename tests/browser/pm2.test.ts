import { cpSync } from "node:fs";
import { expectAccessible } from "../support/appearance";
import { button, expect, testOnSharedServer as test } from "../support/browser";
import { StackFolder } from "../support/stacks";

test("a project's pm2 and Compose files are offered, and the Open dialog chooses env_NAME", async ({
  page,
  porthole,
}) => {
  const folder = new StackFolder(porthole, {
    "ecosystem.config.js": `module.exports = {apps: [
      {name: "api", script: "api.js", instances: 2, env: {MODE: "dev"}, env_production: {MODE: "live"}},
      {name: "site", script: "serve"},
    ]}`,
    "api.js": 'console.log("mode is", process.env.MODE); setInterval(() => {}, 1000);',
    "compose.yaml": "services: {db: {image: postgres}}",
  });
  cpSync(folder.directory, porthole.project, { recursive: true });

  await page.goto("/");
  await expect(button(page, "Start ecosystem.config.js")).toContainText("pm2 apps");
  await expect(button(page, "Start compose.yaml")).toContainText("docker compose up");

  await page.goto("/stacks");
  await button(page, "Open a file").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Path on the box").fill(".");
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("api is in cluster mode");
  await dialog.getByLabel("Variables").selectOption("env_production");
  await expectAccessible(page);
  await button(dialog, "Start").click();
  await expect(page.getByRole("region", { name: "Merged log" })).toContainText("mode is live");
});
