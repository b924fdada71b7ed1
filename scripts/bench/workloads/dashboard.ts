import type { Page } from "@playwright/test";
import { Porthole } from "../../../tests/support/porthole";
import { judge } from "../comparison";
import { launchBrowser, VIEWPORT, watchFor } from "../painting";
import { createPayload } from "../payload";
import { launchMany } from "../runs";
import { interleave, median, summarise } from "../statistics";
import type { Bench, Finding, Workload } from "../workload";

const RUNNING = 1000;
const WATCH_MS = 3000;
/** Ctrl-C can cut the output just after an ESC. With the echo's `^` that hides all text until the next sequence. */
const ON_INTERRUPT = String.raw`printf "\033[m\nINTERRUPTED\n"; exec sleep 3600`;

// This runs in the page, and is text because tsx adds calls of its own to compiled functions.
const WATCH_FRAMES = `new Promise((resolve) => {
  const seen = { frames: 0, longestTaskMs: 0 };
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) seen.longestTaskMs = Math.max(seen.longestTaskMs, duration);
  }).observe({ type: "longtask" });
  const end = performance.now() + ${WATCH_MS};
  const count = () => (++seen.frames && performance.now() < end ? requestAnimationFrame(count) : resolve(seen));
  requestAnimationFrame(count);
})`;

export const openRun: Workload = {
  name: "open-run",
  title: "From the click on a run with much output until its last line is painted",
  async measure(bench) {
    const server = await bench.own(new Porthole()).start();
    const { command: print } = createPayload(bench.scratch, "plain", 25);
    const cases = [25, 250].flatMap((megabytes) =>
      [false, true].map((show_in_terminal) => ({
        megabytes,
        show_in_terminal,
        name: `${megabytes} MB on ${show_in_terminal ? "a PTY" : "pipes"}`,
      })),
    );
    for (const { megabytes, ...input } of cases)
      await server.run(`for _ in $(seq ${megabytes / 25}); do ${print}; done; echo FINISHED`, input);

    const page = await openDashboard(bench, server);
    const results = await interleave(cases, bench.runs, async ({ name }) => {
      await page.goto("/processes");
      const row = page.getByRole("option", { name: new RegExp(`^${name}`) });
      await row.waitFor();
      // A person looks at the list before choosing.
      await page.waitForTimeout(500);
      await page.evaluate(watchFor("click", "FINISHED"));
      await row.click();
      return page.evaluate<number>("window.painted");
    });
    return results.map(({ contender: { name, megabytes }, samples }) => ({
      label: name,
      value: summarise(samples, "ms", 0),
      ...(megabytes === 250 && judge(median(samples), 500, "at most", " ms")),
    }));
  },
};

export const busyDashboard: Workload = {
  name: "busy-dashboard",
  title: `The dashboard with ${RUNNING} running processes, showing one that floods`,
  async measure(bench) {
    const server = await bench.own(new Porthole()).start();
    const { command: print } = createPayload(bench.scratch, "coloured", 10);
    await launchMany(server, RUNNING - 1, "exec sleep 3600");
    const page = await openDashboard(bench, server);

    const samples = { task: [] as number[], frames: [] as number[], interrupt: [] as number[] };
    while (samples.task.length < bench.runs) {
      const command = `trap '${ON_INTERRUPT}' INT; while :; do ${print}; done`;
      const process_id = await server.launch(command, { show_in_terminal: true });
      await page.goto(`/processes?id=${process_id}`);
      await page.locator(".xterm-rows", { hasText: "long build" }).waitFor();
      await page.locator(".xterm-helper-textarea").focus();
      const seen = await page.evaluate<{ frames: number; longestTaskMs: number }>(WATCH_FRAMES);
      samples.task.push(seen.longestTaskMs);
      samples.frames.push((1000 * seen.frames) / WATCH_MS);
      await page.evaluate(watchFor("keydown", "INTERRUPTED"));
      await page.keyboard.press("Control+c");
      samples.interrupt.push(await page.evaluate<number>("window.painted"));
      await server.call("kill_process", { process_id, force: true });
    }
    return [
      {
        label: "The longest task (0: under 50)",
        value: summarise(samples.task, "ms", 0),
        ...judge(Math.max(...samples.task), 200, "at most", " ms, in every round"),
      },
      {
        label: "Ctrl-C to its effect painted",
        value: summarise(samples.interrupt, "ms", 0),
        ...judge(median(samples.interrupt), 500, "at most", " ms"),
      },
      {
        label: "Frames a second",
        value: summarise(samples.frames, "", 0),
      },
    ] satisfies Finding[];
  },
};

async function openDashboard(bench: Bench, server: Porthole): Promise<Page> {
  const browser = await launchBrowser(bench);
  const page = await browser.newPage({ baseURL: server.url, viewport: VIEWPORT });
  await page.goto(`/login?token=${server.token}`);
  return page;
}
