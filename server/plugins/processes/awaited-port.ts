import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { startedBefore } from "../../system/process-table";
import type { Census, HeldPort, OwnedProcess } from "./census";
import { describeHolder, servesContainers, servesOneContainer } from "./port-holders";
import type { PortHolder, WaitOutcome } from "./schemas";
import type { TrackedRun } from "./tracked-run";

const POLL_MS = 25;
// Telling whose a port is takes a look at every process.
const TAKEN_POLL_MS = 500;
// Long enough for a run to fail on the clash, or for a server that is being replaced to let go.
const TAKEN_PATIENCE_MS = 5000;
// A server bound to "localhost" may be on either.
const LOOPBACK_ADDRESSES = ["127.0.0.1", "::1"];

/** `proxied`: something outside the run listens on its behalf. */
type Standing = { kind: "unseen" | "own" } | { kind: "proxied" | "taken"; socket: HeldPort };

/** A port that a call waits for a run to open. */
export class AwaitedPort {
  #opened?: Standing;

  constructor(
    private readonly port: number,
    private readonly census: Census,
    /** The call waits for something else too, so a taken port does not end it. */
    private readonly waitsForMore: boolean,
  ) {}

  /** Call it before a launch. What is open by then was not opened for the run. */
  noteEarlierSockets(): void {
    this.census.listening();
  }

  async watch(run: TrackedRun, signal: AbortSignal): Promise<WaitOutcome> {
    let takenSince: number | undefined;
    for (;;) {
      const standing = (await this.#answers(signal)) ? this.#standing(run) : undefined;
      // A port that is forwarded by the firewall has no socket. Nor has one that closed just now.
      if (
        standing &&
        standing.kind !== "taken" &&
        (standing.kind !== "unseen" || (await this.#answers(signal)))
      ) {
        this.#opened = standing;
        return "listening";
      }
      takenSince = standing?.kind === "taken" ? (takenSince ?? performance.now()) : undefined;
      const takenMs = takenSince === undefined ? 0 : performance.now() - takenSince;
      if (takenMs >= TAKEN_PATIENCE_MS && !this.waitsForMore) return "still_running";
      await delay(takenSince === undefined ? POLL_MS : TAKEN_POLL_MS, undefined, { signal });
    }
  }

  /** Undefined if the port is free, or the run itself has it. */
  holder(run: TrackedRun): PortHolder | undefined {
    const standing = this.#opened ?? this.#standing(run);
    if (!("socket" in standing)) return undefined;
    const { holder } = standing.socket;
    const info = holder?.run?.info;
    const message =
      standing.kind === "proxied"
        ? `Port ${this.port} is served by ${describeHolder(holder)}, presumably for this run.`
        : `Port ${this.port} is held by ${describeHolder(holder)}. Nothing was stopped. Use that one, or another port.`;
    return {
      message,
      pid: holder?.pid,
      name: info?.name ?? holder?.name,
      process_id: info?.process_id,
      started_by: info?.started_by,
    };
  }

  #standing(run: TrackedRun): Standing {
    const listening = this.census.listening().filter(({ port }) => port === this.port);
    if (listening.length === 0) return { kind: "unseen" };
    const processes = this.census.processes();
    const sockets = this.census.withHolders(listening, processes);
    if (sockets.some(({ holder }) => holder?.origin === run.id)) return { kind: "own" };

    const other = sockets.find((socket) => !this.#mayServe(run, socket, processes));
    if (other) return { kind: "taken", socket: other };
    return sockets[0] ? { kind: "proxied", socket: sockets[0] } : { kind: "unseen" };
  }

  /** Whether a socket that no process of the run is seen to hold may have been opened for it. */
  #mayServe(run: TrackedRun, socket: HeldPort, processes: Map<number, OwnedProcess>): boolean {
    if (this.census.wasOpenAt(socket, run.state.startTime)) return false;
    const { holder } = socket;
    if (!holder) {
      return [...processes.values()].some(
        ({ origin, pid }) => origin === run.id && this.census.sockets.isHidden(pid),
      );
    }
    if (!servesContainers(holder)) return false;
    if (!servesOneContainer(holder)) return true;
    const leader = processes.get(run.state.pid);
    return !holder.run && !(leader && startedBefore(holder, leader));
  }

  async #answers(signal: AbortSignal): Promise<boolean> {
    const answers = await Promise.all(LOOPBACK_ADDRESSES.map((host) => accepts(host, this.port, signal)));
    return answers.includes(true);
  }
}

async function accepts(host: string, port: number, signal: AbortSignal): Promise<boolean> {
  const socket = connect({ host, port });
  try {
    await once(socket, "connect", { signal });
    // A probe that happens to get the port as its own source connects to itself.
    return socket.localPort !== port;
  } catch {
    return false;
  } finally {
    socket.on("error", () => {}).destroy();
  }
}
