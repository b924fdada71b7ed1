import { once } from "node:events";
import type { Socket } from "node:net";
import { hashOf } from "../../access/credentials";
import { PortholeError } from "../../kernel/errors";
import { answeringAt, reachableAt } from "../../system/addresses";
import { processTable, workingDirectoryOf } from "../../system/process-table";
import { type HeldPort, type Processes, servesContainers } from "../processes/plugin";
import type { StacksApi } from "../stacks/plugin";

/** The socket has been closed since it was found. Nothing has been sent to whoever has its port now. */
export class ListenerGone extends Error {}

/** Finds the box's listening sockets that may be reached, and connects to those and no other. */
export class Listeners {
  constructor(
    private readonly processes: Processes,
    private readonly stacks: StacksApi,
  ) {}

  /** Those that would answer a connection to their address. Porthole's own are left out, and refused if one is `wanted`. */
  async all(wanted?: number): Promise<HeldPort[]> {
    const { census } = this.processes;
    const look = await census.look();
    const sockets = census.withHolders(look.sockets, look.processes());
    if (sockets.some((socket) => socket.port === wanted && isOwn(socket)))
      throw new PortholeError("forbidden", `Port ${wanted} is Porthole's own, which is never passed on.`);
    return sockets.filter((socket) => !isOwn(socket) && isAnswering(socket, sockets));
  }

  /** The run that holds a socket, or for which Docker or a daemon does. */
  runIdOf(socket: HeldPort): string | undefined {
    return socket.holder?.run?.id ?? this.stacks.runIdBehind(socket);
  }

  /** The port may change hands at any moment, so the socket is looked for before the connection and after it. */
  async connect(listener: HeldPort, socket: Socket): Promise<Socket> {
    if (!(await this.#isOpen(listener))) throw new ListenerGone();
    const host = reachableAt(listener.address);
    socket.setNoDelay().connect({ host, port: listener.port });
    const failure = await once(socket, "connect").then(
      () => undefined,
      (error: unknown) => error as Error,
    );
    // Whoever takes it listens for errors from then on.
    socket.on("error", () => {});
    const isOpen = await this.#isOpen(listener);
    if (isOpen && !failure) return socket;
    socket.destroy();
    throw isOpen && failure ? failure : new ListenerGone();
  }

  /** With SO_REUSEPORT, another program of the same account can join a socket's port and get some of its connections. */
  async isUnrivalled({ id, port }: HeldPort): Promise<boolean> {
    const { sockets } = await this.processes.census.look();
    const isAlone = sockets.every((socket) => socket.port !== port || socket.id === id);
    return isAlone || (await this.all()).some((socket) => socket.id === id);
  }

  async #isOpen({ id }: HeldPort): Promise<boolean> {
    const { census } = this.processes;
    return census.sockets.isStillHeld(id) || (await census.look()).sockets.some((open) => open.id === id);
  }
}

/** Stays the same when a program is started again. Of another user's program, only the account can be seen. */
export function programOf({ holder, userId }: HeldPort): string {
  // A container's proxy has the container's address in its arguments.
  const pid = holder && !servesContainers(holder) ? holder.pid : undefined;
  const start = pid === undefined ? [] : [workingDirectoryOf(pid), processTable.argumentsOf(pid)];
  return hashOf(JSON.stringify([userId, holder?.name, start]));
}

function isOwn({ holder }: HeldPort): boolean {
  return holder?.pid === process.pid;
}

/** Someone else may have the same port at a more exact address, or share the address. */
function isAnswering(socket: HeldPort, all: HeldPort[]): boolean {
  const onPort = all.filter(({ port }) => port === socket.port);
  if (onPort.length === 1) return true;
  const answering = answeringAt(reachableAt(socket.address), onPort);
  const isKin = ({ holder, userId }: HeldPort): boolean =>
    holder?.run === socket.holder?.run && userId === socket.userId;
  return answering.includes(socket) && answering.every(isKin);
}
