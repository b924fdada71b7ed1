import { setTimeout } from "node:timers/promises";
import { isMoving } from "../../../shared/service-states";
import { select } from "./graph";
import type { ServiceRecord } from "./records";
import type { Stack } from "./stack";
import { EXIT_REPORT_DELAY_MS } from "./supervision/launcher";
import { isInCrashLoop } from "./supervision/restart-policy";

// A service with no readiness check counts as up once it has outlived a crash at its very start.
const QUIET_MS = 300 + EXIT_REPORT_DELAY_MS;

/** The named services or their replicas, and what they depend on. With no name it is undefined, for all. */
export function withDependencies(stack: Stack, names: string[] = []): Set<string> | undefined {
  if (names.length === 0) return undefined;
  const inFile = new Map(stack.file.loaded?.services.map((definition) => [definition.name, definition]));
  // `up` starts what the file now asks for, even beside a service that still runs as it was defined before.
  const services = [...stack.services.values()].map(({ record: { definition } }) => ({
    ...definition,
    dependsOn: [...definition.dependsOn, ...(inFile.get(definition.name)?.dependsOn ?? [])],
  }));
  return select({ services }, { services: names });
}

/** Resolves once each service is up or has ended, or one is in a crash loop, or at the time limit. */
export async function settled(
  stack: Stack,
  maxWaitSeconds: number,
  signal: AbortSignal,
  only?: Set<string>,
): Promise<void> {
  const deadline = performance.now() + maxWaitSeconds * 1000;
  const records = (): ServiceRecord[] =>
    [...stack.services].filter(([name]) => only?.has(name) ?? true).map(([, { record }]) => record);
  const isSettled = (): boolean => !records().some(isMoving) || records().some(isInCrashLoop);
  do {
    await stack.changes.until(isSettled, Math.max(0, deadline - performance.now()) / 1000, signal);
    if (records().some(({ state }) => state === "running")) await setTimeout(QUIET_MS, undefined, { signal });
  } while (!isSettled() && performance.now() < deadline);
}
