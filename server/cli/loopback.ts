import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";

/** Listens on both loopback addresses, so that `localhost` cannot lead to another program. Returns the port. */
export async function listenOnLoopback(wanted: number, accept: (tcp: Socket) => void): Promise<number> {
  const listen = async (port: number, host: string): Promise<Server> => {
    const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, accept).listen(port, host);
    await once(server, "listening");
    return server;
  };
  const first = await listen(wanted, "127.0.0.1");
  const { port } = first.address() as AddressInfo;
  try {
    await listen(port, "::1");
  } catch (error) {
    // Any other failure means that this machine has no IPv6.
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") return port;
    first.close();
    if (wanted === 0) return listenOnLoopback(0, accept);
    throw error;
  }
  return port;
}
