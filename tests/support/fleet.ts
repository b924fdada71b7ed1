import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { freePort } from "./free-port";
import { CLI, Porthole, type PortholeOptions } from "./porthole";
import { findProgram } from "./programs";

export const on = (host: string) => ({ "x-porthole-host": host });

/** A real nats-server on loopback, with the configuration that `porthole fleet` writes, and servers that join it. */
export class Fleet {
  readonly directory = mkdtempSync(join(tmpdir(), "porthole-fleet-"));
  readonly #servers: Porthole[] = [];
  #nats?: ChildProcess;
  #natsLog = "";
  port = 0;
  url = "";
  hub!: Porthole;

  /** `copy` is another copy of the program, for the command and every server. */
  constructor(private readonly copy: Pick<PortholeOptions, "cli" | "node" | "env"> = {}) {}

  /** Runs `porthole fleet`. */
  command(...args: string[]) {
    const { node = process.execPath, cli = CLI } = this.copy;
    return execFileSync(node, [cli, "fleet", ...args, "--dir", this.directory], {
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  get natsPid() {
    return this.#nats?.pid;
  }

  /** With a NATS that asks for no credentials, and a hub named "front". */
  async startOpen() {
    await this.#choosePort();
    await this.startNats(["-a", "127.0.0.1", "-p", String(this.port)]);
    this.hub = await this.server({ args: ["--hub", "--nats", this.url, "--name", "front"] }).start();
    return this;
  }

  async #choosePort() {
    this.port = await freePort();
    this.url = `nats://127.0.0.1:${this.port}`;
  }

  async start({ initFlags = [] as string[], natsConfig = "" } = {}) {
    await this.#choosePort();
    this.command("init", "--url", this.url, ...initFlags);
    appendFileSync(join(this.directory, "nats-server.conf"), natsConfig);
    await this.startNats();
    const args = ["--hub", "--nats", this.url, "--credentials", join(this.directory, "hub.json")];
    this.hub = await this.server({ args }).start();
    return this;
  }

  async startNats(args = ["-c", join(this.directory, "nats-server.conf")]) {
    this.#natsLog = "";
    this.#nats = spawn(findProgram("nats-server") ?? "nats-server", args, {
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#nats.stderr?.on("data", (chunk) => (this.#natsLog += chunk));
    await this.#untilLogged("Server is ready");
  }

  async killNats() {
    const nats = this.#nats;
    this.#nats = undefined;
    if (nats?.kill("SIGKILL")) await once(nats, "close");
  }

  async reloadNats() {
    this.#natsLog = "";
    this.#nats?.kill("SIGHUP");
    await this.#untilLogged("Reloaded server configuration");
  }

  credentialsOf(name: string) {
    return join(this.directory, "boxes", `${name}.json`);
  }

  /** A server that has not been started, and is shut down with the fleet. */
  server(options: PortholeOptions) {
    const server = new Porthole({
      ...this.copy,
      ...options,
      env: { SHELL: "/bin/sh", ...this.copy.env, ...options.env },
    });
    this.#servers.push(server);
    return server;
  }

  async addBox(
    name: string,
    { url = this.url, args = [], ...options }: PortholeOptions & { url?: string } = {},
  ) {
    this.command("add", name);
    await this.reloadNats();
    const joining = ["--nats", url, "--name", name, "--credentials", this.credentialsOf(name)];
    const box = await this.server({ ...options, args: [...joining, ...args] }).start();
    await this.until(name, { online: true });
    return box;
  }

  async host(name: string) {
    return (await this.hub.call("host_list")).hosts.find((host: { name: string }) => host.name === name);
  }

  // Not vitest's own wait, since the benchmark uses this class too.
  async until(name: string, { online }: { online: boolean }) {
    const deadline = Date.now() + 30_000;
    while ((await this.host(name))?.online !== online) {
      if (Date.now() > deadline) throw new Error(`${name} did not come ${online ? "online" : "offline"}.`);
      await setTimeout(50);
    }
  }

  async [Symbol.asyncDispose]() {
    try {
      await Promise.all(this.#servers.map((server) => server[Symbol.asyncDispose]()));
    } finally {
      await this.killNats();
      rmSync(this.directory, { recursive: true, force: true });
    }
  }

  async #untilLogged(text: string) {
    const deadline = Date.now() + 15_000;
    while (!this.#natsLog.includes(text)) {
      if (Date.now() > deadline) throw new Error(`nats-server did not log "${text}":\n${this.#natsLog}`);
      await setTimeout(10);
    }
  }
}

/** Stands between a box and NATS, as a network that can fail. */
export class Wire {
  /** What the box sends is thrown away, as on a link that has died without a word. */
  swallows = false;
  /** All that the box was sent. */
  heard = "";
  url = "";
  readonly #pairs = new Set<{ box: Socket; nats: Socket }>();
  readonly #server = createServer((box) => {
    const pair = { box, nats: connect(this.natsPort, "127.0.0.1") };
    this.#pairs.add(pair);
    box.on("data", (bytes) => this.swallows || pair.nats.write(bytes));
    pair.nats.on("data", (bytes) => (this.heard += bytes.toString("latin1"))).pipe(box);
    for (const socket of [box, pair.nats]) socket.on("error", () => {}).on("close", () => this.#drop(pair));
  });

  constructor(private readonly natsPort: number) {}

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `nats://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** Ends the connections, with whatever was on its way. */
  cut() {
    for (const pair of this.#pairs) this.#drop(pair);
    this.swallows = false;
  }

  [Symbol.dispose]() {
    this.#server.close();
    this.cut();
  }

  #drop(pair: { box: Socket; nats: Socket }) {
    this.#pairs.delete(pair);
    pair.box.destroy();
    pair.nats.destroy();
  }
}
