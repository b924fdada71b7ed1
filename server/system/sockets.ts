import { spawnSync } from "node:child_process";
import { readdirSync, readlinkSync } from "node:fs";
import { SocketAddress } from "node:net";
import { endianness } from "node:os";
import { HAS_PROC, type ProcessEntry, procTable, readProc } from "./process-table";

export interface ListeningSocket {
  /** Differs when a port is closed and opened again. */
  id: string;
  port: number;
  address: string;
  /** The account that opened it, where the system tells. */
  userId?: number;
}

/** The box's listening TCP sockets. */
export interface SocketTable {
  list(): ListeningSocket[];
  /** The pid that holds each socket, by the socket's id. Only root can look into other users' processes. */
  holders(sockets: ListeningSocket[], processes: ProcessEntry[]): Map<string, number>;
  /** Whether the holder that was found is seen to have it still. It takes microseconds, and a no may be wrong. */
  isStillHeld(id: string): boolean;
  /** Whether a process's sockets are hidden from us, as under sudo. */
  isHidden(pid: number): boolean;
}

const LISTEN_STATE = "0A";
// A search that finds no holder has read every descriptor on the box, so it is seldom repeated.
const SEARCH_AGAIN_MS = 60_000;

/** `descriptor` is the path that showed the socket, by which the next look confirms it with one read. */
type Finding = { pid: number; descriptor: string } | { pid?: number; descriptor?: never; time: number };

export class ProcSockets implements SocketTable {
  readonly #findings = new Map<string, Finding>();

  list(): ListeningSocket[] {
    const sockets = tcpRows(` ${LISTEN_STATE} `).map(({ id, local, userId }) => ({
      id,
      userId,
      port: portIn(local),
      address: addressIn(local),
    }));
    const open = new Set(sockets.map(({ id }) => id));
    for (const id of this.#findings.keys()) if (!open.has(id)) this.#findings.delete(id);
    return sockets;
  }

  holders(sockets: ListeningSocket[], processes: ProcessEntry[]): Map<string, number> {
    const wanted = sockets.filter(({ id }) => !this.#isKnown(id));
    if (wanted.length > 0) this.#search(wanted, processes);
    const holders = new Map<string, number>();
    for (const { id } of sockets) {
      const pid = this.#findings.get(id)?.pid;
      if (pid !== undefined) holders.set(id, pid);
    }
    return holders;
  }

  isStillHeld(id: string): boolean {
    const descriptor = this.#findings.get(id)?.descriptor;
    return descriptor !== undefined && targetOf(descriptor) === id;
  }

  isHidden(pid: number): boolean {
    try {
      readlinkSync(`/proc/${pid}/cwd`);
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "EACCES";
    }
  }

  #isKnown(id: string): boolean {
    const finding = this.#findings.get(id);
    if (!finding) return false;
    if (finding.descriptor === undefined) return performance.now() - finding.time < SEARCH_AGAIN_MS;
    return this.isStillHeld(id);
  }

  #search(sockets: ListeningSocket[], processes: ProcessEntry[]): void {
    const missing = new Map(sockets.map((socket) => [socket.id, socket]));
    const parents = new Map(processes.map(({ pid, parent }) => [pid, parent]));
    // A new socket most likely belongs to a new process.
    for (const { pid } of processes.toSorted((a, b) => Number(b.start) - Number(a.start))) {
      if (missing.size === 0) return;
      for (const [id, descriptor] of descriptorsOf(pid)) {
        if (missing.delete(id)) this.#findings.set(id, eldestHolder(id, { pid, descriptor }, parents));
      }
    }
    for (const { id, port } of missing.values()) {
      this.#findings.set(id, { pid: dockerProxyFor(port, processes), time: performance.now() });
    }
  }
}

/** Workers inherit their socket, and the one to name is the server that forked them. */
function eldestHolder(
  id: string,
  found: { pid: number; descriptor: string },
  parents: Map<number, number>,
): Finding {
  const parent = parents.get(found.pid);
  const descriptor = parent && descriptorsOf(parent).get(id);
  return parent && descriptor ? eldestHolder(id, { pid: parent, descriptor }, parents) : found;
}

/** Docker's proxy runs as root, which hides its sockets but not its arguments. */
function dockerProxyFor(port: number, processes: ProcessEntry[]): number | undefined {
  return processes.find(({ pid, name }) => {
    if (name !== "docker-proxy") return false;
    const args = procTable.argumentsOf(pid);
    return args[args.indexOf("-host-port") + 1] === String(port);
  })?.pid;
}

