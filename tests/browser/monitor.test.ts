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
