/** Says why a request failed, whether Porthole refused it, something else answered, or nothing did. */
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { ERROR_STATUS, type ErrorCode, messageOf, PortholeError } from "../kernel/errors";

/** What a proxy answers while the server behind it is away. */
const PROXY_OUTAGES = new Set([502, 503, 504]);
const CHECK_URL = "Check the URL, and any proxy in front of the server.";

/** Whether a failure only says that the server is away, so that trying again may help. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof PortholeError) || error.code === "unavailable";
}

/** The error in a response that is no success. */
export async function errorIn(response: IncomingMessage, place: string): Promise<PortholeError> {
  return errorInBody(parseJson(await text(response))) ?? foreignAnswer(response, place);
}

export function errorInBody(body: unknown): PortholeError | undefined {
  const { error } = (body ?? {}) as { error?: { code?: string; message?: string; result?: object } };
  if (typeof error?.message !== "string" || !Object.hasOwn(ERROR_STATUS, error.code ?? "")) return undefined;
  return new PortholeError(error.code as ErrorCode, error.message, { result: error.result });
}

export function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** The body, and the query of a redirect, are left out because they may quote the request's token. */
export function foreignAnswer({ statusCode = 0, headers }: IncomingMessage, place: string): PortholeError {
  if (PROXY_OUTAGES.has(statusCode)) {
    const message = `The proxy at ${place} cannot reach Porthole (HTTP ${statusCode}). Check that the server is running.`;
    return new PortholeError("unavailable", message);
  }
  if (headers.location && URL.canParse(headers.location, place)) {
    const { origin, pathname } = new URL(headers.location, place);
    const message = `${place} redirects to ${origin}${pathname}, and a token is never sent on. ${CHECK_URL}`;
    return new PortholeError("invalid_input", message);
  }
  const message = `The answer from ${place} (HTTP ${statusCode}) is not Porthole's. ${CHECK_URL}`;
  return new PortholeError("invalid_input", message);
}

export function noAnswer(error: unknown, place: string): PortholeError {
  const { code = "" } = error as NodeJS.ErrnoException;
  // A name with several addresses fails with an error that has no message.
  const cause = code === "EPROTO" ? "no TLS handshake" : messageOf(error) || code;
  return new PortholeError(
    "unavailable",
    `The server at ${place} did not answer (${cause}). ${fixFor(code)}`,
  );
}

function fixFor(code: string): string {
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code))
    return "To trust its certificate, set NODE_EXTRA_CA_CERTS to the PEM file of the authority that signed it.";
  if (code.includes("CERT")) return "Check its certificate.";
  if (code === "EPROTO") return "Check whether its URL starts with http:// instead.";
  if (code === "ENOTFOUND") return "Check its name.";
  return "Check that it is running.";
}

export function unlessOutage(error: unknown): undefined {
  if (!isOutage(error)) throw error;
}
