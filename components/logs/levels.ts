import type { Level } from "@/shared/log-records";

export const LEVEL_TONES: Record<Level | "none", string> = {
  none: "text-line-strong",
  trace: "text-muted",
  debug: "text-muted",
  info: "text-accent",
  warn: "text-warning",
  error: "text-danger",
  fatal: "text-danger",
};
