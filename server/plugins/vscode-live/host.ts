import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { dirname } from "node:path";
import type { Input, Notices, Output, Requests, WindowFacts } from "../../../companion/protocol/messages";
import type { Peer } from "../../../companion/protocol/peer";
import { PortholeError } from "../../kernel/errors";
import type { Release } from "../../kernel/extensions";
import type { ProcessIdentity } from "../../system/process-table";
import type { Program } from "../ides/plugin";
import type { Instance } from "../vscode/plugin";

const ANSWER_MS = 30_000;

export interface AskOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** An extension host whose companion is connected. Its window may have been closed. */
export class Host implements ProcessIdentity {
  /** Its window's `ide_id`. It is the same after a restart of Porthole, and for no other process. */
  readonly id: string;
  readonly pid: number;
  readonly start: string;
  readonly #notices = new EventEmitter();

  constructor(
    private readonly socket: Socket,
    private readonly peer: Peer,
    public facts: WindowFacts,
    { pid, start }: ProcessIdentity,
    /** Absent if the program that started it is not one that Porthole recognises. */
    readonly instance: Instance | undefined,
  ) {
    this.id = `vscode-${pid}-${start.replace(/\W/g, "")}`;
    this.pid = pid;
    this.start = start;
    peer.connection.onNotification((name, notice) => void this.#notices.emit(name, notice));
  }

  get program(): Program {
    return this.instance ?? { pid: this.pid, start: this.start, name: this.facts.appName };
  }

  get extensionsPath(): string {
    return dirname(this.facts.companionPath);
  }

  async ask<Name extends keyof Requests>(
    name: Name,
    input: Input<Name>,
    { signal, timeoutMs = ANSWER_MS }: AskOptions = {},
  ): Promise<Output<Name>> {
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      return await this.peer.ask(name, input, signal ? AbortSignal.any([signal, timeout]) : timeout);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof PortholeError) throw error;
      const what = timeout.aborted
        ? `did not answer in ${timeoutMs / 1000} s. An extension may be holding it`
        : "was closed or detached before it answered";
      throw new PortholeError("unavailable", `The window ${this.facts.workspace} ${what}.`, {
        cause: error,
        hint: timeout.aborted ? "See ide_get_health." : undefined,
      });
    }
  }

  on<Name extends Exclude<keyof Notices, "facts">>(
    name: Name,
    listener: (notice: Notices[Name]) => void,
  ): Release {
    this.#notices.on(name, listener);
    return () => void this.#notices.off(name, listener);
  }

  disconnect(): void {
    this.socket.destroy();
  }
}
