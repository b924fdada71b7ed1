import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import readRawBody from "raw-body";
import { KEY_HEADER } from "../../shared/browser-key";
import { ERROR_STATUS, messageOf, PortholeError } from "../kernel/errors";
import { sendJson } from "../kernel/replies";
import { isOpeningPage, sendRefusalPage } from "./refusal-page";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_BATCH = 100;
const MAX_PIPELINED = 100;
const KEEP_ALIVE_MS = 30_000;
const BODY_TIMEOUT_MS = 300_000;

export function errorBody({ code, message, result }: PortholeError): { error: object } {
  return { error: { code, message, result } };
}

/** A browser that is opening the address gets a page, and the dashboard gets the words that are meant for people. */
export function sendError(response: ServerResponse, error: PortholeError): void {
  const { code, forPeople } = error;
  if (code === "unauthenticated") response.setHeader("www-authenticate", 'Bearer realm="Porthole"');
  if (isOpeningPage(response.req)) return sendRefusalPage(response, error);
  const shown = isFromDashboard(response.req) ? new PortholeError(code, forPeople) : error;
  sendJson(response, ERROR_STATUS[code], errorBody(shown));
}

function isFromDashboard({ headers }: IncomingMessage): boolean {
  return KEY_HEADER in headers || (headers.origin !== undefined && headers.authorization === undefined);
}

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function isOverTls(request: IncomingMessage): boolean {
  return request.socket instanceof TLSSocket || request.headers["x-forwarded-proto"] === "https";
}

/** Who is asking. A proxy on this box is believed about that, and no other. */
export function addressOf({ socket, headers }: IncomingMessage): string {
  const peer = socket.remoteAddress?.replace(/^::ffff:/, "") ?? "";
  const forwarded = String(headers["x-forwarded-for"]).split(",").at(-1)?.trim() ?? "";
  return (peer === "::1" || peer.startsWith("127.")) && isIP(forwarded) ? forwarded : peer;
}

/** Finds the peers that left without a word, such as a closed laptop. */
export function watchForVanishing(connection: Duplex): void {
  if (connection instanceof Socket) connection.setKeepAlive(true, KEEP_ALIVE_MS);
}

const waitingOn = new WeakMap<Duplex, number>();

/**
 * Resolves once the answers before this one on its connection have been sent. Until then a response is not told if the
 * connection closes, so what its request had opened or counted would stay for ever.
 */
export async function turnOf(response: ServerResponse): Promise<void> {
  const { socket } = response.req;
  const count = (change: number): number => {
    const waiting = (waitingOn.get(socket) ?? 0) + change;
    waitingOn.set(socket, waiting);
    return waiting;
  };
  if (count(1) > MAX_PIPELINED) socket.destroy();
  await once(response, "socket");
  count(-1);
}

/** Node's own limit is for a whole server, and would cut a long upload to a site short. */
export function limitBodyTime(request: IncomingMessage): void {
  const timer = setTimeout(() => request.complete || request.destroy(), BODY_TIMEOUT_MS).unref();
  request.once("close", () => clearTimeout(timer));
}

export function checkDeclaredSize({ headers }: IncomingMessage): void {
  if (Number(headers["content-length"]) > MAX_BODY_BYTES) throw bodyTooLarge(MAX_BODY_BYTES);
}

function bodyTooLarge(maxBytes: number): PortholeError {
  return new PortholeError(
    "too_large",
    `The request body is over the limit of ${maxBytes} bytes. Send less at once.`,
  );
}

export function readText(request: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<string> {
  return readRawBody(request, { limit: maxBytes, encoding: "utf8" }).catch((error: unknown) => {
    // The rest is thrown away, since a client that cannot finish sending may never read the refusal.
    request.resume();
    if ((error as readRawBody.RawBodyError).type === "entity.too.large") throw bodyTooLarge(maxBytes);
    throw new PortholeError("invalid_input", `The request body could not be read: ${messageOf(error)}.`);
  });
}

/** Undefined for an empty body. */
export async function readJson(request: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  const text = await readText(request, maxBytes);
  if (text.trim() === "") return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = /at position \d+/.exec(messageOf(error))?.[0];
    throw new PortholeError(
      "invalid_input",
      `The request body is not valid JSON${position ? ` ${position}` : ""}.`,
    );
  }
}
