import type { Socket } from "node:net";
import type { MessagePort, Worker } from "node:worker_threads";
import {
  type CancellationToken,
  CancellationTokenSource,
  createMessageConnection,
  type Disposable,
  ErrorCodes,
  type MessageConnection,
  PortMessageReader,
  PortMessageWriter,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";
import { type ErrorCode, messageOf, PortholeError } from "../../server/kernel/errors";
import type { Input, Notices, Output, Requests } from "./messages";

/** JSON-RPC leaves this code to the application. */
const REFUSED = -32_000;

type Answerer<Name extends keyof Requests> = (
  input: Input<Name>,
  signal: AbortSignal,
) => Output<Name> | Promise<Output<Name>>;

/** One end of a connection, with the protocol's types. A `PortholeError` crosses it whole. */
export class Peer {
  private constructor(readonly connection: MessageConnection) {
    // This also fails the requests that still wait.
    connection.onClose(() => connection.dispose());
    connection.listen();
  }

  static onSocket(socket: Socket): Peer {
    socket.on("error", () => socket.destroy());
    return new Peer(
      createMessageConnection(new SocketMessageReader(socket), new SocketMessageWriter(socket)),
    );
  }

  static onPort(port: MessagePort | Worker): Peer {
    return new Peer(createMessageConnection(new PortMessageReader(port), new PortMessageWriter(port)));
  }

  /** An abort ends the wait at once, since the other side may never get to hear of it. */
  async ask<Name extends keyof Requests>(
    name: Name,
    input: Input<Name>,
    signal: AbortSignal,
  ): Promise<Output<Name>> {
    signal.throwIfAborted();
    const source = new CancellationTokenSource();
    const cancel = (): void => source.cancel();
    signal.addEventListener("abort", cancel);
    try {
      return await new Promise<Output<Name>>((resolve, reject) => {
        source.token.onCancellationRequested(() => reject(signal.reason as Error));
        this.connection.sendRequest<Output<Name>>(name, input, source.token).then(resolve, reject);
      });
    } catch (error) {
      throw error instanceof ResponseError ? (refusalIn(error as ResponseError<ErrorCode>) ?? error) : error;
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  answer<Name extends keyof Requests>(name: Name, answerer: Answerer<Name>): Disposable {
    return this.connection.onRequest<unknown, ErrorCode>(
      name,
      async (input: Input<Name>, token: CancellationToken) => {
        const cancelled = new AbortController();
        token.onCancellationRequested(() => cancelled.abort());
        try {
          return await answerer(input, cancelled.signal);
        } catch (error) {
          const code = error instanceof PortholeError ? error.code : "unavailable";
          throw new ResponseError(REFUSED, messageOf(error), code);
        }
      },
    );
  }

  tell<Name extends keyof Notices>(name: Name, notice: Notices[Name]): void {
    this.notify(name, notice);
  }

  /** One listener to a name. */
  on<Name extends keyof Notices>(name: Name, listener: (notice: Notices[Name]) => void): Disposable {
    return this.connection.onNotification(name, listener);
  }

  /** A notice is of no use to a peer that has gone. */
  notify(name: string, notice: unknown): void {
    const send = async (): Promise<void> => this.connection.sendNotification(name, notice);
    send().catch(() => {});
  }
}

function refusalIn({ code, message, data }: ResponseError<ErrorCode>): PortholeError | undefined {
  if (code === REFUSED && data) return new PortholeError(data, message);
  if (code !== ErrorCodes.MethodNotFound) return undefined;
  return new PortholeError("conflict", "This window runs an older companion. Reload the window.");
}
