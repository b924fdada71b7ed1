import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { PROTOCOL, type WindowFacts } from "../../../companion/protocol/messages";
import { Peer } from "../../../companion/protocol/peer";
import type { Release } from "../../kernel/extensions";
import { type ProcessEntry, processTable } from "../../system/process-table";
import { type Instance, recogniseInstance } from "../vscode/plugin";
import { Host } from "./host";

/** A host for as long as somebody has its window open, under one name. */
export interface EditorWindow {
  host: Host;
  /** Aborts when it goes. A window that regains its network comes back as a new one, with the same id. */
  ended: AbortSignal;
}

/** The extension hosts that have connected, and those of them that are windows. */
export class Windows {
  /** Called for each host that connects, also one whose companion is of another release. */
  onConnect = (_host: Host): void => {};
  readonly #hosts = new Set<Host>();
  readonly #open = new Map<Host, EditorWindow & { name: string; end(): void }>();
  readonly #listeners = new Set<(window: EditorWindow) => void>();

  hosts(): Host[] {
    return [...this.#hosts];
  }

  list(): EditorWindow[] {
    return [...this.#open.values()];
  }

  /** The listener also hears of those that are open already. */
  onOpen(listener: (window: EditorWindow) => void): Release {
    this.#listeners.add(listener);
    this.list().forEach(listener);
    return () => void this.#listeners.delete(listener);
  }

  disconnect(host: Host): void {
    host.disconnect();
    this.#hosts.delete(host);
    this.#update(host);
  }

  async accept(socket: Socket): Promise<void> {
    const peer = Peer.onSocket(socket);
    let latest: WindowFacts | undefined;
    const first = await new Promise<WindowFacts | undefined>((resolve) => {
      peer.on("facts", (facts) => resolve((latest = facts)));
      socket.once("close", () => resolve(undefined));
    });
    const entry = first && processTable.find(first.pid);
    const instance = entry && (await instanceAround(entry));
    if (!latest || !entry || socket.destroyed) return void socket.destroy();

    const host = new Host(socket, peer, latest, entry, instance);
    // The same host may be back before the end of its last connection has been seen.
    for (const earlier of this.hosts().filter(({ id }) => id === host.id)) this.disconnect(earlier);
    this.#hosts.add(host);
    socket.once("close", () => this.disconnect(host));
    peer.on("facts", (facts) => {
      host.facts = facts;
      this.#update(host);
    });
    this.onConnect(host);
    this.#update(host);
  }

  #update(host: Host): void {
    const { protocol, isShown, workspace } = host.facts;
    const isOpen = this.#hosts.has(host) && protocol === PROTOCOL && isShown;
    const known = this.#open.get(host);
    if (isOpen && known?.name === workspace) return;
    this.#open.delete(host);
    known?.end();
    if (!isOpen) return;

    const lifetime = new AbortController();
    setMaxListeners(0, lifetime.signal);
    const window = { host, ended: lifetime.signal, name: workspace, end: () => lifetime.abort() };
    this.#open.set(host, window);
    for (const listener of this.#listeners) listener(window);
  }
}

/** The nearest editor among a process and its ancestors. */
export async function instanceAround(entry: ProcessEntry): Promise<Instance | undefined> {
  for (let next: ProcessEntry | undefined = entry; next; next = processTable.find(next.parent)) {
    const instance = await recogniseInstance(next);
    if (instance) return instance;
  }
  return undefined;
}
