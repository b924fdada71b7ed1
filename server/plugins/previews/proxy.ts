import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request as createRequest,
  type RequestOptions,
  type ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { flattened, type Header, headersOf } from "./headers";

/** An app's cookies and policies may be longer than Node's own limit. */
const MAX_ANSWER_HEAD_BYTES = 256 * 1024;
const FRAMING = /^(content-length|transfer-encoding)$/i;
const WITHOUT_BODY = /^(GET|HEAD|DELETE|OPTIONS|TRACE)$/;
const UPGRADE: Header[] = [
  ["Connection", "Upgrade"],
  ["Upgrade", "websocket"],
];

/** The way back to whoever asked: a response, or for a WebSocket the bytes that followed the request. */
export type Reply = ServerResponse | Buffer;

/** What closes when the exchange is over, and is destroyed to cut it. */
export function clientOf(request: IncomingMessage, reply: Reply): ServerResponse | Duplex {
  return Buffer.isBuffer(reply) ? request.socket : reply;
}

/** Cuts an exchange that is still going when `signal` aborts. */
export function cutAt(signal: AbortSignal, client: ServerResponse | Duplex): void {
  const cut = (): void => void client.destroy();
  if (signal.aborted) return cut();
  signal.addEventListener("abort", cut);
  client.once("close", () => signal.removeEventListener("abort", cut));
}

/** One hop towards the app. */
export interface Hop {
  via: Pick<RequestOptions, "agent" | "createConnection">;
  headers: Header[];
  answerHeaders(headers: Header[], status: number): Header[];
}

/** No answer came. Nothing has been sent back, so the caller still can. */
export class NoAnswer extends Error {
  constructor(
    override readonly cause: Error,
    /** The app never got the request, or dropped an idle connection under one that changes nothing. */
    readonly mayBeRepeated: boolean,
  ) {
    super(cause.message);
  }
}

/** Passes a request on, and resolves once its answer has begun. Both bodies flow only as fast as they are read. */
export function passOn(request: IncomingMessage, reply: Reply, hop: Hop): Promise<void> {
  const client = clientOf(request, reply);
  if (client.destroyed) return Promise.resolve();
  const { "content-length": length = "0", "transfer-encoding": encoding } = request.headers;
  const hasBody = !Buffer.isBuffer(reply) && (length !== "0" || encoding !== undefined);
  const outgoing = createRequest({
    ...hop.via,
    method: request.method,
    path: request.url,
    headers: flattened(framed(hop.headers, request, reply)) as unknown as OutgoingHttpHeaders,
    maxHeaderSize: MAX_ANSWER_HEAD_BYTES,
    // Browsers take answers that are not quite right, such as those with bare line feeds. Each is framed anew here.
    insecureHTTPParser: true,
  });
  const abandon = (): void => void outgoing.destroy();
  client.once("close", abandon);

  return new Promise((resolve, reject) => {
    let isConnected = false;
    let isAnswered = false;
    outgoing.once("socket", () => {
      isConnected = true;
      if (!hasBody) return void outgoing.end();
      // A stream's sender may wait for the answer to begin.
      if (encoding) sendHead(outgoing);
      request.pipe(outgoing);
    });
    // After the answer has begun, a failure shows in the answer's own stream.
    outgoing.on("error", (error) => {
      const isHarmless =
        outgoing.reusedSocket && !hasBody && /^(GET|HEAD|OPTIONS)$/.test(request.method ?? "");
      if (isConnected) request.unpipe(outgoing).resume();
      reject(new NoAnswer(error, !isConnected || isHarmless));
    });
    const begin = (send: () => void): void => {
      try {
        send();
        isAnswered = true;
        resolve();
      } catch (error) {
        // Node reads some heads that it refuses to write, and a response that has refused one is spoilt.
        client.destroy();
        reject(new NoAnswer(error as Error, false));
      }
    };
    outgoing.once("response", (answer) =>
      begin(() =>
        Buffer.isBuffer(reply)
          ? refuseUpgrade(answer, request.socket, hop)
          : relay(answer, outgoing, reply, hop),
      ),
    );
    // The app may close in silence, as Node makes it do after an upgrade that nobody asked for.
    outgoing.once("close", () => isAnswered || reject(new NoAnswer(new Error("it hung up"), false)));
    if (!Buffer.isBuffer(reply)) return;
    outgoing.once("upgrade", (answer, app, appHead) => {
      request.socket.write(headOf(answer, hop, UPGRADE), "latin1");
      app.unshift(appHead);
      request.socket.unshift(reply);
      resolve(join(request.socket, app));
    });
  });
}

function framed(headers: Header[], { method = "", headers: sent }: IncomingMessage, reply: Reply): Header[] {
  // An upgrade has no body. If it claimed one, the app would take the next request on the connection for that.
  if (Buffer.isBuffer(reply)) return [...headers.filter(([name]) => !FRAMING.test(name)), ...UPGRADE];
  const isFramed = sent["content-length"] ?? sent["transfer-encoding"];
  // Node would send such a request in chunks, which simple servers cannot read.
  return isFramed || WITHOUT_BODY.test(method) ? headers : [...headers, ["Content-Length", "0"]];
}

/** Not `flushHeaders`, which encodes the head's bytes as UTF-8 a second time. */
function sendHead(message: ClientRequest | ServerResponse): void {
  message.write("", "latin1");
}

function relay(answer: IncomingMessage, outgoing: ClientRequest, response: ServerResponse, hop: Hop): void {
  const status = answer.statusCode ?? 502;
  response.writeHead(status, answer.statusMessage, flattened(answerHeadersOf(answer, hop)));
  // Events may be long in coming, and their reader waits for the head.
  if (answer.headers["content-length"] === undefined) sendHead(response);
  answer.once("error", () => response.destroy()).pipe(response);
  // What is left of a request that was answered early is thrown away, so that its sender reads the answer.
  response.once("finish", () => response.req.unpipe(outgoing).resume());
}

function refuseUpgrade(answer: IncomingMessage, client: Duplex, hop: Hop): void {
  client.write(headOf(answer, hop, [["Connection", "close"]]), "latin1");
  pipeline(answer, client, () => client.destroy());
}

/** When one side has closed, the other gets what was sent before that. */
function join(client: Duplex, app: Duplex): void {
  for (const [from, to] of [[client, app] as const, [app, client] as const]) {
    from.on("error", () => to.destroy()).pipe(to);
    to.once("finish", () => to.destroy());
  }
  client.once("close", () => (client.readableEnded ? app.end() : app.destroy()));
  app.once("close", () => client.end());
}

/** Node has taken the body's chunks apart, and frames them again as the client's version of HTTP allows. */
function answerHeadersOf(answer: IncomingMessage, hop: Hop): Header[] {
  const isChunked = answer.headers["transfer-encoding"] !== undefined;
  const headers = headersOf(answer).filter(([name]) => !(isChunked && FRAMING.test(name)));
  return hop.answerHeaders(headers, answer.statusCode ?? 502);
}

function headOf(answer: IncomingMessage, hop: Hop, own: Header[]): string {
  const lines = [...answerHeadersOf(answer, hop), ...own].map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${answer.statusCode} ${answer.statusMessage}\r\n${lines.join("")}\r\n`;
}
