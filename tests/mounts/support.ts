import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { answer } from "../fixtures/scripted-mcp.mjs";
import { type Porthole, ROOT } from "../support/porthole";

/** The settings of the scripted server on stdio. */
export const onStdio = (script = {}, ...args: string[]) => ({
  command: process.execPath,
  args: [join(ROOT, "tests", "fixtures", "scripted-mcp.mjs"), JSON.stringify(script), ...args],
});

interface HttpOptions {
  streams?: boolean;
  /** Spreads each message of a stream over many lines. */
  indent?: number;
  /** Answers a request in the server's place, and then returns something. */
  intercept?: (method: string, response: ServerResponse, message) => unknown;
}

/** The scripted server on Streamable HTTP, with sessions. */
export async function onHttp(script = {}, { streams = false, indent, intercept }: HttpOptions = {}) {
  const [sessions, heard] = [new Set<string>(), []];
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const message = request.method === "POST" ? await json(request) : {};
    const [method, session] = [message.method ?? request.method, request.headers["mcp-session-id"]];
    heard.push({ method, session, url: request.url, headers: request.headers });
    if (intercept?.(method, response, message)) return;
    if (method === "GET") return response.writeHead(405).end();
    if (method === "initialize") {
      sessions.add(`s${heard.length}`);
      response.setHeader("mcp-session-id", `s${heard.length}`);
    } else if (!sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
    if (method === "DELETE") sessions.delete(session);
    if (message.id === undefined) return response.writeHead(202).end();

    response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    await answer(script, message, (reply) => {
      const text = JSON.stringify(reply, undefined, indent);
      response.write(
        streams ? `event: message\r\ndata: ${text.replaceAll("\n", "\r\ndata: ")}\r\n\r\n` : text,
      );
    });
    response.end();
  };
  const server = createServer((request, response) => void serve(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, sessions, heard };
}

export const TRANSPORTS = Object.entries({
  stdio: async (script = {}) => onStdio(script),
  "stdio, in the 2026 protocol alone": async (script = {}) => onStdio({ ...script, newest: true }),
  "HTTP with JSON": async (script = {}) => ({ url: (await onHttp(script)).url }),
  "HTTP with streams": async (script = {}) => ({ url: (await onHttp(script, { streams: true })).url }),
});

export function mountsOf(porthole: Porthole) {
  const find = async (name: string) =>
    (await porthole.call("mount_list")).mounts.find((listed) => listed.name === name);
  const settled = async (name: string, state = "connected") => {
    await expect.poll(() => find(name), { timeout: 30_000 }).toMatchObject({ state });
    return find(name);
  };
  return {
    find,
    settled,
    async add(name: string, settings: object, state = "connected") {
      await porthole.call("mount_save", { name, ...settings });
      onTestFinished(() => porthole.tryCall("mount_remove", { name }));
      return settled(name, state);
    },
    report: async (tool: string, input = {}) =>
      JSON.parse((await porthole.call(tool, input)).content[0].text),
  };
}
