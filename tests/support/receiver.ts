import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  time: number;
  /** What it was answered with. */
  status: number | "hang";
}

export interface JsonAlert {
  id: string;
  type: string;
  time: number;
  title: string;
  url: string;
  process_id?: string;
}

/** Stands in for a webhook's receiver or a push service, on loopback. */
export class Receiver {
  readonly requests: Received[] = [];
  status: Received["status"] = 200;
  headers: Record<string, string> = {};
  url = "";
  readonly #server = createServer((request, response) => {
    void buffer(request).then(
      (body) => {
        const { status, headers } = this;
        this.requests.push({
          path: request.url ?? "",
          headers: request.headers,
          body,
          time: Date.now(),
          status,
        });
        return status !== "hang" && response.writeHead(status, headers).end();
      },
      () => {},
    );
  });

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** A config.yaml with it as a JSON webhook. By default that leaves out the disks, which may well be full. */
  config(
    events = ["crash", "crash_loop", "recovered", "probe_failed", "limit", "approval", "run_ended"],
    more = {},
  ) {
    return JSON.stringify({ alerts: { webhooks: [{ url: this.url, events }] }, ...more });
  }

  /** Those that it has taken, each once. */
  get alerts(): JsonAlert[] {
    const taken = this.requests.filter(({ status }) => status === 200);
    const all = taken.map(({ body }) => JSON.parse(body.toString()) as JsonAlert);
    return [...new Map(all.map((alert) => [alert.id, alert])).values()];
  }

  get titles() {
    return this.alerts.map(({ title }) => title);
  }

  // Not vitest's own wait, since the benchmark uses this class too.
  async until<Found>(find: () => Found | undefined | false): Promise<Found> {
    const deadline = Date.now() + 45_000;
    for (;;) {
      const found = find();
      if (found) return found;
      const bodies = this.requests.map(({ body }) => body.toString()).join("\n");
      if (Date.now() > deadline) throw new Error(`This never came: ${String(find)}\n${bodies}`);
      await setTimeout(20);
    }
  }

  /** Waits for the alert whose title has this text. */
  alert(text: string) {
    return this.until(() => this.alerts.find(({ title }) => title.includes(text)));
  }

  async [Symbol.asyncDispose]() {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }
}

export const startReceiver = () => new Receiver().start();
