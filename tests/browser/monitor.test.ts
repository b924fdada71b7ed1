import type { Page } from "@playwright/test";
import { expectPresentable } from "../support/appearance";
import {
  button,
  expect,
  runHeader,
  runRows,
  selectedId,
  testOnSharedServer as test,
} from "../support/browser";
import { StackFolder } from "../support/stacks";
import { freePort } from "../support/system";
import { holdMemory, listenOn } from "../support/workloads";

const chart = (page: Page, name: string) => page.getByRole("figure", { name, exact: true });

test("a run's row and charts follow its use, and keep the peak after its end", async ({ page, porthole }) => {
  const port = await freePort();
  const id = await porthole.launch(`read -r _; ${listenOn(port)} & ${holdMemory(200)}; :`, {
    name: "grower",
  });
  await page.goto(`/processes?id=${id}`);
  const row = runRows(page).filter({ hasText: "grower" });
  await expect(row).toContainText(/CPU\d\.\d MB$/);
  await page.getByRole("tab", { name: "Metrics" }).click();
  await expect(page).toHaveURL(/tab=metrics/);

  await porthole.call("write_process_input", { process_id: id, input_data: "\n" });
  await expect(row).toContainText(new RegExp(`[23]\\d\\d MB\\+2:${port}`));
  await expect(chart(page, "Memory")).toContainText(/Peak [23]\d\d MB/);
  await expect(page.getByRole("table", { name: "Processes of the run" })).toContainText("Buffer.alloc");
  await expectPresentable(page);

  await porthole.call("kill_process", { process_id: id });
  await page.reload();
  await expect(chart(page, "Memory")).toContainText(/Peak [23]\d\d MB/);
  await expect(page.getByText(`It listened on ${port}.`)).toBeVisible();
});

test("a memory limit from the dialog stops the run, and its header says why", async ({ page }) => {
  await page.goto("/processes");
  await button(page, "Launch").first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Command").fill(holdMemory(200));
  await dialog.getByLabel("Memory limit").fill("lots");
  await button(dialog, "Launch").click();
  await expect(dialog).toContainText("Enter a number of megabytes");
  await dialog.getByLabel("Memory limit").fill("100");
  await button(dialog, "Launch").click();
  await expect(runHeader(page)).toContainText(
    /Failed.*Stopped by Porthole\. It used \d+ MB of memory, over its limit of 100 MB/,
  );
});

test("Hosts shows the box, and a port that opens leads to its run", async ({ page, porthole }) => {
  await page.goto("/processes");
  await page.getByRole("navigation").getByRole("link", { name: "Hosts" }).click();
  for (const name of ["CPU", "Memory", "Load", "Network"]) await expect(chart(page, name)).toBeVisible();
  await expect(page.getByRole("list", { name: "Disks" })).toContainText("% full");
  await expect(page.getByRole("table", { name: "Top processes" }).getByRole("row")).toHaveCount(11);

  const port = await freePort();
  const id = await porthole.launch(listenOn(port), { name: "site" });
  const link = page
    .getByRole("table", { name: "Listening ports" })
    .getByRole("row", { name: new RegExp(`^${port} `) })
    .getByRole("link", { name: "site", exact: true });
  await expect(link).toBeVisible();
  await expectPresentable(page);
  await link.click();
  await expect.poll(() => selectedId(page)).toBe(id);
});

test("crashes notify only those who ask, and a crash loop notifies once", async ({ page, porthole }) => {
  // A headless browser shows no notifications, so this stands in for the desktop.
  await page.addInitScript(() => {
    window.shown = [];
    window.Notification = class extends EventTarget {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        super();
        window.shown.push(Object.assign(this, { text: `${title}: ${body}` }));
      }
    };
  });
  const shown = () => page.evaluate(() => window.shown.map(({ text }) => text));
  await page.goto("/processes");
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
  await porthole.run("exit 1", { name: "unheard" });
  await expect(runRows(page).filter({ hasText: "unheard" })).toContainText("Exit 1");

  await button(page, "Notifications").click();
  await expect(button(page, "Notifications")).toHaveAttribute("aria-pressed", "true");
  const { token } = await porthole.call("token_create", { label: "agent", agent: true });
  await porthole.call(
    "launch_process",
    { command: "false", wait_for_completion: true },
    { authorization: `Bearer ${token}` },
  );
  await porthole.run("true");
  await porthole.call("kill_process", { process_id: await porthole.launch("sleep 300") });
  const { process_id } = await porthole.run("exit 3", { name: "api" });
  await expect.poll(shown).toEqual(["api crashed: It exited with code 3."]);

  const stack = new StackFolder(
    porthole,
    "processes:\n  flaky:\n    command: exit 7\n    availability: {restart: always}\n",
  );
  await stack.up();
  await expect.poll(async () => (await stack.services()).flaky.restarts).toBeGreaterThan(4);
  await stack.down();
  const texts = await shown();
  expect(texts.filter((text) => text.includes("is in a crash loop:"))).toEqual([texts.at(-1)]);

  const plain = await porthole.launch("exit 8", { name: "solo", restart: "always" });
  await expect
    .poll(
      async () =>
        (await porthole.call("list_processes", { query: "solo" })).processes[0]?.supervision?.restarts,
    )
    .toBeGreaterThan(4);
  await porthole.call("kill_process", { process_id: plain });
  const later = await shown();
  expect(later.filter((text) => text.includes("solo is in a crash loop:"))).toEqual([later.at(-1)]);

  await page.evaluate(() => window.shown[0].dispatchEvent(new Event("click")));
  await expect.poll(() => selectedId(page)).toBe(process_id);
});
