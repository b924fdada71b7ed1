/** How pm2 restarts and stops an app. The defaults are its own. */
import { constants } from "node:os";
import type { ServiceDefinition } from "../../definition";
import type { App } from "./schema";

const MIN_UPTIME_MS = 1000;
const MAX_RESTARTS = 16;
const KILL_TIMEOUT_MS = 1600;
const BACKOFF = { factor: 1.5, longestSeconds: 15, resetSeconds: 30 };

export function restartOf(app: App): ServiceDefinition["restart"] {
  if (app.autorestart === false) return { when: "no" };
  const { exp_backoff_restart_delay: growingDelay, restart_delay: delay = 0 } = app;
  const minUptime = app.min_uptime || MIN_UPTIME_MS;
  // pm2 counts only the runs that soon follow the first, so with a long delay it never reaches its default limit.
  const limit = app.max_restarts || (growingDelay || delay >= minUptime ? undefined : MAX_RESTARTS);
  return {
    when: "always",
    delaySeconds: (growingDelay || delay) / 1000,
    backoff: growingDelay ? BACKOFF : undefined,
    shortRuns: limit ? { seconds: minUptime / 1000, limit } : undefined,
    finalCodes: app.stop_exit_codes,
  };
}

export function killTimeoutMs(app: App, variables: Record<string, string | undefined>): number {
  return app.kill_timeout || Math.abs(Number(variables.PM2_KILL_TIMEOUT)) || KILL_TIMEOUT_MS;
}

export function stopSignal({ PM2_KILL_SIGNAL: name }: Record<string, string | undefined>): number {
  return Object.entries(constants.signals).find(([known]) => known === name)?.[1] ?? constants.signals.SIGINT;
}
