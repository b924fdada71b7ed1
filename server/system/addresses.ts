import { networkInterfaces } from "node:os";
import { isLoopbackHost, isWildcard } from "../../shared/loopback";

/** Whether a connection to a host, as a URL writes it, stays on this box. */
export function isThisBox(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  if (isLoopbackHost(address) || isWildcard(address)) return true;
  return Object.values(networkInterfaces()).some((own) => own?.some((one) => one.address === address));
}
