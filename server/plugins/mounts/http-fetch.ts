import type { FetchLike } from "@modelcontextprotocol/client";
import { Agent, fetch, type RequestInit } from "undici";
import { MEGABYTE } from "../../../shared/sizes";
import { PortholeError } from "../../kernel/errors";
import { linesOf, MAX_MESSAGE_MB, TOO_LARGE } from "./lines";
import { readMessage } from "./repair";

/** By default a request fails after five minutes of silence, whatever the mount's timeout is. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** What the SDK's HTTP transports fetch with. Their messages are limited and repaired as those on stdio are. */
export const fetchMessages: FetchLike = async (url, init) => {
  const { body, status, statusText, headers } = await fetch(url, { ...(init as RequestInit), dispatcher });
  const isEventStream = /^text\/event-stream/i.test(headers.get("content-type") ?? "");
  const head = { status, statusText, headers: [...headers] };
  if (!body) return new Response(undefined, head);
  return new Response(isEventStream ? eventsOf(body) : repaired(await textOf(body)), head);
};

function repaired(text: string): string {
  return JSON.stringify(readMessage(text)) ?? text;
}

function eventsOf(body: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const lines = withDataRepaired(linesOf(body));
  return new ReadableStream({
    async pull(controller) {
      const next = await lines.next();
      if (next.done) controller.close();
      else controller.enqueue(Buffer.from(`${next.value}\n`));
    },
    cancel: () => void lines.return(undefined).catch(() => {}),
  });
}

/** An event's message may be spread over many `data` lines. An empty line ends the event. */
async function* withDataRepaired(lines: AsyncIterable<string>): AsyncGenerator<string> {
  const data: string[] = [];
  for await (const line of lines) {
    if (line.startsWith("data:")) data.push(line.slice("data:".length).trim());
    else if (line.trim() !== "" || data.length === 0) yield line;
    else yield `data: ${repaired(data.splice(0).join(" "))}\n`;
  }
}

async function textOf(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_MESSAGE_MB * MEGABYTE) throw new PortholeError("too_large", TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
