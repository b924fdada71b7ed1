/** `npm run docs`: writes docs/tools.md and the snapshot of the public schemas from a real server's registry. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "../../server/cli/client";
import type { ToolDescription } from "../../server/kernel/tool";
import { startServer } from "../../server/main";
import { Home } from "../../server/store/home";
import { PACKAGE_ROOT } from "../../server/store/installation";
import { breakingChanges, type PublishedTool, toPublished } from "./compatibility";
import { toMarkdown } from "./markdown";

const SNAPSHOT = join(PACKAGE_ROOT, "tests", "fixtures", "published-tools.jsonl");

async function registeredTools(): Promise<ToolDescription[]> {
  const home = new Home(mkdtempSync(join(tmpdir(), "porthole-docs-")));
  const options = { home, host: "127.0.0.1", port: 0, project: home.root, logLevel: "silent" };
  const server = await startServer({ ...options, onStopRequest: () => {}, onNews: console.warn });
  const client = new Client(home);
  try {
    return ((await client.get("/api/tools")) as { tools: ToolDescription[] }).tools;
  } finally {
    await client.call("shutdown_server", {});
    await server.stop();
    rmSync(home.root, { recursive: true, force: true });
  }
}

const tools = await registeredTools();
const current = tools.map(toPublished).toSorted((a, b) => a.name.localeCompare(b.name));
const lines = readFileSync(SNAPSHOT, "utf8").split("\n").filter(Boolean);
const breaks = breakingChanges(
  lines.map((line) => JSON.parse(line) as PublishedTool),
  current,
);
if (breaks.length > 0) {
  console.error(["These changes would break existing programs:", ...breaks].join("\n  "));
  process.exit(1);
}
writeFileSync(SNAPSHOT, current.map((tool) => `${JSON.stringify(tool)}\n`).join(""));
writeFileSync(join(PACKAGE_ROOT, "docs", "tools.md"), toMarkdown(tools));
process.exit(0);
