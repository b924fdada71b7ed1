import type { TerminalSize } from "../../../output/format";
import { lastChunks } from "../../../output/pages";
import type { TrackedRun } from "../tracked-run";
import type { Audience } from "./audience";

/** Where a viewer picks up, and the screen that it must be shown first. */
export interface Position extends TerminalSize {
  offset: number;
  snapshot?: string;
}

export function positionAt(run: TrackedRun, offset: number): Position {
  const { cols, rows } = run.log().read({ from: offset, maxBytes: 1 })[0] ?? run.state;
  return { offset, cols, rows };
}

/** The latest place from which a viewer can be shown the right screen. */
export async function presentOf(run: TrackedRun, audience: Audience, replayBytes = 0): Promise<Position> {
  const maxBytes = Math.min(Math.floor(audience.maxLagBytes / 4), replayBytes);
  const log = run.log();
  // A terminal's screen depends on all that came before. Lines on a pipe do not.
  if (maxBytes > 0 && (!run.state.terminal || (log.start === 0 && log.end <= maxBytes))) {
    return positionAt(run, lastChunks(log, { maxBytes }).chunks[0]?.offset ?? 0);
  }
  const { data, ...position } = await audience.screen();
  return { ...position, snapshot: data };
}
