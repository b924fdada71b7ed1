import { Worker } from "node:worker_threads";
import { EventEmitter, type ExtensionContext } from "vscode";
import { Peer } from "../protocol/peer";
import { CONNECTION_NOTICE, type ConnectionNotice, type RelayData } from "../relay/thread";
import { Attendance } from "./attendance";

/** The way to Porthole. The connection itself is kept by the relay, on a thread of its own. */
export class Link {
  /** It stays the same while Porthole comes and goes. A notice is dropped while Porthole is away. */
  readonly server: Peer;
  /** The home of the Porthole that is connected now. */
  home?: string;
  readonly attendance = new Attendance();
  readonly #changed = new EventEmitter<void>();
  readonly onConnectionChange = this.#changed.event;
  readonly #relay: Worker;

  constructor(context: ExtensionContext) {
    const workerData: RelayData = { companionPath: context.extensionPath };
    // The host's own flags, such as --inspect, are not meant for a thread.
    this.#relay = new Worker(context.asAbsolutePath("relay.js"), { workerData, execArgv: [] });
    this.#relay.unref();
    this.server = Peer.onPort(this.#relay);
    this.server.connection.onNotification(CONNECTION_NOTICE, ({ home }: ConnectionNotice) => {
      this.home = home;
      this.#changed.fire();
    });
  }

  dispose(): void {
    this.attendance.dispose();
    this.#changed.dispose();
    void this.#relay.terminate();
  }
}
