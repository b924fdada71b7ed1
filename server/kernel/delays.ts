import type { Duplex } from "node:stream";

/** A connection over a link that can fail and come back, and so deliver bytes long after they were sent. */
export interface Delayable {
  /** Whether the bytes that it handed over last were held up on their way. */
  isDelayed(): boolean;
}

export function isDelayed(connection: Duplex & Partial<Delayable>): boolean {
  return connection.isDelayed?.() ?? false;
}
