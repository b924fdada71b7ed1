import { statSync } from "node:fs";

/** Changes whenever the file does, appears or goes. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.ctimeMs}:${stats.size}` : "missing";
  } catch {
    return "missing";
  }
}
