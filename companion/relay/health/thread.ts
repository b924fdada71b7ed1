/** What the host's thread tells the relay's about its health. */

export const BEAT_MS = 100;

/** The places in `Setup.pulse`, which the relay can read whatever the host's thread is doing. */
export const PULSE = { beat: 0, heapBytes: 1, heapMaxBytes: 2 };

/** The name of a context of the host's, in which the relay can cause an error without running any JavaScript. */
export const GLIMPSE_CONTEXT = "porthole.glimpse";

export interface Frame {
  name: string;
  file: string;
  line: number;
  column: number;
}

export interface Span {
  start: number;
  end: number;
}

export interface Setup {
  pulse: BigInt64Array;
  /** The host's own folder of logs. */
  logsPath: string;
}

export interface HealthNotices {
  "health/setup": Setup;
  "health/extensions": { extensions: { id: string; path: string }[] };
  "health/collections": { collections: Span[] };
  "health/started": { pid: number; files: string[] };
  "health/ended": { pid: number };
}

/** Milliseconds on a clock that both threads share, and that nobody sets. */
export const clock = (): number => Number(process.hrtime.bigint()) / 1e6;
