/** Answers that the gateway and the plugins' own routes both give. */
import type { ServerResponse } from "node:http";

export const JSON_LINES = "application/x-ndjson";

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const json = Buffer.from(JSON.stringify(body));
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": json.length,
    "cache-control": "no-store",
  });
  response.end(json);
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(302, { location, "cache-control": "no-store" }).end();
}
