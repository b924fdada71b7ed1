/**
 * A VS Code server hands each window's connection over to that window's extension host. So the kernel can tell that
 * a window has gone, also of a host that has no companion, or that is too busy to notice.
 */
import { MS_PER_TICK, type ProcessEntry, readProc } from "../../system/process-table";
import { descriptorsOf } from "../../system/sockets";

/** A new host gets its connection once it has started. */
const START_MS = 15_000;
const TCP_STATES: Record<string, Socket["state"]> = { "0A": "listening", "01": "connected" };
const UNIX_LISTENING = "00010000";

interface Socket {
  id: string;
  /** Its own port or path, which an accepted connection shares with the listener. */
  place: string;
  state?: "listening" | "connected";
}

/** None, if it cannot be told. */
export function hostsWithoutClient(servers: ProcessEntry[], hosts: ProcessEntry[]): ProcessEntry[] {
  const [server] = servers;
  if (!server || hosts.length === 0) return [];
  const sockets = socketsSeenBy(server.pid);
  const placesOf = ({ pid }: ProcessEntry, wanted: Socket["state"]): string[] => {
    const held = descriptorsOf(pid);
    return sockets.flatMap(({ id, place, state }) => (state === wanted && held.has(id) ? place : []));
  };
  const doors = new Set(servers.flatMap((one) => placesOf(one, "listening")));
  if (doors.size === 0) return [];
  const uptimeMs = Number.parseFloat(readProc("uptime")) * 1000;
  return hosts.filter(
    (host) =>
      uptimeMs - Number(host.start) * MS_PER_TICK > START_MS &&
      descriptorsOf(host.pid).size > 0 &&
      !placesOf(host, "connected").some((place) => doors.has(place)),
  );
}

function socketsSeenBy(pid: number): Socket[] {
  const rowsOf = (table: string): string[][] =>
    readProc(`${pid}/net/${table}`)
      .split("\n")
      .slice(1)
      .map((line) => line.trim().split(/ +/));
  const tcp = [...rowsOf("tcp"), ...rowsOf("tcp6")].map((row): Socket => {
    const [, local = "", , state = ""] = row;
    return { id: `socket:[${row[9]}]`, place: local.slice(-4), state: TCP_STATES[state] };
  });
  const unix = rowsOf("unix").flatMap(([, , , flags, , , inode, ...path]): Socket[] => {
    const state = flags === UNIX_LISTENING ? "listening" : "connected";
    return path.length > 0 ? [{ id: `socket:[${inode}]`, place: path.join(" "), state }] : [];
  });
  return [...tcp, ...unix];
}
