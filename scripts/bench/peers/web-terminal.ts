import type { Contender, Peer } from "../comparison";
import type { Bench } from "../workload";

export const TERMINAL_SIZE = { cols: 120, rows: 40 };

export type OnOutput = (bytes: Buffer) => void;

/** Takes a server's address, and gives the one at which viewers reach it. */
export type Route = (bench: Bench, url: string) => Promise<string>;

/** A server that runs one shell command on a new terminal for each viewer. */
export interface WebTerminal extends Contender {
  open(onOutput: OnOutput): Promise<Session>;
}

export interface Session {
  type(keys: string): void;
  /** Adds a viewer of the same process, on a server that can. */
  watch?(onOutput: OnOutput): Promise<void>;
  /** What is on disk, from a server that records. */
  recording?(): Promise<Buffer>;
  /** Ends the command. */
  close(): Promise<void>;
}

export type WebTerminalPeer = Peer<WebTerminal, [command: string]>;
