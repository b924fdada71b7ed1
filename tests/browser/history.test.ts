import { expectPresentable } from "../support/appearance";
import { button, expect, expectClipboard, runRows, testOnSharedServer as test } from "../support/browser";

const marked = (page) => page.getByRole("region", { name: "Output history" }).locator("[aria-current]");

test("a hit opens its very line, and any line can be linked to", async ({ page, porthole }) => {
  const process_id = await porthole.launch(
    String.raw`seq 30000; printf '\033[31mé\033[0m\r\n10%%\r100%%\nthe \033[1mNeedle\033[0m <b>\nafter\n'; seq 30000`,
    { name: "build" },
  );
  await porthole.call("wait_for_process", { process_id });
  const other = await porthole.launch("seq -f 'needle %g' 120 >&2", { name: "noisy" });
  await porthole.call("wait_for_process", { process_id: other });

  await page.goto("/processes");
  await button(page, "Search all output").click();
  await page.getByLabel("Text to find").fill("needle");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The first 100 lines in 1 run")).toBeVisible();
  await button(page, "Show more").click();
  await expect(page.getByText("121 lines in 2 runs")).toBeVisible();

  await page.getByLabel("Text to find").fill("(");
  await button(page, "Regular expression").click();
  await expect(page.getByText("The search failed")).toBeVisible();
  await page.goto("/search?q=Ne%2Bdle|e 11.&regex=true&case=true");
  const hit = page.getByRole("region", { name: "build" }).getByRole("link");
  await expect(hit.locator("mark")).toHaveText("Needle");
  await expectPresentable(page);

  await hit.click();
  await expect(marked(page)).toHaveText("the Needle <b>");
  await expect(marked(page)).toBeInViewport();
  const [progressLine, hitLine, nextLine] = [168_907, 168_916, 168_939].map(
    (offset) => `${porthole.url}/processes?id=${process_id}&line=${offset}`,
  );
  await expect(page).toHaveURL(hitLine);
  await page.getByLabel("Output history").getByText("100%", { exact: true }).click();
  await expect(marked(page)).toHaveText("100%");
  await expect(page).toHaveURL(progressLine);
  await page.keyboard.press("j");
  await expect(page).toHaveURL(hitLine);
  await page.keyboard.press("j");
  await expect(page).toHaveURL(nextLine);
  await button(page, "Copy link to this line").click();
  await expectClipboard(page, nextLine);
  await page.reload();
  await expect(marked(page)).toHaveText("after");
  await expect(marked(page)).toBeInViewport();
});

test.for([
  [
    "200 KB into a line",
    String.raw`seq 40000 | tr '\n' ' '; printf 'far-away '; seq 40000 | tr '\n' ' '; echo`,
    "far-away",
  ],
  [
    "that later output draws over",
    String.raw`echo soon-gone; seq -f %0100g 490; printf '\033[491A\033[2Kover\n'`,
    "soon-gone",
  ],
  [
    "that is put together by cursor moves",
    String.raw`echo 'web Starting'; seq 300; printf '\033[301A\033[5GHealthy \n'`,
    "web Healthy",
  ],
])("a hit %s is in view on the page that it opens", async ([, command, query], { page, porthole }) => {
  await porthole.run(command, { name: query });
  await page.goto(`/search?q=${query}`);
  await page.getByRole("region", { name: query }).getByRole("link").click();
  const isInView = () =>
    marked(page).evaluate((line, text) => {
      const [range, node] = [new Range(), line.firstChild];
      range.setStart(node, node.textContent.indexOf(text));
      range.setEnd(node, range.startOffset + text.length);
      const { x, y, height } = range.getBoundingClientRect();
      return document.elementFromPoint(x + 1, y + height / 2) === line;
    }, query);
  for (const open of [() => page.waitForURL(/bytes=/), () => page.reload()]) {
    await open();
    await expect(marked(page)).toContainText(query);
    await expect.poll(isInView).toBe(true);
  }
});

test("the address never goes back to an earlier line while a slow page catches up", async ({
  page,
  porthole,
}) => {
  const { process_id } = await porthole.run("seq 60000");
  await page.goto(`/processes?id=${process_id}&line=168894`);
  await expect(marked(page)).toHaveText("30001");
  await page.getByLabel("Output history").focus();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });

  const lines = await page.evaluate(async () => {
    const seen = [];
    const lineNow = () => Number(new URLSearchParams(location.search).get("line"));
    navigation.addEventListener("currententrychange", () => seen.push(lineNow()));
    for (let step = 0; step < 40; step += 1) {
      const changed = new Promise((resolve) => navigation.addEventListener("currententrychange", resolve));
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
      await changed;
      // Each next key comes at another point in the drawing of the last.
      for (let frame = 0; frame < step % 4; frame += 1) await new Promise(requestAnimationFrame);
    }
    return seen;
  });
  expect(new Set(lines).size).toBeGreaterThan(10);
  expect(lines).toEqual(lines.toSorted((a, b) => a - b));
});

test("a run is pinned, unpinned and removed", async ({ page, porthole }) => {
  const process_id = await porthole.launch("echo kept", { name: "keeper" });
  await page.goto(`/processes?id=${process_id}&show=pinned&line=0`);
  await expect(page.getByText("No runs match")).toBeVisible();
  await button(page, "Pin this run").click();
  await expect(runRows(page).getByRole("img", { name: "Pinned" })).toHaveCount(1);
  await expectPresentable(page);
  await button(page, "Unpin this run").click();
  await expect(runRows(page)).toHaveCount(0);

  await button(page, "Remove this run").click();
  await button(page, "Remove").click();
  await expect(page.getByRole("region", { name: "Overview" })).toBeVisible();
  expect((await porthole.tryCall("get_process", { process_id })).status).toBe(404);
});
