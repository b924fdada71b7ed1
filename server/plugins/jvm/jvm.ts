import { setMaxListeners } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { type ErrorCode, messageOf, PortholeError } from "../../kernel/errors";
import { isAlive } from "../../system/process-table";
import { connectSocket } from "../../system/unix-socket";
import type { AttachedIde, HealthQuery, IdeHealth } from "../ides/plugin";
import { healthOf, healthReport } from "./health";
import { waitFor } from "./hotspot";
import { titleOf } from "./load-probe";
import type { RunningJvm } from "./recognise";

const ANSWER_MS = 30_000;
/** The probe waits two seconds for its threads. */
const DETACH_MS = 5000;
/** A process closes its sockets a moment before it is gone. */
const DYING_MS = 1000;

interface Answer {
  result?: unknown;
  error?: { code: ErrorCode; message: string };
}

export interface AskOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** A JVM with the probe in it. */
export class Jvm implements AttachedIde {
  /** Its `ide_id` and its `page_id`. It is the same after a restart of Porthole, and for no other process. */
  readonly id: string;
  readonly pid: number;
  readonly start: string;
  readonly kind: RunningJvm["kind"];
  readonly name: string;
  readonly version?: string;
  readonly install?: string;
  readonly #lifetime = new AbortController();

  constructor(
    running: RunningJvm,
    readonly javaHome: string,
    private readonly socket: string,
    readonly attachedTime: number,
  ) {
    this.id = `jvm-${running.pid}-${Number(running.start).toString(36)}`;
    this.pid = running.pid;
    this.start = running.start;
    this.kind = running.kind;
    this.name = running.name;
    this.version = running.version;
    this.install = running.path;
    setMaxListeners(0, this.ended);
  }

  get program(): this {
    return this;
  }

  /** Aborts once it has been detached or has died. The reason is the error that says which. */
  get ended(): AbortSignal {
    return this.#lifetime.signal;
  }

  /** Calls a method of the probe, over a connection of its own. */
  async ask<Schema extends z.ZodType>(
    method: string,
    params: object,
    schema: Schema,
    { signal, timeoutMs = ANSWER_MS }: AskOptions = {},
  ): Promise<z.output<Schema>> {
    this.ended.throwIfAborted();
    const timeout = AbortSignal.timeout(timeoutMs);
    let answer: Answer;
    try {
      const connection = await connectSocket(this.socket);
      if (!connection) throw new ProbeGone();
      addAbortSignal(signal ? AbortSignal.any([signal, timeout]) : timeout, connection);
      connection.write(`${JSON.stringify({ method, params })}\n`);
      answer = JSON.parse(await text(connection)) as Answer;
    } catch (error) {
      signal?.throwIfAborted();
      throw timeout.aborted ? this.#silence(timeoutMs) : await this.#explain(error);
    }
    if (answer.error) throw new PortholeError(answer.error.code, answer.error.message);
    return schema.parse(answer.result);
  }

  async health(query: HealthQuery, signal: AbortSignal): Promise<IdeHealth> {
    const report = await this.ask("health", { samples: query.samples }, healthReport, { signal });
    return healthOf(this.pid, report, query);
  }

  async detach(): Promise<string[]> {
    try {
      const threads = await this.ask("detach", {}, z.array(z.string()), { timeoutMs: DETACH_MS });
      return threads.map((thread) => `The thread ${thread} is still busy, and ends when its work does.`);
    } catch (error) {
      return this.ended.aborted
        ? []
        : [`${messageOf(error)} The agent will leave by itself once it runs again.`];
    } finally {
      this.#end("was detached", ATTACH_AGAIN);
    }
  }

  /** Notices an end that no call has run into. */
  check(): void {
    if (!isAlive(this)) this.#end("has ended");
    else if (!existsSync(this.socket)) this.#end(AGENT_LEFT, ATTACH_AGAIN);
  }

  #silence(timeoutMs: number): PortholeError {
    const cause = "The whole JVM may be stopped, held by a debugger or out of memory.";
    return new PortholeError(
      "unavailable",
      `${titleOf(this)} did not answer in ${timeoutMs / 1000} s. ${cause}`,
    );
  }

  async #explain(error: unknown): Promise<unknown> {
    await waitFor(this, DYING_MS, () => this.ended.aborted);
    this.check();
    if (error instanceof ProbeGone) this.#end(AGENT_LEFT, ATTACH_AGAIN);
    if (this.ended.aborted) return this.ended.reason;
    return new PortholeError("unavailable", `${titleOf(this)} broke off its answer.`, { cause: error });
  }

  /** A probe that is still there leaves once its socket has gone. */
  #end(what: string, hint?: string): void {
    if (this.ended.aborted) return;
    rmSync(this.socket, { force: true });
    this.#lifetime.abort(new PortholeError("unavailable", `${titleOf(this)} ${what}.`, { hint }));
  }
}

const AGENT_LEFT = "no longer has the agent in it";
const ATTACH_AGAIN = "Attach it again with ide_attach.";

class ProbeGone extends Error {}
