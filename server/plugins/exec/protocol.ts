/** What the server and a sandbox's thread say to each other. */
import type { MessagePort } from "node:worker_threads";

export const MAX_MEMORY_MB = 128;
/** For a result, and for what is passed to a helper. */
export const MAX_JSON_LENGTH = 1_000_000;
export const MAX_STDOUT_LENGTH = 100_000;

export interface WorkerData {
  /** Takes the answers to helper calls. */
  answers: MessagePort;
  /** Set to 1 once an answer is waiting, since the thread sleeps through each call. */
  answered: Int32Array;
  /** Given by a server that sleeps too. Messages then go to it on `answers`, and this counts them. */
  sent?: Int32Array;
}

export type Ending = { ok: true; json: string } | { ok: false; error: string };

export type FromSandbox =
  | { type: "print"; text: string }
  | { type: "call"; json: string }
  | { type: "end"; ending: Ending; isReusable: boolean };
