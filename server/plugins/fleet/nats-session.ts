import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { connect, type ConnectionOptions, type Msg, type NatsConnection } from "@nats-io/transport-node";
import pTimeout from "p-timeout";
import { messageOf } from "../../kernel/errors";
import { HEAD_BYTES } from "./protocol";
import type { FleetSettings } from "./settings";

const RETRY_MS = 500;
const CONNECT_TIMEOUT_MS = 3000;
const PING_MS = 10_000;
const FLUSH_TIMEOUT_MS = 500;

/** The connection to NATS, which it keeps trying to make. What is published while it is down is lost. */
export class NatsSession extends EventEmitter<{ up: []; change: [] }> {
  /** Why it is down, or what NATS last refused. */
  problem: string | undefined;
  #connection?: NatsConnection;
  #maxMessageBytes = Infinity;
  readonly #subscriptions = new Map<string, (message: Msg) => void>();
  readonly #closed = new AbortController();

  constructor(private readonly settings: FleetSettings) {
    super();
  }

  get isUp(): boolean {
    return this.#connection !== undefined;
  }

  /** The most bytes that fit into a message beside its head, by the `max_payload` of the NATS that it last reached. */
  get roomBytes(): number {
    return Math.max(1, this.#maxMessageBytes - HEAD_BYTES);
  }

  /** To be called before `open`. */
  subscribe(subject: string, receive: (message: Msg) => void): void {
    this.#subscriptions.set(subject, receive);
  }

  /** Returns the reason if the message can never be sent. */
  publish(subject: string, message: Uint8Array, reply?: string): string | undefined {
    if (this.#connection?.isClosed() !== false) return undefined;
    if (message.length <= this.#maxMessageBytes)
      return void this.#connection.publish(subject, message, { reply });
    const cause = `NATS takes messages of at most ${this.#maxMessageBytes} bytes, and one was larger.`;
    this.#setProblem(`${cause} Raise max_payload in its configuration.`);
    return this.problem;
  }

  /** Resolves after the first attempt, however that went. */
  async open(): Promise<void> {
    const first = await this.#connect();
    void this.#keepOpen(first);
  }

  async close(problem?: string): Promise<void> {
    const connection = this.#connection;
    this.#closed.abort();
    this.#connection = undefined;
    this.#setProblem(problem);
    if (connection) await pTimeout(connection.flush(), { milliseconds: FLUSH_TIMEOUT_MS }).catch(() => {});
    await connection?.close();
  }

  /** The client's own reconnecting is off, since it would skip our checks and says nothing of why it fails. */
  async #keepOpen(first: NatsConnection | undefined): Promise<void> {
    const { signal } = this.#closed;
    for (let connection = first; !signal.aborted; connection = await this.#connect()) {
      await connection?.closed();
      if (signal.aborted) return;
      this.#connection = undefined;
      if (connection) this.#setProblem("The connection to NATS was lost. Trying again.");
      // Spread out, so that a thousand boxes do not come back at once.
      await delay(RETRY_MS * (0.5 + Math.random()), undefined, { ref: false });
      if (signal.aborted) return;
    }
  }

  async #connect(): Promise<NatsConnection | undefined> {
    const { servers } = this.settings;
    const server = servers[Math.floor(Math.random() * servers.length)];
    if (!server) return undefined;
    try {
      const connection = await connect(this.#optionsFor(server));
      const isOpenToAll = !server.isLoopback && !connection.info?.auth_required;
      if (isOpenToAll || this.#closed.signal.aborted) {
        await connection.close();
        throw new Error("it asks for no credentials, so anyone could pose as the hub");
      }
      for (const [subject, receive] of this.#subscriptions)
        connection.subscribe(subject, {
          callback: (error, message) => (error ? undefined : receive(message)),
        });
      void this.#watch(connection);
      this.#connection = connection;
      this.#maxMessageBytes = connection.info?.max_payload ?? Infinity;
      this.#setProblem(undefined);
      this.emit("up");
      return connection;
    } catch (error) {
      if (!this.#closed.signal.aborted)
        this.#setProblem(`Cannot use NATS at ${server.url}: ${explain(error)}. Trying again.`);
      return undefined;
    }
  }

  #optionsFor({ hostname, port, isTls }: FleetSettings["servers"][number]): ConnectionOptions {
    const { name, credentials } = this.settings;
    // Without `host`, Node checks the certificate of a server that is named by its address against "localhost".
    const tls = { host: hostname.replaceAll(/[[\]]/g, ""), ...(credentials?.ca && { ca: credentials.ca }) };
    return {
      servers: `${hostname}:${port}`,
      name: `porthole ${name}`,
      user: credentials?.user,
      pass: credentials?.pass,
      tls: isTls || credentials?.tls ? tls : undefined,
      reconnect: false,
      timeout: CONNECT_TIMEOUT_MS,
      pingInterval: PING_MS,
      noAsyncTraces: true,
    };
  }

  async #watch(connection: NatsConnection): Promise<void> {
    for await (const status of connection.status())
      if (status.type === "error") this.#setProblem(`NATS reports: ${explain(status.error)}.`);
  }

  #setProblem(problem: string | undefined): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.emit("change");
  }
}

function explain(error: unknown): string {
  const message = messageOf(error).replace(/\.$/, "");
  if (/authorization violation/i.test(message))
    return "it refused the credentials. Check --credentials, and reload nats-server after `porthole fleet add`";
  if (message.includes("does not support 'tls'")) return "it does not offer TLS";
  return message;
}
