import type { LogEntry, LogFrame } from "@/server/plugins/stacks/log/entries";
import { ReconnectingSocket } from "../../api/socket";

export const MAX_ENTRIES = 5000;

export interface LogState {
  phase: "connecting" | "live" | "reconnecting";
  entries: LogEntry[];
  /** Older entries have made room for newer ones. */
  isTrimmed: boolean;
}

export const INITIAL_LOG: LogState = { phase: "connecting", entries: [], isTrimmed: false };

/** Follows `/stack-log`. While paused it asks for nothing, so what is being read stays as it is. */
export class LogFeed {
  readonly #socket: ReconnectingSocket<LogFrame>;
  #state = INITIAL_LOG;
  #isPaused = false;
  #held?: LogFrame;

  constructor(
    url: string,
    private readonly onChange: (state: LogState) => void,
  ) {
    this.#socket = new ReconnectingSocket({
      address: () => url,
      onFrame: (frame) => {
        this.#held = frame;
        this.#showHeld();
      },
      onLost: () => {
        this.#held = undefined;
        this.#set({ ...this.#state, phase: "reconnecting" });
      },
    });
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#showHeld();
  }

  close(): void {
    this.#socket.close();
  }

  #showHeld(): void {
    if (this.#isPaused || !this.#held) return;
    const { entries } = this.#held;
    this.#held = undefined;
    // Each connection starts from the recent past, so its first frame replaces all.
    this.#set(withEntries(this.#state.phase === "live" ? this.#state : INITIAL_LOG, entries));
    this.#socket.send(JSON.stringify({ type: "next" }));
  }

  #set(state: LogState): void {
    this.#state = state;
    this.onChange(state);
  }
}

function withEntries({ entries, isTrimmed }: LogState, news: LogEntry[]): LogState {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  // A line that has grown keeps its place.
  for (const entry of news)
    byKey.set(entry.key, { ...entry, time: byKey.get(entry.key)?.time ?? entry.time });
  const all = [...byKey.values()].toSorted((a, b) => a.time - b.time);
  return {
    phase: "live",
    entries: all.slice(-MAX_ENTRIES),
    isTrimmed: isTrimmed || all.length > MAX_ENTRIES,
  };
}
