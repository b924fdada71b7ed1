/**
 * Who may use each tool and route, written from the rules and not from the code. A new one fails the tests until it
 * has a place: a route here, and a tool under a rule's name in the `who-may.yaml` of its plugin.
 */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT } from "../support/porthole";

export const CALLERS = ["nobody", "link", "viewer", "agent", "operator", "admin"];

const BY_NAME = {
  /** What a share link may read of its own runs. */
  reads_of_shared_runs: {
    callers: ["link", "viewer", "agent", "operator", "admin"],
    routes: ["GET /api/tools", "GET,HEAD /api/processes/:id/output", "WebSocket /stream", "WebSocket /trpc"],
  },
  reads_of_the_box: {
    callers: ["viewer", "agent", "operator", "admin"],
    routes: ["GET /metrics", "WebSocket /stack-log"],
  },
  /** A person's own account, views and chats. */
  own_account: { callers: ["viewer", "operator", "admin"], routes: ["WebSocket /chat"] },
  /** Also whatever takes a path, and any mounted tool. */
  changes_to_the_box: { callers: ["agent", "operator", "admin"], routes: [] },
  /** Looking at pages and driving them, and reaching the ports of runs. */
  pages: {
    callers: ["agent", "operator", "admin"],
    routes: ["GET /api/screenshots/:id", "GET /api/forward", "WebSocket /stream/forward"],
  },
  /** Handing out access, and running and deciding for agents. */
  delegation: { callers: ["operator", "admin"], routes: [] },
  /** People, settings and plugins. */
  administration: { callers: ["admin"], routes: ["GET /api/audit.jsonl"] },
};

const plugins = join(ROOT, "server", "plugins");
const ofPlugins = readdirSync(plugins)
  .map((plugin) => join(plugins, plugin, "who-may.yaml"))
  .filter((file) => existsSync(file))
  .map((file) => parse(readFileSync(file, "utf8")));
const placements = [...ofPlugins, { changes_to_the_box: ["mock__report"] }];

export const RULES = Object.entries(BY_NAME).map(([name, rule]) => ({
  ...rule,
  tools: placements.flatMap((byRule): string[] => byRule[name] ?? []),
}));

/** These only carry tool calls, and are tried with every tool. */
export const TOOL_DOORS = ["POST /api/tools/:name", "GET,POST /trpc/:procedures", "POST,GET,DELETE /mcp"];
