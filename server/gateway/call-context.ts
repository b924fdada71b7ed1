import { type EventEmitter, setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { isAbsolute, resolve } from "node:path";
import { z } from "zod";
import type { Identity } from "../access/credentials";
import { ANSWER_TOKENS } from "../kernel/answer-budget";
import { PortholeError } from "../kernel/errors";
import { newId } from "../kernel/ids";
import type { CallContext } from "../kernel/tool";
import { isOverTls } from "./http";

const MAX_ID_BYTES = 200;
const metadataSchema = z.record(z.string(), z.string());

/** The context of the calls that a request makes. It aborts when `connection` closes or the credential ends. */
export function contextFor(
  request: IncomingMessage,
  connection: EventEmitter,
  { caller, revoked }: Identity,
  defaults: Pick<CallContext, "project" | "relayQuery"> & { baseUrl: string | undefined },
): CallContext {
  const header = (name: string, maxBytes?: number): string | undefined => {
    const value = request.headers[name];
    // Node reads headers as Latin-1, and a path may be anything in UTF-8.
    return typeof value === "string" && value !== ""
      ? Buffer.from(value, "latin1").toString("utf8", 0, maxBytes)
      : undefined;
  };

  const project = header("x-porthole-project") ?? defaults.project;
  if (!isAbsolute(project)) {
    throw new PortholeError("invalid_input", "The x-porthole-project header must be an absolute directory.");
  }
  const metadata = parseMetadata(header("x-porthole-metadata"));

  const lifetime = new AbortController();
  setMaxListeners(0, lifetime.signal);
  const end = (): void => {
    revoked.removeEventListener("abort", end);
    lifetime.abort();
  };
  revoked.addEventListener("abort", end);
  connection.once("close", end);

  return {
    caller,
    door: "http",
    isByHand: caller.kind !== "agent" && !request.headers.authorization,
    project: resolve(project),
    baseUrl: baseUrlOf(request, defaults.baseUrl),
    relayQuery: defaults.relayQuery,
    request_id: header("x-request-id", MAX_ID_BYTES) ?? newId(),
    session_id: header("x-porthole-session", MAX_ID_BYTES),
    metadata,
    answerTokens: header("x-porthole-reader")?.toLowerCase() === "model" ? ANSWER_TOKENS : undefined,
    signal: lifetime.signal,
  };
}

/** Without a public address, a link uses the one that worked for whoever asks for it. */
export function baseUrlOf(request: IncomingMessage, publicUrl: string | undefined): string {
  return publicUrl ?? `${isOverTls(request) ? "https" : "http"}://${request.headers.host}`;
}

function parseMetadata(json = "{}"): Record<string, string> {
  try {
    return metadataSchema.parse(JSON.parse(json));
  } catch {
    const message = 'The x-porthole-metadata header must be a JSON map of strings, such as {"task": "lint"}.';
    throw new PortholeError("invalid_input", message);
  }
}
