import type { Socket } from "node:net";
import type { Admit, Entrance } from "../../access/passages";
import type { Services } from "../services";

/**
 * The API, for Porthole's view inside an editor. Whoever can open this socket can also read `owner.token`
 * beside it, so they are the owner, as the CLI is.
 */
export class EditorEntrance implements Entrance {
  readonly name = "vscode";
  open!: Entrance["open"];
  /** A window may connect before the gateway has started. */
  readonly #gateway = new Promise<Admit>((resolve) => (this.open = resolve));

  constructor(private readonly services: Pick<Services, "credentials" | "network">) {}

  accept(socket: Socket): void {
    const { credentials, network } = this.services;
    socket.on("error", () => socket.destroy());
    void this.#gateway.then((admit) =>
      admit(socket, {
        identity: credentials.find(credentials.ownerTokenId),
        baseUrl: network.public_url ?? network.url,
        callOnce: () => undefined,
      }),
    );
  }
}
