import { Agent } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import { launchChromium } from "../../../tests/support/chromium";
import { extensionFiles, startEditor } from "../../../tests/support/editors";
import { writeFiles } from "../../../tests/support/ides";
import { Porthole } from "../../../tests/support/porthole";
import { interleave, median, summarise } from "../statistics";
import { timeCall } from "../timed-call";
import { type Bench, type Finding, target, type Workload } from "../workload";

const CALLS_A_RUN = 5;
const WARM_UP_CALLS = 10;
const SETTLE_MS = 5000;

const PROJECT = {
  "tsconfig.json": "{}",
  "cart.ts": "export function total(prices: number[]) {\n  return prices.length;\n}\n",
  "shop.ts": 'import { total } from "./cart";\ntotal([1]);\n',
};

/** The peer: an extension that asks the editor the same thing, and times it. It also reports a problem on request. */
const PEER = `
  const file = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, "shop.ts");
  const place = new vscode.Position(1, 0);
  const questions = {
    code_get_structure: ["vscode.executeDocumentSymbolProvider", file],
    code_find_symbol: ["vscode.executeWorkspaceSymbolProvider", "total"],
    code_find_usages: ["vscode.executeReferenceProvider", file, place],
    code_find_definition: ["vscode.executeDefinitionProvider", file, place],
    ide_run_command: ["noop"],
  };
  const problems = vscode.languages.createDiagnosticCollection("peer");
  const answer = async ([job, text]) => {
    if (job === "measure") return performance.getEntriesByName(text)[0].duration;
    if (job === "complain") {
      problems.set(file, [new vscode.Diagnostic(new vscode.Range(place, place), text)]);
      return Date.now();
    }
    const start = performance.now();
    await vscode.commands.executeCommand(...questions[text]);
    return performance.now() - start;
  };
  const socket = vscode.Uri.joinPath(file, "../peer.sock").fsPath;
  require("fs").rmSync(socket, { force: true });
  require("net")
    .createServer((client) => client.on("data", async (job) => client.end(String(await answer(JSON.parse(job))))))
    .listen(socket);`;

const AT_TOTAL = { path: "shop.ts", line: 2, column: 1 };
const CALLS = {
  code_get_structure: { path: "shop.ts" },
  code_find_symbol: { query: "total" },
  code_find_usages: AT_TOTAL,
  code_find_definition: AT_TOTAL,
  ide_run_command: { id: "noop" },
};

/** Runs in the page, and is text because tsx adds calls of its own to compiled functions. */
const watchFor = (text: string): string => `window.seen = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.body.textContent.includes(${JSON.stringify(text)})) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
  });
  observer.observe(document.body, { childList: true, characterData: true, subtree: true });
}); undefined`;

interface Window {
  porthole: Porthole;
  ide_id: string;
}

/** Not through Porthole, whose work after one call would fall into the next. */
async function askPeer(
  porthole: Porthole,
  job: "time" | "complain" | "measure",
  text: string,
): Promise<number> {
  const socket = connect(join(porthole.project, "peer.sock"));
  socket.write(JSON.stringify([job, text]));
  return Number(await json(socket));
}

export const vscode: Workload = {
  name: "vscode",
  title: "A window of code-server, through Porthole and asked from inside",
  async measure(bench) {
    const porthole = await bench.own(new Porthole()).start();
    const browser = bench.own(await launchChromium());
    const extensions = { ...extensionFiles("peer", PEER), ...extensionFiles("empty", "") };
    const editor = await startEditor(porthole, "code-server", { extensions });
    await editor.attach();
    const { ide_id, page } = await editor.openWindow(browser, writeFiles(porthole.project, PROJECT));
    const window = { porthole, ide_id };
    await porthole.call("editor_open", { ide_id, path: "shop.ts" });
    await porthole.call("code_find_usages", { ide_id, ...AT_TOTAL });
    await setTimeout(SETTLE_MS);
    const findings = [...(await timeAnswers(bench, window)), await timeProblems(bench, window, browser)];
    await page.close();

    return [
      ...findings,
      ...(await timeActivation(bench, porthole, (folder) => editor.openWindow(browser, folder))),
    ];
  },
};

async function timeAnswers({ runs }: Bench, window: Window): Promise<Finding[]> {
  const { porthole, ide_id } = window;
  const connection = new Agent({ keepAlive: true });
  const findings: Finding[] = [];
  for (const [tool, input] of Object.entries(CALLS)) {
    const call = { path: `/api/tools/${tool}`, token: porthole.token, input: { ide_id, ...input } };
    const ways = [() => timeCall(porthole.url, connection, call), () => askPeer(porthole, "time", tool)];
    await interleave(ways, WARM_UP_CALLS, (time) => time());
    const [ours = [], own = []] = (await interleave(ways, runs * CALLS_A_RUN, (time) => time())).map(
      ({ samples }) => samples,
    );
    const added = median(ours) - median(own);
    const ratio = (median(ours) / median(own)).toFixed(1);
    findings.push({
      label: tool,
      value: `adds ${added.toFixed(1)} ms: ${summarise(ours, "ms", 1)} against ${summarise(own, "ms", 1)}, ${ratio}x`,
      target: target("adds under 10 ms", added < 10),
    });
  }
  connection.destroy();
  return findings;
}

async function timeProblems({ runs }: Bench, window: Window, browser: Browser): Promise<Finding> {
  await using page = await browser.newPage({ baseURL: window.porthole.url });
  await page.goto(`/login?token=${window.porthole.token}`);
  await page.goto(`/explorer?ide=${window.ide_id}&view=editor`);
  await page.getByText("shop.ts").first().waitFor();
  const samples: number[] = [];
  for (let round = 0; round < runs; round += 1) {
    await setTimeout(1000);
    const message = `Problem ${round}.`;
    await page.evaluate(watchFor(message));
    const changed = await askPeer(window.porthole, "complain", message);
    samples.push((await page.evaluate<number>("window.seen")) - changed);
  }
  return {
    label: "From a change of problems until the dashboard has painted it",
    value: summarise(samples, "ms", 0),
    target: target("within 500 ms", median(samples) < 500),
  };
}

/** The editor's own figure. It covers loading the code and `activate`, and whatever else ran on the thread meanwhile. */
async function timeActivation(
  { runs }: Bench,
  porthole: Porthole,
  openWindow: (folder: string) => Promise<{ ide_id: string; page: Page }>,
): Promise<Finding[]> {
  const [ours, peers, starts]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < runs; round += 1) {
    const { ide_id, page } = await openWindow(porthole.project);
    await porthole.call("ide_run_command", { ide_id, id: "workbench.action.showRuntimeExtensions" });
    const timeOf = async (hasText: string): Promise<number> => {
      const row = page.locator(".runtime-extensions-editor .monaco-list-row", { hasText });
      return Number(/(\d+)ms/.exec(await row.locator(".activation-time").innerText())?.[1]);
    };
    ours.push(await timeOf("Porthole"));
    peers.push(await timeOf("empty"));
    starts.push(await askPeer(porthole, "measure", "porthole.start"));
    await page.close();
  }
  return [
    {
      label: "The companion's activation, by the editor's clock",
      value: `${summarise(ours, "ms", 0)}; an empty extension's ${summarise(peers, "ms", 0)}`,
      target: target("under 50 ms", median(ours) < 50),
    },
    {
      label: "Loading and starting the rest of it afterwards",
      value: summarise(starts, "ms", 0),
      target: target("under 50 ms", median(starts) < 50),
    },
  ];
}
