import { isIPv4 } from "node:net";
import { networkInterfaces } from "node:os";
import { isLoopbackHost, isWildcard } from "../../shared/loopback";

/** Whether a connection to a host, as a URL writes it, stays on this box. */
export function isThisBox(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  if (isLoopbackHost(address) || isWildcard(address)) return true;
  return Object.values(networkInterfaces()).some((own) => own?.some((one) => one.address === address));
}

/** The kernel gives a connection to the socket whose address is the most exact. */
export function answeringAt<Bound extends { address: string }>(
  address: string | undefined,
  sockets: Bound[],
): Bound[] {
  if (address === undefined) return sockets;
  const preferred = isIPv4(address) ? [address, `::ffff:${address}`, "0.0.0.0", "::"] : [address, "::"];
  const best = preferred.find((one) => sockets.some((socket) => socket.address === one));
  return sockets.filter((socket) => socket.address === best);
}

/** The address to connect to, for a socket that is bound to this one. */
export function reachableAt(bound: string): string {
  if (!isWildcard(bound)) return bound;
  const own = Object.values(networkInterfaces()).flat();
  return bound === "::" && own.some((one) => one?.address === "::1") ? "::1" : "127.0.0.1";
}
