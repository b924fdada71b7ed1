import type { RequestOptions } from "node:http";
import type { Socket } from "node:net";
import { join } from "node:path";
import { callbackify } from "node:util";
import { Disposable } from "vscode";
import { Api } from "../../../server/client/api";
import { PortholeError } from "../../../server/kernel/errors";
import { connectSocket } from "../../../server/system/unix-socket";
import { SOCKETS } from "../../protocol/places";
import type { Link } from "../link";

/** The audit trail keeps this with each call. */
const HEADERS = { "x-porthole-session": `vscode-${process.pid}` };

type OnConnected = (error: Error | null, socket: Socket) => void;

/**
 * Porthole's API over the socket in its home. The editor sends an extension's requests through its own proxy
 * settings, unless they name a `socketPath`. That path may be too long to connect to, so it is only named.
 */
export class SocketApi extends Api {
  constructor(
    private readonly link: Link,
    private readonly project?: string,
  ) {
    super();
  }

  /**
   * Undefined while Porthole is away, and also while the window is. The host keeps all that it sends to a window that
   * has gone, for hours, so a terminal must not go on reading.
   */
  get home(): string | undefined {
    return this.link.attendance.isShown ? this.link.home : undefined;
  }

  onHomeChange(listener: () => void): Disposable {
    return Disposable.from(this.link.onConnectionChange(listener), this.link.attendance.onChange(listener));
  }

  in(project: string): SocketApi {
    return new SocketApi(this.link, project);
  }

  requestTo(path: string): [string, RequestOptions] {
    return [`http://localhost${path}`, this.#options()];
  }

  socketTo(path: string): ReturnType<Api["socketTo"]> {
    return [`ws+unix:/porthole:${path}`, this.#options() as object];
  }

  async #connect(socketPath: string): Promise<Socket> {
    const socket = await connectSocket(socketPath);
    if (!socket) throw new Error("nothing is listening");
    // A detach ends the link, but this socket would go on answering.
    const listener = this.onHomeChange(() => socket.destroy());
    return socket.once("close", () => void listener.dispose());
  }

  #options(): RequestOptions {
    const { home } = this;
    if (!home) throw new PortholeError("unavailable", "Porthole is not running.");
    const socketPath = join(home, SOCKETS.api);
    const createConnection = (_options: unknown, done: OnConnected): undefined => {
      callbackify(() => this.#connect(socketPath))(done);
    };
    // A header carries bytes, which Node takes as Latin-1.
    const project = Buffer.from(this.project ?? "").toString("latin1");
    return { socketPath, createConnection, headers: { ...HEADERS, "x-porthole-project": project } };
  }
}
