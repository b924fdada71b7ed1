import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { asAgent } from "../access/can";
import type { Engine } from "../kernel/engine";
import type { Logger } from "../kernel/logger";
import type { RouteRequest } from "../kernel/points";
import { MAX_BODY_BYTES, readText } from "./http";
import { createMcpServer, type ToolSource } from "./mcp-server";

/** Streamable HTTP without sessions: each request gets a server of its own, bound to its caller. */
export async function serveMcp(
  engine: Engine,
  log: Logger,
  { request, url, context }: RouteRequest,
  response: ServerResponse,
): Promise<void> {
  // The SDK would hang up on a body that is too large, and its sender would then see a broken pipe and no reason.
  const body = Readable.from([await readText(request)]);
  const caller = asAgent(context.caller);
  const source: ToolSource = {
    list: () => engine.describeTools(caller),
    call: (name, input) => engine.call(name, input, { ...context, caller, door: "mcp" }),
  };
  const options = {
    maxRequestBodySize: MAX_BODY_BYTES,
    onerror: (error: Error) => log.debug({ error: error.name }, "An MCP request was refused"),
  };
  const toolsets = url.searchParams.get("toolsets") || undefined;
  const handler = createMcpHandler(() => createMcpServer(source, toolsets), options);
  context.signal.addEventListener("abort", () => void handler.close());
  const { method, headers } = request;
  await toNodeHandler(handler, options)(Object.assign(body, { method, headers, url: request.url }), response);
}
