/** Which ports of this box a probe asks, if any. An address says so. A command may, and is otherwise watched. */
import { lookup } from "node:dns/promises";
import { basename } from "node:path";
import { isThisBox } from "../../../system/addresses";
import { sharedLook } from "../../../system/shared-look";
import { endsOf, localConnections } from "../../../system/sockets";
import type { Probe } from "../definition";
import type { ServiceRecord } from "../records";

/** In these commands, a port is one inside a container or on another machine. */
const RUNS_ELSEWHERE = /\b(docker|docker-compose|podman|kubectl|ssh)\s/;

const LOOKERS = new Set("test [ [[ cat grep ls stat pgrep pidof kill true exit".split(" "));
const MAY_HIDE_A_CONNECTION = /\/dev\/tcp|\/proc\/net|[$<]\(|`/;

const REACHED_BY_WILDCARD: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

const connections = sharedLook(localConnections);

export interface ProbedPort {
  port: number;
  address?: string;
}

/** The ports of this box that were connected to, each with the addresses at which that happened. */
export type Reached = Map<number, Set<string>>;

/** Whoever holds a port cannot have answered a probe such as `test -e ready`. */
export function mayAskServer(probe: Probe | undefined): boolean {
  if (probe?.check.kind !== "exec") return probe !== undefined;
  const { script } = probe.check;
  return MAY_HIDE_A_CONNECTION.test(script) || programsIn(script).some((program) => !LOOKERS.has(program));
}

/** The first word of each of a script's commands, without its folder. */
export function programsIn(script: string): string[] {
  return script.split(/[;|\n]|(?<!>)&/).flatMap((command) => {
    const word = command.split(/\s+/).find((one) => !/^(|!|exec|\w+=.*)$/.test(one));
    return word === undefined ? [] : basename(word);
  });
}

export async function portsNamedBy(
  check: Probe["check"],
  environment: Record<string, string>,
): Promise<ProbedPort[]> {
  if (check.kind === "exec")
    return RUNS_ELSEWHERE.test(check.script)
      ? []
      : portsIn(check.script, environment).map((port) => ({ port }));
  const { hostname, port, protocol } = new URL(check.url);
  const found = await lookup(hostname.replaceAll(/[[\]]/g, ""), { all: true }).catch(() => []);
  const own = found.filter(({ address }) => isThisBox(address));
  return own.map(({ address }) => ({
    address: REACHED_BY_WILDCARD[address] ?? address,
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  }));
}

/** Whether two services' readiness probes ask the same thing, as they do in two checkouts of a project. */
export function haveOneProbe(a: ServiceRecord, b: ServiceRecord): boolean {
  const targetOf = ({ definition: { readiness } }: ServiceRecord): string | undefined =>
    readiness?.check.kind === "http" ? readiness.check.url : readiness?.check.script;
  return targetOf(a) === targetOf(b);
}

/** The numbers in a command, and in the variables that it names, which may be ports. */
export function portsIn(script: string, environment: Record<string, string>): number[] {
  const filled = script
    .replaceAll(/\$\{?(\w+)/g, (_, name: string) => ` ${environment[name] ?? ""} `)
    .replaceAll(/\b(sleep|timeout)\s+\d+/g, "");
  return Array.from(filled.matchAll(/(?<=^|[\s:=/'",(]|-p)\d{2,5}(?![\w.])/g), ([number]) => Number(number));
}

/** Does the work, and tells which ports of this box were connected to meanwhile, by anyone. */
export async function withPortsReached<Result>(work: () => Promise<Result>): Promise<[Result, Reached]> {
  const before = new Set((await connections()).map(({ ends }) => ends));
  const result = await work();
  const fresh = (await connections()).filter(({ ends }) => !before.has(ends));
  const reached: Reached = new Map();
  for (const { port, address } of fresh.flatMap(endsOf))
    reached.set(port, (reached.get(port) ?? new Set<string>()).add(address));
  return [result, reached];
}
