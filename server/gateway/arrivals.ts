import { createServer, type IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Admit, Arrival } from "../access/passages";

/** The connections that entrances bring. */
export class Arrivals {
  /** It listens on no port. */
  readonly server = createServer();
  readonly #byConnection = new WeakMap<Duplex, Arrival>();

  readonly admit: Admit = (connection, arrival) => {
    this.#byConnection.set(connection, arrival);
    this.server.emit("connection", connection);
  };

  of(request: IncomingMessage): Arrival | undefined {
    return this.#byConnection.get(request.socket);
  }
}
