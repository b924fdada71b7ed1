interface Standing {
  state: string;
  /** It is between runs, until its next time or a change to a file. */
  standby?: boolean;
  next_run_time?: number;
  stopping?: boolean;
  crash_loop?: boolean;
}

export const RUNS_AT_A_CHANGE = "It runs again when a watched file changes.";

/** Whether a service of a stack will soon leave this state by itself. */
export function isMoving({ state, standby }: Standing): boolean {
  return !standby && ["waiting", "starting", "restarting"].includes(state);
}

export function isUp({ state }: { state: string }): boolean {
  return state === "running" || state === "ready";
}

export function isActive(service: Standing): boolean {
  return isUp(service) || isMoving(service) || service.standby === true;
}

/** It is between runs, and only a change to a file will start the next. */
export function awaitsChange({ standby, next_run_time }: Standing): boolean {
  return standby === true && next_run_time === undefined;
}

export function describeService({ state, stopping, crash_loop }: Standing): string {
  if (stopping) return "stopping";
  return crash_loop ? "crash loop" : state;
}

/** Its latest run has failed or, in a crash loop, the one before. */
export function hasCrashed({ state, crash_loop }: Standing): boolean {
  return crash_loop === true || state === "failed" || state === "restarting";
}
