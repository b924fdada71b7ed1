import { join } from "node:path";
import { expectPresentable } from "../support/appearance";
import { button, expect, testOnSharedServer as test } from "../support/browser";
import { ROOT } from "../support/porthole";
import { ensurePrograms } from "../support/programs";
import { upStack } from "../support/stacks";

const program = (name: string) => join(ROOT, "tests", "fixtures", "logging", name);
const rowsOf = (page) => page.getByRole("region", { name: "Records" }).getByRole("listitem");
const CAUSE =
  'java.lang.IllegalStateException: bad port: java.lang.NumberFormatException: For input string: "eighty"';

test("real pino, Python and Java are read as records, filtered, followed and grouped", async ({
  page,
  porthole,
}) => {
  ensurePrograms({ python3: "python3" });
  const processes = {
    api: { command: `${process.execPath} ${program("api.mjs")}` },
    worker: { command: `/usr/bin/env python3 ${program("worker.py")}` },
    billing: { command: `java ${program("Billing.java")}` },
  };
  await using stack = await upStack(porthole, {
    "process-compose.yaml": JSON.stringify({ processes }),
    requests: "req-1\n",
  });
  await stack.until({ billing: "failed" });
  const rows = rowsOf(page);

  await page.goto("/");
  await expect(page.getByRole("region", { name: "Next step" })).toContainText(CAUSE);
  await expect(page.getByRole("region", { name: "Recent failures" })).toContainText(CAUSE);

  await page.goto(`/stacks?id=${stack.id}`);
  await expect(page.getByRole("button", { name: /^worker.*2 errors/ })).toBeVisible();
  await page.getByRole("radio", { name: "Logs" }).click();
  await page.getByLabel("Level", { exact: true }).selectOption("error");
  await expect(rows).toHaveCount(4);
  await expect(rows.filter({ hasText: "billing" })).toContainText(CAUSE);
  await expect(rows.filter({ hasText: "charge req-12" })).toContainText("KeyError: 'card'");
  stack.write("requests", "req-1\nreq-2\n");
  await expect(rows.last()).toContainText("checkout failed: TypeError: no cart for req-2");

  await page.getByLabel("Text or field").fill("req.id=req-1");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/where=/);
  await page.reload();
  await expect(rows).toHaveText([/no cart for req-1/]);
  await rows.getByRole("button", { expanded: false }).click();
  await expect(rows).toContainText("api.mjs:");
  await expectPresentable(page);

  await rows.getByRole("link", { name: "req-1", exact: true }).click();
  await expect(rows).toHaveCount(3);
  const ofWorker = rows.filter({ hasText: "worker" });
  await ofWorker.getByRole("button").click();
  await expect(ofWorker).toContainText('return {}["card"]');
  await ofWorker.getByRole("link", { name: "Show in the raw output" }).click();
  await expect(page.getByRole("tabpanel", { name: "History" })).toContainText(
    "- ERROR - could not charge req-1",
  );

  await page.goto(`/stacks?id=${stack.id}&tab=errors`);
  const groups = page.getByRole("region", { name: "Errors" }).getByRole("link");
  await expect(groups).toHaveCount(3);
  await expect(groups.first()).toContainText("2×checkout failed");
  await expectPresentable(page);
  await groups.filter({ hasText: "billing" }).click();
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText(
    `Likely cause: ${CAUSE}`,
  );
});

test("a run's records pause, page back, and jump to a moment", async ({ page, porthole }) => {
  const process_id = await porthole.launch(
    `seq -f 'INFO line %g' 450; while read line; do echo "$line"; done`,
  );
  const say = (line: string) => porthole.call("write_process_input", { process_id, input_data: `${line}\n` });
  const rows = rowsOf(page);
  await page.goto(`/processes?id=${process_id}&tab=logs`);
  await expect(page.getByText("450 records")).toBeVisible();
  await expect(rows.last()).toContainText("line 450");
  await expect(rows.last()).toBeInViewport();

  await page.getByRole("region", { name: "Records" }).evaluate((pane) => pane.scrollTo(0, 0));
  await expect(rows).toHaveCount(400);
  await expect(rows.filter({ hasText: "line 251" })).toBeInViewport();

  // The histogram's bars are whole seconds, and grow longer with the log.
  const { buckets, step_ms } = await porthole.call("log_count", { process_id });
  await expect.poll(Date.now).toBeGreaterThan(buckets.at(-1).time + 2 * step_ms);
  await say("ERROR <b>late</b>");
  const bar = page
    .getByRole("toolbar", { name: "Records over time" })
    .getByRole("button", { name: /: 1 error$/ });
  await expect(bar).toBeVisible();
  await expect(rows.last()).toContainText("line 450");
  await button(page, "Paused. Follow").click();
  await expect(rows.last()).toContainText("<b>late</b>");

  await rows.last().getByRole("button").click();
  await expect(rows.last().getByRole("link", { name: "Show in the raw output" })).toBeInViewport();

  await bar.click();
  await expect(rows).toHaveText([/late/]);
  await button(page, "Earlier records").click();
  await expect(rows).toHaveCount(201);
  await say("WARN last");
  await expect(page.getByText("452 records")).toBeVisible();
  await button(page, "Later records").click();
  await expect(rows.last()).toContainText("last");

  await page.getByLabel("Time", { exact: true }).selectOption("range");
  await page.getByLabel("To", { exact: true }).fill("2020-01-01T12:00:30");
  await expect(page.getByText("No record matches.")).toBeVisible();
  await page.setViewportSize({ width: 390, height: 760 });
  await button(page, "Clear the filters").click();
  await expect(rows.last()).toContainText("last");
  await expectPresentable(page);
});
