import { constants } from "node:os";
import { setTimeout } from "node:timers/promises";
import { processTable } from "../../../system/process-table";
import { type TrackedRun, watchOutput } from "../../processes/plugin";
import type { Probe } from "../definition";
import type { ServiceRecord } from "../records";
import { OwnAnswers, type ProbedRun } from "./own-answers";
import { type Attempt, attemptOf, pacedChecks, type ProbeKind, type ProbeResult } from "./probes";

/**
 * A box that goes down signals everything at once. If the server is still here this long after a service
 * got such a signal, it was meant for the service alone.
 */
const SHUTDOWN_DOUBT_MS = 1000;
/** A run that lasts this long, and has got ready, has not crashed at its start. */
const QUICK_END_MS = 10_000;
const SHUTDOWN_SIGNALS = ["SIGTERM", "SIGHUP"] as const;
const SIGNAL_EXIT_CODE_BASE = 128;

export interface Ending {
  /** `interrupted` is the end of the runner or the box, which says nothing about the service. */
  kind: "completed" | "failed" | "stopped" | "interrupted";
  reason: string;
  /** Present if the run ended by itself. */
  exit?: { code?: number; afterSeconds: number };
}

export interface Watch extends ProbedRun {
  /** The run was started by an earlier server. */
  adopted: boolean;
  /** Called once the run is known to be the service's living one. */
  onUp: (run: TrackedRun) => void;
  probeKinds: ProbeKind[];
}

/** Reports a run's readiness until it has ended or has failed its probes. It does not stop the run. */
export async function watchRun(given: Watch): Promise<Ending> {
  if (given.adopted && wasInterrupted(given)) return { kind: "interrupted", reason: "" };
  const over = new AbortController();
  let hasLasted = false;
  const update = (changes: Partial<ServiceRecord>): void => {
    const { state } = { ...given.record(), ...changes };
    given.update(hasLasted && state !== "starting" ? { ...changes, quickEnds: 0 } : changes);
  };
  const watch = { ...given, update, signal: AbortSignal.any([given.signal, over.signal]) };
  const { readiness, readyPattern, liveness, daemon } = watch.record().definition;
  if (watch.record().progress === "none") {
    const isStarting = readiness !== undefined || readyPattern !== undefined || daemon;
    const earlierSockets = readiness && watch.neighbours.census.openAt(watch.run.state.startTime);
    watch.update({ progress: "launched", state: isStarting ? "starting" : "running", earlierSockets });
  }
  watch.onUp(watch.run);
  try {
    const endings = [watchEnd(watch)];
    setTimeout(QUICK_END_MS, undefined, watch)
      .then(() => {
        hasLasted = true;
        return update({});
      })
      .catch(() => {});
    const answers = readiness && new OwnAnswers(watch, readiness);
    if (answers) endings.push(watchReadiness(watch, readiness, answers));
    if (liveness && !daemon) endings.push(watchLiveness(watch, liveness));
    const ending = await Promise.race(endings);
    const diedUnready =
      ending.kind === "failed" && watch.run.state.end && watch.record().progress !== "ready";
    const clash = diedUnready && (await answers?.clash());
    return clash && !ending.reason.includes(clash)
      ? { ...ending, reason: `${ending.reason} The readiness probe ${clash}.` }
      : ending;
  } finally {
    over.abort();
  }
}

function wasInterrupted({ run, record }: Watch): boolean {
  const { daemon } = record();
  if (!daemon) return run.state.end?.reason === "lost" || gotShutdownSignal(run);
  return (
    daemon.bootId !== processTable.bootId() || (daemon.hasChildren && run.state.leftoverPids.length === 0)
  );
}

function gotShutdownSignal({ state: { end } }: TrackedRun): boolean {
  const isIt = (name: (typeof SHUTDOWN_SIGNALS)[number]): boolean =>
    end?.signal === name || end?.exitCode === SIGNAL_EXIT_CODE_BASE + constants.signals[name];
  return end?.reason !== "stopped" && end?.reason !== "timed_out" && SHUTDOWN_SIGNALS.some(isIt);
}

