import type { ListeningSocket } from "../../../system/sockets";
import { type Census, servesContainers } from "../../processes/plugin";
import type { StackRecord } from "../records";
import type { Service } from "../supervision/service";
import { PortChoice, type PortClaim, type Surroundings } from "./choice";
import { portsFrom } from "./pool";

interface Claimant {
  id: string;
  record: StackRecord;
  services: Map<string, Service>;
  isRestarting: boolean;
}

const portsOf = (claims: PortClaim[]): Set<number> =>
  new Set(claims.flatMap(({ port, count }) => portsFrom(port, count)));

/** A service that waits, or is between two runs, has no port open. */
const mayListen = ({ isActive, record }: Service): boolean =>
  isActive && record.state !== "waiting" && record.state !== "restarting";

/** Tells which ports a stack may have, from the records of all stacks and from the box's sockets. */
export class PortLedger {
  constructor(
    private readonly census: Census,
    private readonly stacks: () => Claimant[],
  ) {}

  /** For reading a file without starting it. No port that its stack has is changed, so no false edit shows. */
  preview(file: string): PortChoice {
    return new PortChoice(file, { ...this.#around(file), mustLeave: () => false, isUp: true });
  }

  forStartOf(stack: Claimant): PortChoice {
    const { file } = stack.record.source;
    const { sockets, ...around } = this.#around(file);
    const going = [...stack.services.values()].filter(mayListen).map(({ record }) => record.definition);
    const ofOthers = portsOf(this.stacks().flatMap((other) => (other === stack ? [] : reservedBy(other))));

    const isInUse = ({ name, port, count, usual }: PortClaim): boolean => {
      // Any service may have been told a named port.
      if (usual === undefined) return going.length > 0;
      // A stack from a release that stored no ports has its usual ones.
      const had = stack.record.ports?.some(
        (one) => one.name === name && one.port === port && one.count >= count,
      );
      return (had ?? true) && going.some((one) => (one.group ?? one.name) === name);
    };
    const mustLeave = (claim: PortClaim): boolean => {
      if (isInUse(claim)) return false;
      const ports = portsOf([claim]);
      if ([...ports].some((port) => ofOthers.has(port))) return true;
      const open = sockets().filter(({ port }) => ports.has(port));
      return open.length > 0 && this.#hasStranger(open, stack, claim);
    };
    return new PortChoice(file, { ...around, mustLeave, isUp: going.length > 0 });
  }

  /** Its named ports on which another program listens. */
  takenFrom(stack: Claimant): PortClaim[] {
    const { sockets, held } = this.#around(stack.record.source.file);
    return held.filter((claim) => {
      if (claim.usual !== undefined || claim.isRetired) return false;
      const open = sockets().filter(({ port }) => port === claim.port);
      return open.length > 0 && this.#hasStranger(open, stack, claim);
    });
  }

  /** Most stacks ask for no port, so the sockets are read only on demand. */
  #around(file: string): Pick<Surroundings, "held" | "isFree"> & { sockets: () => ListeningSocket[] } {
    const records = this.stacks().map(({ record }) => record);
    let listening: ListeningSocket[] | undefined;
    let taken: Set<number> | undefined;
    const sockets = (): ListeningSocket[] => (listening ??= this.census.listening());
    const allTaken = (): Set<number> =>
      new Set([...portsOf(records.flatMap(({ ports = [] }) => ports)), ...sockets().map(({ port }) => port)]);
    return {
      held: records.find(({ source }) => source.file === file)?.ports ?? [],
      isFree: (port) => !(taken ??= allTaken()).has(port),
      sockets,
    };
  }

  /** A stack's own job may have left a daemon or a container on the port, which its services expect to find there. */
  #hasStranger(sockets: ListeningSocket[], stack: Claimant, { port, usual }: PortClaim): boolean {
    const records = Array.from(stack.services.values(), ({ record }) => record);
    return this.census.withHolders(sockets, this.census.processes()).some(({ id, holder }) => {
      if (records.some(({ outsideSockets }) => outsideSockets?.includes(id))) return false;
      if (!holder) return true;
      if (holder.run) return holder.run.state.label.managedBy?.id !== stack.id;
      if (holder.origin && records.some(({ runId }) => runId === holder.origin)) return false;
      // Docker does not tell whose a container is, but no other one is likely to have a port that Porthole chose.
      return port === usual || !servesContainers(holder);
    });
  }
}

/** What Porthole chose is a stack's for good. A Procfile's usual ports are anyone's again once it is down. */
function reservedBy({ record: { ports = [] }, services, isRestarting }: Claimant): PortClaim[] {
  const isGoing = isRestarting || [...services.values()].some(({ isActive }) => isActive);
  return ports.filter(({ port, usual }) => isGoing || port !== usual);
}
