import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  button,
  expect,
  expectLines,
  ON_TERMINAL,
  openRun,
  runHeader,
  runRows,
  screen,
  screenLines,
  socketsOpenedBy,
  testOnSharedServer as test,
} from "../support/browser";

/** The text of each row that has a stderr mark beside it. */
async function markedLines(page: Page): Promise<string[]> {
  return page.locator(".xterm-screen").evaluate((terminal) => {
    const top = (element: Element): number => element.getBoundingClientRect().top;
    const marks = [...terminal.querySelectorAll("[aria-label=stderr]")].map(top);
    return [...terminal.querySelectorAll(".xterm-rows > div")]
      .filter((row) => marks.some((mark) => Math.abs(mark - top(row)) < 2))
      .map((row) => row.textContent.trim());
  });
}

test("a split character, a byte that is not UTF-8 and markup all show as they are", async ({
  page,
  porthole,
}) => {
  const markup = '{"tags": ["blue"]} [red] <b>x</b> &amp;';
  const script = String.raw`echo '${markup}'; stty -echo; printf 'wait\342\200'; read -r _; printf '\246done\ncaf\351\n'; echo still-here; sleep 300`;
  await openRun(page, await porthole.launch(script, ON_TERMINAL));
  await expectLines(page, [markup, "wait"]);
  const laterSockets = socketsOpenedBy(page);
  await page.keyboard.press("Enter");

  const expected = [markup, "wait…done", "caf\ufffd", "still-here"];
  await expectLines(page, expected);
  expect(laterSockets.filter((url) => url.includes("/stream"))).toEqual([]);
  await page.reload();
  await expectLines(page, expected);
  await expect(runHeader(page)).toContainText(markup);
  await expect(runRows(page).first()).toContainText(markup);

  await button(page, "Find").click();
  await page.keyboard.type("wait…done");
  await expect(page.getByText("1 of 1")).toBeVisible();
  await page.getByRole("tab", { name: "History" }).click();
  await expect(page.getByRole("region", { name: "Output history" })).toHaveText(expected.join("\n"));
});

test("redrawn frames do not pile up", async ({ page, porthole }) => {
  const script = String.raw`echo '3 errors'; printf '\033[2J\033[H'; printf '10%%\r55%%\r100%%\n'; echo '0 errors'`;
  await openRun(page, await porthole.launch(script, ON_TERMINAL));
  await expectLines(page, ["100%", "0 errors"]);
});

test("viewers and reloads answer none of a program's queries", async ({ context, page, porthole }) => {
  const queries = String.raw`\033[6n\033[?6n\033[5n\033[c\033[>c\033[>q\033[4$p\033[?25$p\033P$qm\033\\\033[18t\033[14t\033]4;1;?\a\033]10;?\a\033]11;?\a\033]12;?\a`;
  const script = (file: string): string => `stty raw -echo; printf '${queries}asked'; cat > ${file}`;
  const received = (file: string): string => readFileSync(join(porthole.project, file), "latin1");

  const unwatched = await porthole.launch(script("unwatched"), ON_TERMINAL);
  const watched = await porthole.launch(script("watched"), ON_TERMINAL);
  const other = await context.newPage();
  for (const viewer of [page, other, page, page, page]) {
    await openRun(viewer, watched);
    await expectLines(viewer, ["asked"]);
  }

  // Anything that a viewer had sent would arrive before its key.
  await page.keyboard.type("1");
  await expect.poll(() => received("watched")).toMatch(/1$/);
  await other.keyboard.type("2");
  await porthole.call("write_process_input", { process_id: unwatched, input_data: "12" });
  await expect
    .poll(() => [received("watched"), received("unwatched")].map((text) => text.slice(-2)))
    .toEqual(["12", "12"]);
  expect(received("watched")).toBe(received("unwatched"));
  expect(received("watched").split("\x1b[1;1R")).toHaveLength(2);
});

