import { setTimeout } from "node:timers/promises";
import type { HeldPort, TrackedRun } from "../../processes/plugin";
import type { Probe } from "../definition";
import type { ServiceRecord } from "../records";
import type { Neighbours } from "./port-holders";
import { PortStandings, type Standing } from "./port-standing";
import { mayAskServer, portsNamedBy, type Reached, withPortsReached } from "./probed-ports";
import type { Attempt } from "./probes";

/** A server that finds its port taken has nearly always said so, and ended, by then. */
const PATIENCE_MS = 3000;
const CONFIRMATIONS = 3;
const LOOK_AGAIN_MS = 1000;

export interface ProbedRun {
  run: TrackedRun;
  record: () => ServiceRecord;
  update: (changes: Partial<ServiceRecord>) => void;
  environment: Record<string, string>;
  neighbours: Neighbours;
  signal: AbortSignal;
}

type Suspect = Extract<Standing, { holder: string }>;

/** A probe that passes counts only from the time `until`. */
interface Doubt {
  until: number;
  why: string;
}

const isSuspect = (standing?: Standing): standing is Suspect =>
  standing !== undefined && "holder" in standing;

const failureOf = ({ socket, holder }: Suspect): string =>
  `reaches something else: port ${socket.port} is held by ${holder}`;

/** Keeps a service from becoming ready because something else has answered its probe. */
export class OwnAnswers {
  #latest?: Suspect;
  #contestedSince?: number;

  constructor(
    private readonly watch: ProbedRun,
    private readonly probe: Probe,
  ) {}

  /** Makes the attempt, and fails it if the answer was not the service's. A service that has been ready has its port. */
  async judge(attempt: Attempt): Promise<string | undefined> {
    const { record, update, signal } = this.watch;
    if (record().progress === "ready" || !mayAskServer(this.probe)) return attempt();
    for (;;) {
      const [failure, reached] = await this.#watched(attempt);
      this.#latest = undefined;
      if (failure !== undefined) return failure;

      const now = await this.#now();
      const standings = await this.#standingsAfter(attempt, reached, now);
      const isOwn = standings.some(({ kind }) => kind === "own" || kind === "opened");
      const suspect = isOwn
        ? await this.#twinAskedToo(attempt, standings, reached, now)
        : standings.find(isSuspect);
      this.#latest = suspect;
      if (suspect?.kind === "taken") return failureOf(suspect);

      const opened = standings.flatMap((one) => (one.kind === "opened" ? one.socket : []));
      const doubt = suspect ? this.#doubtAbout(suspect) : this.#contestFor(opened, now);
      if (!doubt || doubt.until <= Date.now()) {
        if (opened.length > 0) update({ outsideSockets: opened.map(({ id }) => id) });
        return undefined;
      }
      update({ reason: `The readiness probe passes, perhaps on another's answer: ${doubt.why}.` });
      await setTimeout(Math.min(doubt.until - Date.now() + 1, LOOK_AGAIN_MS), undefined, { signal });
    }
  }

  /** Why a run may have ended before it was ready, in the words of a probe's failure. */
  async clash(): Promise<string | undefined> {
    if (!mayAskServer(this.probe)) return undefined;
    const suspect = this.#latest ?? (await this.#named(new Map(), await this.#now())).find(isSuspect);
    return suspect && failureOf(suspect);
  }

  #doubtAbout({ socket, holder }: Suspect): Doubt {
    const until = this.watch.run.state.startTime + PATIENCE_MS;
    return { until, why: `port ${socket.port} was already held by ${holder}` };
  }

  /** Docker does not say for which of two checkouts it has opened a port. The one that lost it soon ends. */
  #contestFor(opened: HeldPort[], now: PortStandings): Doubt | undefined {
    for (const socket of opened) {
      const [contender] = now.contendersFor(socket);
      if (!contender) continue;
      const { name, directory, shownDirectory = directory } = contender.definition;
      this.#contestedSince ??= Date.now();
      const why = `port ${socket.port} may have been opened for "${name}" in ${shownDirectory}`;
      return { until: this.#contestedSince + PATIENCE_MS, why };
    }
    return undefined;
  }

  #watched(attempt: Attempt): Promise<[string | undefined, Reached]> {
    return this.probe.check.kind === "exec"
      ? withPortsReached(attempt)
      : attempt().then((failure) => [failure, new Map()]);
  }

  /** Of each socket that the probe has reached. */
  async #standingsAfter(attempt: Attempt, reached: Reached, now: PortStandings): Promise<Standing[]> {
    const named = await this.#named(reached, now);
    if (named.length > 0) return named;
    const seen = now.ofAll(reached);
    const others = seen.filter((one) => "socket" in one);
    const confirmed = await this.#confirm(attempt, others, now);
    // One of them may be a coincidence. A wrong failure is tried again, but a wrong pass cannot be taken back.
    const taken = confirmed.filter(({ kind }) => kind === "taken");
    return [...seen.filter(({ kind }) => kind === "own"), ...(taken.length > 0 ? taken : confirmed)];
  }

  async #named(reached: Reached, now: PortStandings): Promise<Standing[]> {
    const { check } = this.probe;
    const ports = await portsNamedBy(check, this.watch.environment);
    if (check.kind === "http") {
      // A name such as localhost has several addresses, and a dependent may choose another than the probe did.
      const standings = ports.flatMap((port) => now.of(port) ?? []);
      const taken = standings.filter(({ kind }) => kind === "taken");
      return taken.length > 0 ? taken : standings;
    }
    const standings = ports.flatMap(({ port }) => now.ofReached(port, reached) ?? []);
    return standings.length > 0 ? standings : now.portsOfTwins().flatMap((port) => now.of(port) ?? []);
  }

  /** A service with several ports may have got some, and lost others to the same service of another checkout. */
  async #twinAskedToo(
    attempt: Attempt,
    known: Standing[],
    reached: Reached,
    now: PortStandings,
  ): Promise<Suspect | undefined> {
    const twinsAmong = (standings: Standing[]): Suspect[] =>
      standings.filter(isSuspect).filter(({ socket }) => reached.has(socket.port) && now.isTwins(socket));
    return twinsAmong(known)[0] ?? (await this.#confirm(attempt, twinsAmong(now.ofAll(reached)), now))[0];
  }

  /**
   * Anyone may connect while a probe runs. It was the probe if that happens each time, and not always in between. A
   * busy port is not let off if it is that of the same service in another checkout.
   */
  async #confirm<Seen extends { socket: HeldPort }>(
    attempt: Attempt,
    seen: Seen[],
    now: PortStandings,
  ): Promise<Seen[]> {
    let [left, busy] = [seen, seen];
    for (let round = 0; round < CONFIRMATIONS && left.length > 0; round += 1) {
      const started = performance.now();
      const [, during] = await withPortsReached(attempt);
      const pause = (): Promise<void> => setTimeout(performance.now() - started, undefined, this.watch);
      const [, between] = await withPortsReached(pause);
      left = left.filter(({ socket }) => during.has(socket.port));
      busy = busy.filter(({ socket }) => between.has(socket.port));
    }
    return left.filter((one) => !busy.includes(one) || now.isTwinsOnly(one.socket));
  }

  async #now(): Promise<PortStandings> {
    const { run, record, neighbours } = this.watch;
    const look = await neighbours.census.look();
    return new PortStandings(run, record(), neighbours, look);
  }
}
