import { isWithin } from "../../../system/paths";
import { workingDirectoryOf } from "../../../system/process-table";
import { descriptorsOf, localConnections } from "../../../system/sockets";
import {
  type Census,
  describeHolder,
  type HeldPort,
  type Look,
  type OwnedProcess,
  servesContainers,
} from "../../processes/plugin";
import type { ServiceRecord } from "../records";
import { isFinal } from "./conditions";
import { haveOneProbe } from "./probed-ports";

/** What else is on the box. */
export interface Neighbours {
  census: Census;
  /** The services of each stack. */
  stacks(): ServiceRecord[][];
}

/** Which service each of the box's listening sockets belongs to at one moment, as seen from one service. */
export class PortHolders {
  /** The other services of its stack. */
  readonly siblings: ServiceRecord[];
  /** The services of other stacks that have had a run. */
  readonly strangers: ServiceRecord[];
  readonly #census: Census;

  constructor(
    private readonly record: ServiceRecord,
    neighbours: Neighbours,
    private readonly look: Look,
  ) {
    const isThis = ({ runId }: ServiceRecord): boolean => runId === record.runId;
    const stacks = neighbours.stacks();
    const own = stacks.find((services) => services.some(isThis));
    this.siblings = own?.filter((one) => !isThis(one)) ?? [];
    this.strangers = stacks.flatMap((one) => (one === own ? [] : one.filter(({ runId }) => runId)));
    this.#census = neighbours.census;
  }

  /** Finding a holder is slow, so only the wanted sockets get theirs. */
  sockets(isWanted: (socket: HeldPort) => boolean = () => true): HeldPort[] {
    const sockets = this.look.sockets.filter(isWanted);
    return sockets.length > 0 ? this.#census.withHolders(sockets, this.look.processes()) : [];
  }

  /** The other service whose run holds the socket, or for which Docker or a daemon does. */
  serviceOf(socket: HeldPort): ServiceRecord | undefined {
    const holding = [...this.siblings, ...this.strangers].find(
      ({ runId, state, outsideSockets = [] }) =>
        runId && !isFinal(state) && (runId === socket.holder?.run?.id || outsideSockets.includes(socket.id)),
    );
    return holding ?? this.#launcherOf(socket);
  }

  /** Whether a daemon that works in this service's directory holds the socket. */
  isHeldFromHere(socket: HeldPort): boolean {
    const directory = daemonDirectoryOf(socket);
    return directory !== undefined && isWithin(directory, this.record.definition.directory);
  }

  /** The processes of this service's run. */
  members(): OwnedProcess[] {
    return [...this.look.processes().values()].filter(({ origin }) => origin === this.record.runId);
  }

  /** Whether this service is connected to the socket. */
  isClientOf({ port }: HeldPort): boolean {
    const ids = localConnections().flatMap(({ remotePort, id }) => (remotePort === port ? id : []));
    return this.members().some(({ pid }) => {
      const open = descriptorsOf(pid);
      return ids.some((id) => open.has(id));
    });
  }

  /**
   * A daemon such as Redis leaves its run's session and overwrites its environment. Only its directory still tells
   * which checkout has started it.
   */
  #launcherOf(socket: HeldPort): ServiceRecord | undefined {
    const directory = daemonDirectoryOf(socket);
    if (directory === undefined) return undefined;
    const candidates = this.strangers.filter((one) => haveOneProbe(one, this.record));
    // Where they are equally near, this service's own stack stays first.
    const [nearest] = [this.record, ...this.siblings, ...candidates]
      .filter(({ definition }) => isWithin(directory, definition.directory))
      .toSorted((a, b) => b.definition.directory.length - a.definition.directory.length);
    return candidates.find((one) => one === nearest);
  }
}

function daemonDirectoryOf({ holder }: HeldPort): string | undefined {
  return holder && !holder.run && !servesContainers(holder) ? workingDirectoryOf(holder.pid) : undefined;
}

export function describeHolding({ holder }: HeldPort, service: ServiceRecord | undefined): string {
  if (holder?.run) return `${describeHolder(holder)} in ${holder.run.state.label.project}`;
  if (!service) return describeHolder(holder);
  const { name, directory, shownDirectory = directory } = service.definition;
  return `${holder?.name ?? "a daemon"} for "${name}" (process ${service.runId}) in ${shownDirectory}`;
}
