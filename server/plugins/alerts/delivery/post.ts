import { once } from "node:events";
import { type IncomingMessage, type OutgoingHttpHeaders, request as requestHttp } from "node:http";

const TIMEOUT_MS = 10_000;

export interface Post {
  headers: OutgoingHttpHeaders;
  body: string | Buffer;
}

/** Its message has nothing of the address or of the answer's body, since either may hold a secret. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Resolves if the answer is a success. It follows no redirect, and reads no body. */
export async function post(address: string, { headers, body }: Post, stopped: AbortSignal): Promise<void> {
  const url = new URL(address);
  const request = url.protocol === "https:" ? (await import("node:https")).request : requestHttp;
  const outgoing = request(url, {
    method: "POST",
    headers: { "user-agent": "Porthole", ...headers },
    agent: false,
    signal: stopped,
  });
  const timer = setTimeout(
    () => outgoing.destroy(new DeliveryError(`It did not answer within ${TIMEOUT_MS / 1000} s.`)),
    TIMEOUT_MS,
  );
  try {
    outgoing.on("error", () => {}).end(body);
    const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
    requireSuccess(answer);
  } catch (error) {
    if (error instanceof DeliveryError) throw error;
    throw new DeliveryError(`It could not be reached (${(error as NodeJS.ErrnoException).code}).`);
  } finally {
    clearTimeout(timer);
    outgoing.destroy();
  }
}

function requireSuccess({ statusCode: status = 0, headers }: IncomingMessage): void {
  if (status >= 200 && status < 300) return;
  const advice =
    status >= 300 && status < 400 ? " Redirects are not followed, so give the final address." : "";
  const retryAfterMs = Number(headers["retry-after"]) * 1000 || 0;
  throw new DeliveryError(`It answered with status ${status}.${advice}`, status, retryAfterMs);
}
