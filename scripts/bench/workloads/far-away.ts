/** What someone feels who is a network away: 100 ms there and back, at 10 Mbit/s. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Browser, BrowserContext, Page } from "@playwright/test";
import { type FarLink, LINK_BYTES_PER_MS, openFarLink, ROUND_TRIP_MS } from "../../../tests/support/far-link";
import { Porthole } from "../../../tests/support/porthole";
import { ROOT } from "../../lib/steps.mjs";
import { compare, type Contender, judge, type Peer } from "../comparison";
import { countFramesTo, launchBrowser, VIEWPORT, watchFor, watchVisit } from "../painting";
import { createBuildLog } from "../payload";
import { portholeTerminalBy, startPorthole } from "../peers/porthole";
import { startTtyd, ttydBy } from "../peers/ttyd";
import { median, summarise } from "../statistics";
import { flood, floodCommand } from "../viewing";
import type { Bench, Finding, Workload } from "../workload";

const printUpTo = (lastLine: string): string =>
  `seq -f 'line %g of a build' 200; echo ${lastLine}; exec sleep 3600`;
const ON_TERMINAL = { show_in_terminal: true };
/** What a page fetches in this time after its paint counts towards the visit too. */
const SETTLE_MS = 1500;

/** For each view, something that it shows only once its data has come. */
const SIGNS_OF_VIEWS = {
  Stacks: "migrate",
  Views: "Morning check",
  Explorer: "porthole.kernel",
  Tools: "launch_process",
  Inspector: "node api.mjs",
  Agents: "No agent is set up yet",
  Hosts: "Top processes",
  Connect: "No tokens yet",
  Settings: "You have none yet",
};

const openLink = async (bench: Bench, url: string): Promise<FarLink> => bench.own(await openFarLink(url));

interface Site extends Contender {
  link: FarLink;
  path: string;
  /** A browser that has never been here, but is signed in. */
  newVisitor(browser: Browser): Promise<BrowserContext>;
}

const portholeSite: Peer<Site> = {
  name: "Porthole",
  async start(bench) {
    const { server, ...contender } = await startPorthole(bench);
    const id = await server.launch(printUpTo("FINISHED"), ON_TERMINAL);
    const link = await openLink(bench, server.url);
    return {
      ...contender,
      link,
      path: `/processes?id=${id}`,
      newVisitor: await signInOnce(bench, server, link),
    };
  },
};

const ttydSite: Peer<Site> = {
  name: "ttyd",
  async start(bench) {
    // It takes no keys, so it needs no password, whose challenge would cost it a round trip.
    const { url, ...contender } = await startTtyd(bench, ["-t", "rendererType=dom"], printUpTo("FINISHED"));
    const link = await openLink(bench, url);
    const newVisitor = (browser: Browser): Promise<BrowserContext> =>
      browser.newContext({ baseURL: link.url, viewport: VIEWPORT });
    return { ...contender, link, path: "/", newVisitor };
  },
};

export const farVisit: Workload = {
  name: "far-visit",
  title: "From far away, a visit to a run's page until its output is painted",
  async measure(bench) {
    const browser = await launchBrowser(bench);
    const bytes = new Map<string, number[]>();
    const visits = (isFirst: boolean, ttyd: number): Promise<Finding[]> =>
      compare(bench, {
        peers: [portholeSite, ttydSite],
        args: [],
        goals: { ttyd },
        unit: "ms",
        digits: 0,
        async sample(site) {
          await using visitor = await site.newVisitor(browser);
          const first = await visit(visitor, site);
          if (!isFirst) return (await visit(visitor, site)).milliseconds;
          bytes.set(site.name, [...(bytes.get(site.name) ?? []), first.bytes / 1000]);
          return first.milliseconds;
        },
      });
    const titled = (title: string, findings: Finding[]): Finding[] =>
      findings.map((finding) => ({ ...finding, label: `${title}: ${finding.label}` }));
    return [
      ...titled("First", await visits(true, 1.8)),
      ...Array.from(bytes, ([name, sizes]) => ({
        label: `Its bytes: ${name}`,
        value: summarise(sizes, "KB", 0),
        ...(name === "Porthole" && judge(median(sizes), 550, "at most", " KB")),
      })),
      ...titled("Later", await visits(false, 1.3)),
    ];
  },
};