/** The path of each open descriptor, by what it leads to. */
export function descriptorsOf(pid: number): Map<string, string> {
  try {
    const paths = readdirSync(`/proc/${pid}/fd`).map((name) => `/proc/${pid}/fd/${name}`);
    return new Map(paths.map((path) => [targetOf(path), path]));
  } catch {
    return new Map();
  }
}

function targetOf(descriptor: string): string {
  try {
    return readlinkSync(descriptor);
  } catch {
    return "";
  }
}

/** The rows of the kernel's tables that contain `text`. An end is an address and a port, in hexadecimal. */
function tcpRows(
  text = ": ",
): { local: string; remote: string; state?: string; userId: number; id: string }[] {
  return (readProc("net/tcp") + readProc("net/tcp6")).split("\n").flatMap((line) => {
    if (!line.includes(text)) return [];
    const fields = line.trim().split(/ +/, 10);
    const [, local = "", remote = "", state] = fields;
    return { local, remote, state, userId: Number(fields[7]), id: `socket:[${fields[9]}]` };
  });
}

function portIn(end: string): number {
  return Number.parseInt(end.slice(-4), 16);
}

/** The kernel prints an address as 32-bit words, each in the machine's byte order. */
function addressIn(end: string): string {
  const bytes = Buffer.from(end.slice(0, -5), "hex");
  if (endianness() === "LE") bytes.swap32();
  if (bytes.length === 4) return bytes.join(".");
  const groups = bytes.toString("hex").match(/.{4}/g) ?? [];
  return new SocketAddress({ address: groups.join(":"), family: "ipv6" }).address;
}

export interface Connection {
  /** Its two ends, which set it apart from any other for a minute after it has closed. */
  ends: string;
  remotePort: number;
  /** As `descriptorsOf` has it. */
  id: string;
}

/** The TCP connections within this box, those that have just closed among them. None is seen where there is no /proc. */
export function localConnections(): Connection[] {
  return tcpRows().flatMap(({ state, local, remote, id }) => {
    if (state === LISTEN_STATE || !isLocalPair(local, remote)) return [];
    return { ends: [local, remote].toSorted().join(), remotePort: portIn(remote), id };
  });
}

/** Either of them may be the server's. */
export function endsOf({ ends }: Connection): { address: string; port: number }[] {
  return ends
    .split(",")
    .map((end) => ({ address: addressIn(end).replace(/^::ffff:/, ""), port: portIn(end) }));
}

/** The kernel gives a connection to one of the box's own addresses that same address as its source. */
function isLocalPair(local: string, remote: string): boolean {
  return local.slice(0, -5) === remote.slice(0, -5) || /^(::ffff:)?127\./.test(addressIn(remote));
}

/** Where there is no /proc. Without lsof too, no socket is seen. */
export class LsofSockets implements SocketTable {
  #holders = new Map<string, number>();

  list(): ListeningSocket[] {
    const args = ["-nP", "-iTCP", "-sTCP:LISTEN", "-Fptn"];
    const output = spawnSync("lsof", args, { encoding: "utf8", timeout: 5000 }).stdout as string | null;
    const sockets: ListeningSocket[] = [];
    this.#holders = new Map();
    let pid = 0;
    let anyAddress = "";
    // Each line is one field, named by its first letter: a pid, then the type and name of each of its files.
    for (const line of output?.split("\n") ?? []) {
      const value = line.slice(1);
      if (line.startsWith("p")) pid = Number(value);
      if (line.startsWith("t")) anyAddress = value === "IPv6" ? "::" : "0.0.0.0";
      const [, host, port] = /^n\[?(.*?)]?:(\d+)$/.exec(line) ?? [];
      if (host === undefined) continue;
      const socket = {
        id: `${pid} ${anyAddress} ${value}`,
        port: Number(port),
        address: host === "*" ? anyAddress : host,
      };
      sockets.push(socket);
      this.#holders.set(socket.id, pid);
    }
    return sockets;
  }

  holders(): Map<string, number> {
    return this.#holders;
  }

  isStillHeld(): boolean {
    return false;
  }

  isHidden(): boolean {
    return false;
  }
}

export function createSocketTable(): SocketTable {
  return HAS_PROC ? new ProcSockets() : new LsofSockets();
}
