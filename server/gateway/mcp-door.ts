import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { asAgent } from "../access/can";
import { ANSWER_TOKENS } from "../kernel/answer-budget";
import { PortholeError } from "../kernel/errors";
import { newId } from "../kernel/ids";
import type { Logger } from "../kernel/logger";
import type { RouteRequest } from "../kernel/points";
import { isGuestToolName } from "../kernel/tool";
import type { Calls } from "./calls";
import { MAX_BATCH, MAX_BODY_BYTES, readText } from "./http";
import type { McpCancellations } from "./mcp-cancellations";
import { createMcpServer, type ToolSource } from "./mcp-server";

const SESSION_HEADER = "mcp-session-id";

/** Streamable HTTP that keeps no sessions: each request gets a server of its own, bound to its caller. */
export async function serveMcp(
  { calls, cancellations, log }: { calls: Calls; cancellations: McpCancellations; log: Logger },
  { request, url, context: given }: RouteRequest,
  response: ServerResponse,
): Promise<void> {
  // The SDK would hang up on a body that is too large, and its sender would then see a broken pipe and no reason.
  const text = await readText(request);
  const messages = messagesIn(text);
  if (messages.length > MAX_BATCH)
    throw new PortholeError("too_large", `A batch may have at most ${MAX_BATCH} messages.`);

  const context = {
    ...given,
    caller: asAgent(given.caller),
    door: "mcp",
    answerTokens: ANSWER_TOKENS,
  } as const;
  // Clients that share a token number their requests alike. The id only tells them apart, and is never checked.
  if (messages.some((message) => message?.method === "initialize"))
    response.setHeader(SESSION_HEADER, newId());
  const client = [context.caller.credential_id, context.session_id, request.headers[SESSION_HEADER]].join();
  for (const message of messages) cancellations.take(client, message);

  const source: ToolSource = {
    toolsets: calls.dispatcher.toolsets(),
    list: (_mcp, toolsets) => calls.describeTools(context, toolsets),
    call: (name, input, { mcpReq }, onProgress) =>
      cancellations.during(client, mcpReq.id, (cancelled) =>
        calls.call(name, input, { ...context, onProgress }, AbortSignal.any([cancelled, mcpReq.signal])),
      ),
  };
  const options = {
    maxRequestBodySize: MAX_BODY_BYTES,
    // A stream is kept alive. A client's `fetch` gives up on any other answer after five minutes.
    responseMode: messages.some(callsGuest) ? ("sse" as const) : undefined,
    onerror: (error: Error) => log.debug({ error: error.name }, "An MCP request was refused"),
  };
  const toolsets = url.searchParams.get("toolsets") || undefined;
  const handler = createMcpHandler(() => createMcpServer(source, toolsets), options);
  context.signal.addEventListener("abort", () => void handler.close());
  const { method, headers } = request;
  const body = Readable.from([text]);
  await toNodeHandler(handler, options)(Object.assign(body, { method, headers, url: request.url }), response);
}

type Message = { method?: unknown; params?: { name?: unknown } | null } | null;

function callsGuest(message: Message): boolean {
  const name = message?.params?.name;
  return message?.method === "tools/call" && typeof name === "string" && isGuestToolName(name);
}

function messagesIn(body: string): Message[] {
  try {
    return [JSON.parse(body) as object | null].flat();
  } catch {
    // The SDK refuses it in the protocol's own words.
    return [];
  }
}
