export const PLAN_VARIABLE = "PORTHOLE_PM2_PLAN";

/** What `node-host.ts` is told, as JSON in that variable. */
export interface HostPlan {
  /** For each copy, the variables that differ. */
  copies: Record<string, string>[];
  isCluster: boolean;
  /** Present if the app says when it is ready. It counts as ready after this long anyway. */
  readyTimeoutMs?: number;
  /** How the copies learn of a stop. With `signal`, the host passes its own on. With `themselves`, they get it too. */
  stopBy: "message" | "signal" | "themselves";
  /** A copy that exits with one of these leaves the others running. Absent if any code does. */
  finalCodes?: number[];
  killTimeoutMs: number;
}

export const READY_LINE = "Porthole: the app is ready";
