/** A thread that keeps the connection to Porthole. It still answers when an extension holds the host's own. */
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { connectSocket } from "../../server/system/unix-socket";
import type { WindowFacts } from "../protocol/messages";
import { Peer } from "../protocol/peer";
import { attachmentIn, SOCKETS } from "../protocol/places";
import { Watch } from "./health/watch";
import { CONNECTION_NOTICE, type ConnectionNotice, type RelayData } from "./thread";

const RETRY_MS = 1000;

const { companionPath } = workerData as RelayData;
const host = Peer.onPort(parentPort as MessagePort);
const watch = new Watch(host);
let server: Peer | undefined;
let facts: WindowFacts | undefined;

host.connection.onNotification((name, notice) => server?.notify(name, notice));
host.on("facts", (latest) => {
  facts = latest;
  server?.tell("facts", facts);
});

async function converse(socket: Socket, home: string): Promise<void> {
  server = Peer.onSocket(socket);
  server.connection.onRequest((name, input, token) => host.connection.sendRequest(name, input, token));
  const ended = new AbortController();
  watch.serve(server, ended.signal);
  if (facts) server.tell("facts", facts);
  host.notify(CONNECTION_NOTICE, { home } satisfies ConnectionNotice);
  await new Promise((closed) => socket.once("close", closed));
  ended.abort();
  server = undefined;
  host.notify(CONNECTION_NOTICE, {} satisfies ConnectionNotice);
}

/** Undefined after a detach, which deletes the folder. A window cannot unload an extension, so this one waits. */
function findHome(): string | undefined {
  if (!existsSync(companionPath)) return undefined;
  return (
    attachmentIn(companionPath)?.home ?? resolve(process.env.PORTHOLE_HOME || join(homedir(), ".porthole"))
  );
}

async function stayConnected(): Promise<never> {
  for (;;) {
    const home = findHome();
    const socket = home && (await connectSocket(join(home, SOCKETS.windows)).catch(() => undefined));
    if (socket) await converse(socket, home);
    await delay(RETRY_MS);
  }
}

void stayConnected();
