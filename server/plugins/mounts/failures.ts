/** Says why a mounted server could not be reached. */
import { STATUS_CODES } from "node:http";
import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
} from "@modelcontextprotocol/client";
import { TimeoutError } from "p-timeout";
import { isObject } from "../../../shared/json";
import { clipped } from "../../../shared/clipped";
import { messageOf } from "../../kernel/errors";
import { DROPPED_CODE } from "./open-requests";
import { readMessage } from "./repair";
import type { Secrets } from "./secrets";

const MAX_REASON_LENGTH = 400;
const NOT_MCP = "Check that its url is the server's MCP endpoint, which often ends in /mcp or /sse.";
const CREDENTIALS = "Check the token in its headers. Signing in with OAuth is not supported.";

const STATUS_ADVICE: Record<number, string> = {
  401: CREDENTIALS,
  403: CREDENTIALS,
  404: NOT_MCP,
  405: NOT_MCP,
  429: "Try again later.",
};

/** Node's own messages name the address, which may have come from a variable. */
const NETWORK_FAILURES: [sign: RegExp, reason: string][] = [
  [
    /ECONNREFUSED/,
    "The connection was refused (ECONNREFUSED). Check that it is running, and the port in its url.",
  ],
  [/ENOTFOUND|EAI_AGAIN/, "The host in its url was not found."],
  [/E(HOST|NET)UNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT/, "The host in its url cannot be reached."],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET/, "It closed the connection."],
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
    "Its certificate is not trusted. Set NODE_EXTRA_CA_CERTS for Porthole.",
  ],
  [/CERT_/, "Its certificate has expired, or is for another host."],
  [/ERR_SSL_/, "There was no TLS handshake. Check whether its url starts with http:// instead."],
  [/bad port/, "The port in its url is one that web clients refuse. Serve it on another."],
];

export function isTimeout(error: unknown): boolean {
  if (error instanceof TimeoutError) return true;
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

/** Whether it is a JSON-RPC error that the server answered with. */
export function isAnswer(error: unknown): error is ProtocolError {
  return error instanceof ProtocolError && error.code !== DROPPED_CODE;
}

/** Many servers give the standard's own words as the message, such as "Invalid params", and the cause as data. */
export function reasonOf({ message, data }: ProtocolError): string {
  if (data === undefined || data === "") return message;
  return `${message} (${typeof data === "string" ? data : JSON.stringify(data)})`;
}

/** The HTTP status that a request was refused with. Each transport of the SDK reports it in its own way. */
export function refusalIn(error: unknown): { status: number; body: string } | undefined {
  if (error instanceof SdkHttpError) {
    const { status, text } = error.data;
    const redirect = /Redirect .*not followed.*/.exec(error.message)?.[0];
    return { status, body: redirect ?? (typeof text === "string" ? text : "") };
  }
  if (error instanceof InsufficientScopeError) return { status: 403, body: error.message };
  if (error instanceof SseError && error.code) return { status: error.code, body: "" };
  const [, status, body = ""] =
    /^Error POSTing to endpoint \(HTTP (\d+)\): (.*)/s.exec(messageOf(error)) ?? [];
  return status ? { status: Number(status), body } : undefined;
}

/** A short reason for people. */
export function explain(error: unknown, secrets: Secrets): string {
  const quote = (text: string): string => clipped(secrets.hide(text).trim(), MAX_REASON_LENGTH);
  const refusal = refusalIn(error);
  const step = error instanceof SseError ? "Its SSE stream did not open. " : "";
  if (refusal) return step + explainStatus(refusal.status, quote(reasonIn(refusal.body)));
  if (isAnswer(error)) return `It answered with the error ${error.code}: ${quote(reasonOf(error))}`;
  if (error instanceof SyntaxError) return `Its answer is not valid JSON. ${NOT_MCP}`;
  if (error instanceof Error && error.name === "ZodError") return `Its answer is no MCP message. ${NOT_MCP}`;

  const { code = "", cause, data } = error as NodeJS.ErrnoException & { data?: unknown };
  if (code === String(SdkErrorCode.ConnectionClosed)) return "It closed the connection.";
  if (code === String(SdkErrorCode.ClientHttpUnexpectedContent) && isObject(data)) {
    const type = typeof data.contentType === "string" ? data.contentType : "no content type";
    return `It answered with ${/html/i.test(type) ? "an HTML page" : quote(type)}, not with MCP. ${NOT_MCP}`;
  }
  if (cause instanceof Error) return explain(cause, secrets);
  const signs = `${code} ${messageOf(error)}`;
  return NETWORK_FAILURES.find(([sign]) => sign.test(signs))?.[1] ?? quote(messageOf(error));
}

function explainStatus(status: number, reason: string): string {
  if (status < 300) return NOT_MCP;
  const advice = STATUS_ADVICE[status] ?? (status >= 500 ? "The fault is on the server's side." : "");
  const name = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return `It answered ${name}${reason && ` (${reason})`}. ${advice}`.trim();
}

/** What an error's body says, unless it is a web page. */
function reasonIn(body: string): string {
  const json = readMessage(body);
  if (!isObject(json)) return body.trimStart().startsWith("<") ? "" : body;
  const said = [isObject(json.error) && json.error.message, json.error_description, json.message, json.error];
  return said.find((text) => typeof text === "string") ?? body;
}
