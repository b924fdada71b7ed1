/** Gives a terminal in which someone types the lead over those that flood. */

/** How long a key's echo takes to get back to its viewer on a busy box. */
const ECHO_MS = 3;
/** A terminal hands over 4 KB at most. */
export const MIN_FLOOD_BYTES = 2048;
/** However fast the keys come, floods have two thirds of the time. */
const MIN_LEAD_INTERVAL_MS = 3 * ECHO_MS;

const lead: { terminal?: object; since: number } = { since: -Infinity };

export function noteKey(terminal: object): void {
  const now = performance.now();
  if (now - lead.since < MIN_LEAD_INTERVAL_MS) return;
  lead.terminal = terminal;
  lead.since = now;
}

/** How long a flood on this terminal should wait, in whole milliseconds. */
export function giveWayMs(terminal: object): number {
  if (terminal === lead.terminal) return 0;
  return Math.max(0, Math.round(lead.since + ECHO_MS - performance.now()));
}
