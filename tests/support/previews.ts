import { lookup as lookUp } from "node:dns";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { type Porthole, ROOT } from "./porthole";

export const APP = `${process.execPath} ${join(ROOT, "tests", "fixtures", "preview-app.mjs")}`;
export const AS_BROWSER = { accept: "text/html" };

type Headers = Record<string, string>;

export const withToken = (token: string) => ({ "x-porthole-token": token });

/** Whatever its name, a preview in a test is on loopback. */
const lookup = (_name: string, options, done) => lookUp("127.0.0.1", options, done);

export function begin(url: string, headers: Headers = {}, method = "GET", localAddress?: string) {
  return request(url, { method, headers, lookup, localAddress, agent: false });
}

export async function answerTo(outgoing: ReturnType<typeof begin>): Promise<IncomingMessage> {
  return (await once(outgoing, "response"))[0];
}

export async function visit(url: string, headers: Headers = {}, method = "GET", body?: string) {
  const answer = await answerTo(begin(url, headers, method).end(body));
  const content = await text(answer);
  return {
    status: answer.statusCode,
    headers: answer.headers,
    text: content,
    json: () => JSON.parse(content),
  };
}

export async function openSocket(url: string, headers: Headers, protocols: string[] = []) {
  const socket = new WebSocket(url.replace("http", "ws"), protocols, { headers, lookup });
  await once(socket, "open");
  const closed = new Promise((resolve) => socket.on("error", () => {}).once("close", resolve));
  const echo = async (message: string) => {
    socket.send(message);
    return String((await once(socket, "message"))[0]);
  };
  return { socket, closed, echo, [Symbol.dispose]: () => socket.terminate() };
}

/** Waits until a run of the app listens, and gives its ports. */
export async function portsOf(porthole: Porthole, process_id: string, headers: Headers = {}) {
  await porthole.call("wait_for_process", { process_id, pattern: "Listening on" }, headers);
  const { stdout } = await porthole.call("read_process_output", { process_id }, headers);
  return /Listening on (.*)\./.exec(stdout)[1].split(" ").map(Number);
}

/** Launches the app, and opens the preview of its first port. */
export async function startApp(porthole: Porthole, { addresses = "", ...input } = {}, headers: Headers = {}) {
  const { process_id } = await porthole.call(
    "launch_process",
    { command: `${APP} ${addresses}`, ...input },
    headers,
  );
  const ports = await portsOf(porthole, process_id, headers);
  const preview = await porthole.call("preview_open", { process_id, port: ports[0] }, headers);
  return { ...preview, ports } as {
    preview_id: string;
    url: string;
    name: string;
    process_id: string;
    ports: number[];
  };
}

/** Follows a link's redirects as a browser would, and gives the cookie that it gets and where it ends. */
export async function enter(link: string) {
  let [url, cookie] = [link, ""];
  for (let hop = 0; hop < 5; hop += 1) {
    const { status, headers } = await visit(url, { ...AS_BROWSER, cookie });
    cookie = headers["set-cookie"]?.[0].split(";")[0] ?? cookie;
    if (status !== 302) return { cookie, url, status };
    url = new URL(headers.location, url).href;
  }
  throw new Error(`${link} redirects without end.`);
}
