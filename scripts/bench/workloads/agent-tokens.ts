import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { findChromium } from "../../../tests/support/chromium";
import { Porthole, ROOT } from "../../../tests/support/porthole";
import { debugShop, textOf } from "../../../tests/support/shop-session";
import { type Finding, MissingPeer, target, type Workload } from "../workload";

const MAX_SESSION_TOKENS = 4000;
const LAST_DRAWN = "Recent failures";
/** The server that the package @playwright/mcp starts. */
const PLAYWRIGHT_MCP = join(ROOT, "node_modules", "playwright-core", "lib", "entry", "mcp.js");

export const agentTokens: Workload = {
  name: "agent-tokens",
  title: "What an agent reads to debug the example stack over MCP, in tokens of o200k_base",
  async measure(bench) {
    const porthole = await bench.own(new Porthole()).start();
    const playwright = bench.own(await startPlaywrightMcp(bench.scratch));
    let shopSnapshot = "";
    const steps = await debugShop(
      porthole,
      async (url) => void (shopSnapshot = await playwright.snapshot(url)),
    );
    const total = steps.reduce((sum, { text }) => sum + countTokens(text), 0);

    const url = `${porthole.url}/login?token=${porthole.token}`;
    const { page_id } = (await porthole.call("ui_attach", { url })) as { page_id: string };
    await porthole.call("ui_find_by_name", { page_id, query: LAST_DRAWN, wait_seconds: 30 });
    // With a size, it is not cut, as the snapshot is not.
    const whole = { page_id, max_nodes: 5000 };
    const dashboard = await porthole.call("ui_get_tree", whole, { "x-porthole-reader": "model" });

    return [
      {
        label: "Start, find the error, check the page, stop",
        value: `${total} (${steps.map(({ tool, text }) => `${tool} ${countTokens(text)}`).join(", ")})`,
        target: target(`under ${MAX_SESSION_TOKENS}`, total < MAX_SESSION_TOKENS),
      },
      beside("The shop's page", steps.find(({ tool }) => tool === "ui_get_tree")?.text ?? "", shopSnapshot),
      beside("The dashboard", JSON.stringify(dashboard), await playwright.snapshot(url, LAST_DRAWN)),
    ];
  },
};

function beside(label: string, outline: string, snapshot: string): Finding {
  const [ours, theirs] = [countTokens(outline), countTokens(snapshot)];
  return {
    label,
    value: `ui_get_tree ${ours}, Playwright MCP's browser_snapshot ${theirs}: ${(ours / theirs).toFixed(2)}×`,
  };
}

async function startPlaywrightMcp(
  scratch: string,
): Promise<AsyncDisposable & { snapshot(url: string, awaitedText?: string): Promise<string> }> {
  const chromium = findChromium();
  if (!chromium) throw new MissingPeer("Install Chromium, or set PORTHOLE_CHROMIUM.");
  const flags = [
    "--headless",
    "--isolated",
    "--no-sandbox",
    "--viewport-size",
    "1280x800",
    "--timeout-action",
    "30000",
  ];
  const args = [PLAYWRIGHT_MCP, ...flags, "--executable-path", chromium];
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: scratch, env: { HOME: scratch } }),
  );
  const call = async (name: string, input: Record<string, unknown>): Promise<string> => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(textOf(result));
    return textOf(result);
  };
  return {
    async snapshot(url, text) {
      await call("browser_navigate", { url });
      if (text) await call("browser_wait_for", { text });
      return call("browser_snapshot", {});
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
