import { answeringAt } from "../../../system/addresses";
import {
  type HeldPort,
  type Look,
  type OwnedProcess,
  servesContainers,
  type TrackedRun,
} from "../../processes/plugin";
import type { ServiceRecord } from "../records";
import { isFinal } from "./conditions";
import { describeHolding, type Neighbours, PortHolders } from "./port-holders";
import { haveOneProbe, portsIn, type ProbedPort, programsIn, type Reached } from "./probed-ports";

/**
 * What a socket is to a service whose probe reaches it.
 * - `own`: its run holds it.
 * - `used`: another service holds it, and the probe is meant to ask that one.
 * - `opened`: something outside every run has opened it since the service started, so it counts as the service's.
 * - `doubtful`: such a program had it open before. It may be the service's container, or a rival.
 * - `taken`: an answer from it says nothing about the service.
 */
export type Standing =
  | { kind: "own" | "used" }
  | { kind: "opened"; socket: HeldPort }
  | { kind: "doubtful" | "taken"; socket: HeldPort; holder: string };

/** The box's listening sockets at one moment, as one service's run stands to them. */
export class PortStandings {
  readonly #holders: PortHolders;

  constructor(
    private readonly run: TrackedRun,
    private readonly record: ServiceRecord,
    private readonly neighbours: Neighbours,
    look: Look,
  ) {
    this.#holders = new PortHolders(record, neighbours, look);
  }

  /** Undefined if nothing is seen to listen there, as when the firewall forwards the port. */
  of(probed: ProbedPort): Standing | undefined {
    const onPort = this.#holders.sockets(({ port }) => port === probed.port);
    // Porthole's own clients come and go all the time.
    const sockets = answeringAt(probed.address, onPort).filter(({ holder }) => holder?.pid !== process.pid);
    const isOwn = sockets.some(({ holder }) => holder?.origin === this.run.id);
    // Where two checkouts share a port, either may have answered.
    const other = isOwn ? sockets.find((socket) => this.isTwins(socket)) : sockets[0];
    if (other) return this.#ofOthers(other);
    return isOwn ? { kind: "own" } : undefined;
  }

  /** Two servers may have one port at different addresses, so this goes by the address that was connected to. */
  ofReached(port: number, reached: Reached): Standing | undefined {
    const addresses = [...(reached.get(port) ?? [undefined])];
    const standings = addresses.flatMap((address) => this.of({ port, address }) ?? []);
    return standings.find(({ kind }) => kind === "own") ?? standings[0];
  }

  ofAll(reached: Reached): Standing[] {
    return [...reached.keys()].flatMap((port) => this.ofReached(port, reached) ?? []);
  }

  /** The ports of the same service's run in another checkout, while this one has none. Its probe may reach them unseen. */
  portsOfTwins(): ProbedPort[] {
    const twins = this.#twins().filter(
      ({ definition }) => definition.command === this.record.definition.command,
    );
    if (twins.length === 0 || this.#ownSockets().length > 0) return [];
    return this.#holders
      .sockets()
      .filter(({ holder }) => twins.some(({ runId }) => runId === holder?.origin));
  }

  /** Whether the same service of another checkout has the socket. */
  isTwins(socket: HeldPort): boolean {
    const service = this.#holders.serviceOf(socket);
    return service !== undefined && this.#twins().includes(service);
  }

  /** The same, while this one has no other port to be asked at. */
  isTwinsOnly(socket: HeldPort): boolean {
    return this.isTwins(socket) && this.#ownSockets().every(({ port }) => port === socket.port);
  }

  /** The same service of other checkouts, where it is starting too, and the socket may have been opened for it. */
  contendersFor(socket: HeldPort): ServiceRecord[] {
    if (this.#holders.isHeldFromHere(socket)) return [];
    return this.#twins().filter(
      (twin) => twin.state === "starting" && twin.progress === "launched" && haveOneProbe(twin, this.record),
    );
  }

  #ofOthers(socket: HeldPort): Standing {
    const { holder } = socket;
    const service = this.#holders.serviceOf(socket);
    const described = describeHolding(socket, service);
    if (service ?? holder?.run)
      return this.#uses(socket, service) ? { kind: "used" } : { kind: "taken", socket, holder: described };

    const wasOpenBefore =
      this.record.earlierSockets?.includes(socket.id) ??
      this.neighbours.census.wasOpenAt(socket, this.run.state.startTime);
    if (!wasOpenBefore) return { kind: "opened", socket };
    const isRival =
      holder &&
      !servesContainers(holder) &&
      !this.record.definition.daemon &&
      this.#wouldServe(socket, holder);
    const kind = isRival && !this.#holders.isClientOf(socket) ? "taken" : "doubtful";
    return { kind, socket, holder: described };
  }

  /** Some probes ask another service about this one, as a worker's asks its queue, or go through a proxy. */
  #uses(socket: HeldPort, other: ServiceRecord | undefined): boolean {
    const { name, group, readiness } = this.record.definition;
    const stackOf = (run?: TrackedRun): string | undefined => run?.state.label.managedBy?.id;
    const theirs = socket.holder?.run;
    const isSibling = theirs
      ? stackOf(theirs) === stackOf(this.run)
      : this.#holders.siblings.some((one) => one === other);
    if (isSibling && theirs?.state.end) return true;
    if (readiness?.check.kind === "http")
      return isSibling && (other?.definition.dependsOn.some((one) => one.name === name) ?? false);
    const isReplica = group !== undefined && other?.definition.group === group;
    return (isSibling && !isReplica && !this.#namesPort(socket)) || this.#holders.isClientOf(socket);
  }

  #wouldServe(socket: HeldPort, holder: OwnedProcess): boolean {
    const running = this.#holders.members().map(({ name }) => name);
    const programs = [...running, ...programsIn(this.record.definition.script)];
    return this.#namesPort(socket) || programs.includes(holder.name);
  }

  #namesPort({ port }: HeldPort): boolean {
    return portsIn(this.record.definition.script, this.run.state.label.environment).includes(port);
  }

  #twins(): ServiceRecord[] {
    return this.#holders.strangers.filter(
      ({ definition, state }) => definition.name === this.record.definition.name && !isFinal(state),
    );
  }

  #ownSockets(): HeldPort[] {
    const isOwn = (socket: HeldPort): boolean =>
      socket.holder?.origin === this.run.id ||
      (this.#holders.isHeldFromHere(socket) && !this.#holders.serviceOf(socket));
    return this.#holders.sockets().filter(isOwn);
  }
}