async function watchEnd(watch: Watch): Promise<Ending> {
  const { run, signal } = watch;
  const { readyPattern: pattern, successCodes, daemon } = watch.record().definition;
  if (pattern !== undefined && watch.record().progress !== "ready") {
    if ((await watchOutput(run, { pattern }, signal)).match)
      watch.update({ state: "ready", progress: "ready", reason: undefined });
  }
  while (!run.state.end) await run.changed(signal);

  const { reason, exitCode, signal: endSignal, stoppedBy } = run.state.end;
  if (reason === "lost") return { kind: "interrupted", reason: "" };
  if (run.info.stop_cause) return { kind: "failed", reason: run.info.stop_cause };
  if (reason === "stopped") return { kind: "stopped", reason: `Stopped by ${stoppedBy}.` };
  if (gotShutdownSignal(run)) await setTimeout(SHUTDOWN_DOUBT_MS, undefined, { signal });
  const exit = { code: exitCode, afterSeconds: (run.state.end.time - run.state.startTime) / 1000 };
  if (exitCode === undefined) return { kind: "failed", reason: `Ended by ${endSignal}.`, exit };
  const succeeded = successCodes.includes(exitCode);
  if (succeeded && daemon) return watchDaemon(watch);
  return { kind: succeeded ? "completed" : "failed", reason: `Exited with code ${exitCode}.`, exit };
}

/** A launched daemon counts as running until its liveness probe fails, or someone stops it. */
async function watchDaemon(watch: Watch): Promise<Ending> {
  const { run, signal } = watch;
  const { liveness, readiness, readyPattern } = watch.record().definition;
  if (!readiness && readyPattern === undefined) watch.update({ state: "running", reason: undefined });

  const watchChildren = async (): Promise<Ending> => {
    while (!run.state.stopping) {
      const hasChildren = run.state.leftoverPids.length > 0;
      if (watch.record().daemon?.hasChildren !== hasChildren)
        watch.update({ daemon: { bootId: processTable.bootId(), hasChildren } });
      await run.changed(signal);
    }
    await setTimeout(SHUTDOWN_DOUBT_MS, undefined, { signal });
    return { kind: "stopped", reason: "Its processes were stopped." };
  };
  return Promise.race([watchChildren(), ...(liveness ? [watchLiveness(watch, liveness)] : [])]);
}

function checkerOf(
  watch: Watch,
  probe: Probe,
  guard = (attempt: Attempt): Attempt => attempt,
): () => Promise<ProbeResult> {
  const { environment, signal, run } = watch;
  const { shell, directory: profileDirectory } = watch.record().definition;
  const attempt = attemptOf(probe, watch.probeKinds, { shell, profileDirectory, environment, signal });
  return pacedChecks(probe, guard(attempt), run.state.startTime, signal);
}

async function watchReadiness(watch: Watch, probe: Probe, answers: OwnAnswers): Promise<Ending> {
  const check = checkerOf(watch, probe, (attempt) => () => answers.judge(attempt));
  for (;;) {
    const { failure, failures } = await check();
    // A probe that fails because the run is being stopped must not take the blame for its end.
    if (watch.run.state.stopping) continue;
    if (failure === undefined) {
      watch.update({ state: "ready", progress: "ready", reason: undefined, earlierSockets: undefined });
      continue;
    }
    const reason = `The readiness probe ${failure} (failure ${failures} of ${probe.failureThreshold}).`;
    if (failures >= probe.failureThreshold) return { kind: "failed", reason };
    watch.update({ state: watch.record().progress === "ready" ? "running" : "starting", reason });
  }
}

/** As in process-compose, a failure ends only a daemon. For any other service it is shown. */
async function watchLiveness(watch: Watch, probe: Probe): Promise<Ending> {
  let shown: string | undefined;
  const check = checkerOf(watch, probe);
  for (;;) {
    const { failure, failures } = await check();
    const reason = failure && `The liveness probe ${failure}.`;
    const hasFailed = reason !== undefined && failures >= probe.failureThreshold;
    if (!reason) watch.update({ unhealthy: false });
    else if (hasFailed && !watch.run.state.stopping) watch.update({ unhealthy: true });
    if (hasFailed && watch.record().definition.daemon) return { kind: "failed", reason };
    if (reason !== undefined || watch.record().reason === shown) watch.update({ reason });
    shown = reason;
  }
}
