/** The ports that Porthole gives out. */
import { createHash } from "node:crypto";
import { readProc } from "../../../system/process-table";

/** Few programs have their usual port here, and it lies below Kubernetes' node ports. */
const PREFERRED = { first: 20_000, last: 29_999 };
/** Browsers block many ports, of which the highest is 10080. */
const UNBLOCKED = { first: 10_081, last: 65_535 };
/** Those of Syncthing, Vite's hot reload, Minecraft, RabbitMQ, CockroachDB, Redis Sentinel, MongoDB and RethinkDB. */
const WELL_KNOWN = new Set([22_000, 24_678, 25_565, 25_672, 26_257, 26_379, 27_017, 27_018, 27_019, 28_015]);

interface PortRange {
  first: number;
  last: number;
}

/** The kernel lends these to outgoing connections, so one that is free now may be in use at the next start. */
function ephemeralRange(): PortRange {
  const [first, last] = readProc("sys/net/ipv4/ip_local_port_range").split(/\s+/).map(Number);
  return first && last ? { first, last } : { first: 49_152, last: 65_535 };
}

/**
 * The first of `count` neighbouring ports that are free. The search starts at a place that `seed` gives, so that a
 * stack usually gets the same ports after it was removed, and other ones than a stack of another Porthole.
 */
export function findFreePorts(
  seed: string,
  count: number,
  isFree: (port: number) => boolean,
  ephemeral = ephemeralRange(),
): number | undefined {
  const start = createHash("sha256").update(seed).digest().readUInt32BE();
  const lasting = ({ first, last }: PortRange): PortRange[] => [
    { first, last: Math.min(last, ephemeral.first - 1) },
    { first: Math.max(first, ephemeral.last + 1), last },
  ];
  // The last is for a box that is tuned to lend out every port.
  for (const { first, last } of [...lasting(PREFERRED), ...lasting(UNBLOCKED), PREFERRED]) {
    const size = last - first + 2 - count;
    for (let step = 0; step < size; step += 1) {
      const port = first + ((start + step) % size);
      if (portsFrom(port, count).every((one) => !WELL_KNOWN.has(one) && isFree(one))) return port;
    }
  }
  return undefined;
}

export function portsFrom(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}
