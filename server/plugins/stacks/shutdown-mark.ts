/** An empty file that says that a shutdown has stopped every stack, for when the database could not be told. */
import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Home } from "../../store/home";

const FILE_NAME = "stacks-stopped.v1";

export function leaveShutdownMark(home: Home): void {
  writeFileSync(home.path(FILE_NAME), "", { mode: 0o600 });
}

/** Removes it, and says whether it was there. */
export function takeShutdownMark(home: Home): boolean {
  const isThere = existsSync(home.path(FILE_NAME));
  if (isThere) rmSync(home.path(FILE_NAME));
  return isThere;
}
