/**
 * A program of its own, run by the app's Node.js as `pm2-host.js SCRIPT ARGS…`. It is the parent that some apps
 * expect of pm2: it shares their port among a cluster, and exchanges messages with them. It restarts nothing.
 */
import { type ChildProcess, fork } from "node:child_process";
import cluster from "node:cluster";
import { constants } from "node:os";
import { type HostPlan, PLAN_VARIABLE, READY_LINE } from "./host-plan";

const SIGNAL_EXIT_CODE_BASE = 128;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"] as const;

const [script = "", ...args] = process.argv.slice(2);
const { copies, isCluster, readyTimeoutMs, stopBy, finalCodes, killTimeoutMs } = JSON.parse(
  process.env[PLAN_VARIABLE] ?? "",
) as HostPlan;
Reflect.deleteProperty(process.env, PLAN_VARIABLE);

function start(variables: Record<string, string>): ChildProcess {
  if (!isCluster) return fork(script, args, { env: { ...process.env, ...variables } });
  return cluster.fork(variables).process;
}

cluster.setupPrimary({ exec: script, args });
const running = new Set(copies.map(start));
const unready = new Set(readyTimeoutMs === undefined ? [] : running);
let isStopping = false;

function stop(signal: NodeJS.Signals): void {
  isStopping = true;
  for (const child of running) {
    if (stopBy === "message" && child.connected) child.send("shutdown", () => {});
    else child.kill(signal);
  }
}

function markReady(child: ChildProcess): void {
  if (unready.delete(child) && unready.size === 0) console.log(`${READY_LINE}.`);
}

for (const signal of STOP_SIGNALS) {
  process.on(signal, () => {
    if (stopBy === "themselves") isStopping = true;
    else stop(signal);
  });
}

for (const child of running) {
  child.on("message", (message) => message === "ready" && markReady(child));
  if (readyTimeoutMs !== undefined) setTimeout(() => markReady(child), readyTimeoutMs).unref();
  child.on("exit", (exitCode, signal) => {
    running.delete(child);
    const code = exitCode ?? SIGNAL_EXIT_CODE_BASE + constants.signals[signal ?? "SIGKILL"];
    if (!isStopping && (code !== 0 || process.exitCode === undefined)) process.exitCode = code;
    if (running.size === 0) process.exit();
    if (isStopping || (finalCodes?.includes(code) ?? true)) return;
    // The service's restart policy then starts them all again.
    process.exitCode = code;
    stop("SIGINT");
    setTimeout(() => running.forEach((other) => other.kill("SIGKILL")), killTimeoutMs);
  });
}