test("on pipes stderr is marked, even when the streams cut into each other, and stdin takes lines", async ({
  page,
  porthole,
}) => {
  const script = String.raw`echo plain; printf '\342\200' >&2; read -r a; echo "got $a"; printf '\033[3'; read -r _
    printf '\246 \033[1mbold\033[0m\n\nafter a reset\n' >&2; read -r _; printf '2m\033[5mgreen\n'; cat; echo; echo ended`;
  await openRun(page, await porthole.launch(script));
  const input = page.getByLabel("Standard input");
  for (const [awaited, line] of [
    ["plain", "hello"],
    ["got hello", ""],
    ["after a reset", ""],
  ] as const) {
    await expect(screen(page)).toContainText(awaited);
    await input.fill(line);
    await input.press("Enter");
  }
  await input.fill("last words");
  await button(page, "End input").click();

  await expectLines(page, ["plain", "got hello", "… bold", "after a reset", "green", "last words", "ended"]);
  await expect.poll(() => markedLines(page)).toEqual(["… bold", "", "after a reset"]);
  await expect(input).toBeHidden();
  await page.getByRole("tab", { name: "History" }).click();
  await expect(page.getByRole("region", { name: "Output history" }).getByTitle("stderr")).toContainText([
    "after a reset",
  ]);
});

test("in a flood what is skipped is marked, and Ctrl-C acts at once", async ({ page, porthole }) => {
  const id = await porthole.launch("read -r _; timeout --foreground 40 yes", ON_TERMINAL);
  await page.goto("/processes");
  await page.evaluate(
    (address) => {
      // A viewer that never acknowledges anything.
      Object.assign(window, { stalled: new WebSocket(address) });
    },
    `${porthole.url.replace("http", "ws")}/stream?process=${id}&window=1024`,
  );
  await runRows(page).filter({ hasText: "yes" }).click();
  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await porthole.call("write_process_input", { process_id: id, append_newline: true });

  const notice = page.getByRole("button", { name: /skipped to keep up/ });
  await expect(notice).toBeVisible({ timeout: 30_000 });
  const pressedAt = Date.now();
  await page.keyboard.press("Control+c");
  const { process } = await porthole.call("wait_for_process", { process_id: id });
  expect(process.end_time - pressedAt).toBeLessThan(2000);

  await notice.click();
  await expect(page).toHaveURL(/history=from-\d+/);
  await expect(page.getByRole("region", { name: "Output history" })).toContainText("y\ny\ny");
});

test("output older than the scrollback is paged through with no line lost or repeated", async ({
  page,
  porthole,
}) => {
  const { process_id } = await porthole.run("seq 30000");
  await openRun(page, process_id);
  await expect.poll(async () => (await screenLines(page)).at(-1)).toBe("30000");
  await button(page, "Older output is in History").click();

  const history = page.getByRole("region", { name: "Output history" });
  const turn = async (name: string): Promise<string> => {
    const before = await history.textContent();
    await button(page, name).click();
    await expect.poll(async () => (await history.textContent()) === before).toBe(false);
    return (await history.textContent()) ?? "";
  };
  const whole = Array.from({ length: 30_000 }, (_, index) => `${index + 1}\n`).join("");

  await expect(button(page, "Older")).toBeDisabled();
  const forward = [await history.textContent(), await turn("Newer"), await turn("Newer")];
  expect(forward.join("") === whole).toBe(true);
  await expect(button(page, "Newer")).toBeDisabled();

  await turn("Oldest");
  const backward = [await turn("Newest"), await turn("Older")];
  await expect(page).toHaveURL(/history=before-\d+/);
  await page.reload();
  await expect.poll(async () => (await history.textContent()) === backward[1]).toBe(true);
  backward.push(await turn("Older"));
  expect(backward.toReversed().join("") === whole).toBe(true);
});

test("a huge count in an escape sequence does not freeze the terminal", async ({ page, porthole }) => {
  const sequences = String.raw`for final in S T L M I Z; do printf '\033[2000000000%s' $final; done; printf 'x\033[2000000000b'`;
  const script = String.raw`echo ready; read -r _; ${sequences}; printf '\033[2J\033[Hsurvived'; sleep 300`;
  await openRun(page, await porthole.launch(script, ON_TERMINAL));
  // Only now, so that the browser gets the sequences themselves and not the server's drawing of them.
  await expectLines(page, ["ready"]);
  await page.keyboard.press("Enter");
  await expectLines(page, ["survived"]);
});

test("a download that would lack its start says so first", async ({ page, porthole }) => {
  const { process_id } = await porthole.run("echo gone");
  rmSync(join(porthole.home, "output", process_id), { recursive: true });
  await openRun(page, process_id);
  await page.getByRole("link", { name: "Download output" }).click();
  const dialog = page.getByRole("dialog", { name: "Part of this output is no longer kept" });
  await expect(dialog).toContainText("5 B");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(dialog, "Download the rest").click(),
  ]);
  expect(await download.failure()).toBeNull();
});
