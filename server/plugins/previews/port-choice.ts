import type { TrackedRun } from "../processes/plugin";
import type { PreviewRecord } from "./records";

/** The usual ones of Delve, Java, debugpy, Chrome and Node. Whoever reaches one can run code. */
const DEBUGGER_PORTS = new Set([2345, 5005, 5678, 9222, 9229, 9230]);
const FIRST_RANDOM_PORT = 32_768;
/** A run may open a helper's port before the one in its PORT, or may not heed PORT at all. */
const GIVEN_PORT_PATIENCE_MS = 5000;

/** The one that a person would call the app's: the one in its PORT, or else the lowest. */
export function mainPortOf(run: TrackedRun, held: number[]): number | undefined {
  const ports = held.filter((port) => !DEBUGGER_PORTS.has(port)).toSorted((a, b) => a - b);
  return ports.find((port) => port === givenPortOf(run)) ?? ports[0];
}

/**
 * Which of its run's ports a preview leads to now. It moves to another only if that can be nothing but the old one's
 * successor, since its guests go along.
 */
export function portFor(record: PreviewRecord, run: TrackedRun, held: number[]): number | undefined {
  const awaited = record.port === undefined ? givenPortOf(run) : record.run?.awaitedPort;
  if (awaited && held.includes(awaited)) return awaited;
  if (record.port === undefined) {
    const isEarly = awaited && Date.now() - run.state.startTime < GIVEN_PORT_PATIENCE_MS;
    return isEarly ? undefined : mainPortOf(run, held);
  }
  if (held.includes(record.port)) return record.port;

  const others = record.run?.otherPorts;
  if (!others) return undefined;
  const fresh = held.filter((port) => !others.includes(port) && !DEBUGGER_PORTS.has(port));
  const given = record.run?.wasGiven ? fresh.find((port) => port === givenPortOf(run)) : undefined;
  // A program's helpers get random ports at each start, which say nothing about a port that it has chosen.
  const chosen = (ports: number[]): number[] => ports.filter((port) => port < FIRST_RANDOM_PORT);
  const amongChosen =
    record.port < FIRST_RANDOM_PORT ? onlyHeir(chosen(fresh), chosen(others), held) : undefined;
  return given ?? onlyHeir(fresh, others, held) ?? amongChosen;
}

/** While one of the other ports is missing too, a new one may be that one's successor. */
function onlyHeir(fresh: number[], others: number[], held: number[]): number | undefined {
  const areOthersBack = others.every((port) => held.includes(port) || DEBUGGER_PORTS.has(port));
  return fresh.length === 1 && areOthersBack ? fresh[0] : undefined;
}

export function givenPortOf({ state: { label } }: TrackedRun): number | undefined {
  return Number(label.environment.PORT) || undefined;
}