export const farMoves: Workload = {
  name: "far-moves",
  title: "From far away, a click until the other view or run is painted with its data",
  async measure(bench) {
    const server = await bench.own(new Porthole()).start();
    const [first] = await Promise.all(
      ["FIRST", "SECOND"].map((name) => server.launch(printUpTo(`${name}-ENDS`), { ...ON_TERMINAL, name })),
    );
    cpSync(join(ROOT, "examples", "shop"), server.project, { recursive: true });
    await server.call("stack_up", { file: "process-compose.yaml" });
    await server.call("view_save", { name: "Morning check", tiles: [] });
    const newVisitor = await signInOnce(bench, server, await openLink(bench, server.url));
    const browser = await launchBrowser(bench);

    const samples = new Map<string, number[]>();
    for (let round = 0; round < bench.runs; round += 1) {
      await using visitor = await newVisitor(browser);
      const page = await visitor.newPage();
      await page.goto(`/processes?id=${first}`);
      await page.locator(".xterm-rows", { hasText: "FIRST-ENDS" }).waitFor();
      await page.mouse.move(600, 400);
      const move = async (label: string, target: string, sign: string, within?: string): Promise<void> => {
        // A person looks at one thing before going to the next. The click comes with no hover before it.
        await page.waitForTimeout(SETTLE_MS);
        await page.evaluate(watchFor("click", sign, within));
        await page.locator(target).click();
        samples.set(label, [...(samples.get(label) ?? []), await page.evaluate<number>("window.painted")]);
      };
      await move("A new run", "[role=option]:has-text('SECOND')", "SECOND-ENDS");
      await move("A run seen before", "[role=option]:has-text('FIRST')", "FIRST-ENDS");
      for (const [view, sign] of Object.entries(SIGNS_OF_VIEWS))
        await move(view, `nav[aria-label=Views] a:has-text('${view}')`, sign, "main");
      await move("A view seen before", "nav[aria-label=Views] a:has-text('Tools')", "launch_process", "main");
    }
    return Array.from(samples, ([label, times]) => ({
      label,
      value: summarise(times, "ms", 0),
      ...(label !== "A new run" &&
        judge(Math.floor(median(times) / ROUND_TRIP_MS), 1, "at most", " whole round trip")),
    }));
  },
};

export const farKeys: Workload = {
  name: "far-keys",
  title: "From far away, a key at a shell's prompt until its character is shown",
  async measure(bench) {
    const server = await bench.own(new Porthole()).start();
    const id = await server.launch("PS1='ready> ' exec bash --norc", ON_TERMINAL);
    const newVisitor = await signInOnce(bench, server, await openLink(bench, server.url));
    const page = await (await newVisitor(await launchBrowser(bench))).newPage();
    await page.goto(`/processes?id=${id}`);
    const frames: number[][] = [];
    for (let round = 0; round < bench.runs; round += 1) {
      await page.locator(".xterm-rows", { hasText: "ready>" }).waitFor();
      await page.waitForTimeout(SETTLE_MS);
      frames.push(await typeLine(page, round));
    }
    return [
      { label: "A line's first key", samples: frames.flatMap((line) => line.slice(0, 1)) },
      { label: "Its other keys", samples: frames.flatMap((line) => line.slice(1)) },
    ].map(({ label, samples }) => ({
      label,
      value: summarise(samples, "frames", 0),
      ...judge(median(samples), 1, "at most", " frame"),
    }));
  },
};

export const farLog: Workload = {
  name: "far-log",
  title: "From far away, 20 MB of a build's log to a viewer that skips nothing",
  measure(bench) {
    const { command, expected } = floodCommand(createBuildLog(bench.scratch, 20));
    const route = async (owner: Bench, url: string): Promise<string> => (await openLink(owner, url)).url;
    return compare(bench, {
      peers: [portholeTerminalBy(route), ttydBy(route)],
      args: [command],
      ownGoal: (3 * LINK_BYTES_PER_MS) / 1000,
      unit: "MB/s",
      digits: 1,
      sample: (terminal) => flood(terminal, expected),
    });
  },
};

/** The frames that each key took. Every key is a character that the screen does not show yet. */
async function typeLine(page: Page, round: number): Promise<number[]> {
  const frames: number[] = [];
  for (const key of "#123456789") {
    await page.evaluate(countFramesTo(key));
    await page.keyboard.press(key);
    frames.push(await page.evaluate<number>("window.frameCount"));
    await page.waitForTimeout(40 + 20 * round);
  }
  await page.keyboard.type("\nclear\n");
  return frames;
}

/** Each visitor has the same sign-in, and an empty cache. */
async function signInOnce(bench: Bench, server: Porthole, link: FarLink): Promise<Site["newVisitor"]> {
  const options = { baseURL: link.url, viewport: VIEWPORT };
  await using browser = await launchBrowser(bench);
  const page = await browser.newPage(options);
  await page.goto(`/login?token=${server.token}`);
  const storageState = await page.context().storageState();
  return (other) => other.newContext({ ...options, storageState });
}

async function visit(
  visitor: BrowserContext,
  { link, path }: Site,
): Promise<{ milliseconds: number; bytes: number }> {
  await using page = await visitor.newPage();
  await page.addInitScript(watchVisit("FINISHED"));
  link.dropConnections();
  await page.waitForTimeout(ROUND_TRIP_MS);
  const before = link.bytesDown();
  await page.goto(path, { waitUntil: "commit" });
  const milliseconds = await page.evaluate<number>("window.painted");
  await page.waitForTimeout(SETTLE_MS);
  return { milliseconds, bytes: link.bytesDown() - before };
}
