/** Gives a terminal in which someone types the lead over those that flood. The runner and the server each do. */

/** How long a key's echo takes to get back to its viewer. */
export const ECHO_MS = 1;
/** An arrow with a modifier. */
export const MAX_KEY_BYTES = 6;

let lastKey: { terminal?: object; time: number } = { time: -Infinity };

export function noteKey(terminal: object): void {
  lastKey = { terminal, time: performance.now() };
}

export function isEchoDueElsewhere(terminal: object): boolean {
  return terminal !== lastKey.terminal && performance.now() - lastKey.time < ECHO_MS;
}
