/** The reference MCP server. */
import { spawn } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT } from "./porthole";

export const EVERYTHING = join(
  ROOT,
  "node_modules",
  "@modelcontextprotocol",
  "server-everything",
  "dist",
  "index.js",
);

/** The reference server has no setting for its address, so it is made to listen on loopback alone. */
export function serveEverything(transport: string, port: number) {
  const onLoopback = `import { Server } from "node:net";
    const { listen } = Server.prototype;
    Server.prototype.listen = function (port, ready) { return listen.call(this, port, "127.0.0.1", ready); };`;
  const preload = `--import=data:text/javascript,${encodeURIComponent(onLoopback)}`;
  const server = spawn(process.execPath, [preload, EVERYTHING, transport], {
    env: { PORT: `${port}` },
    stdio: "ignore",
  });
  onTestFinished(() => server.kill("SIGKILL"));
  return server;
}
