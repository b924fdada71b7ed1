import type { LogEntry, LogFrame } from "@/server/plugins/stacks/log/entries";
import { reconnectDelay } from "../../api/client";
import { KeyedSocket } from "../../api/reach";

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
  #state = INITIAL_LOG;
  #socket?: WebSocket;
  #retry?: number;
  #failures = 0;
  #isPaused = false;
  #held?: () => void;

  constructor(
    private readonly url: string,
    private readonly onChange: (state: LogState) => void,
  ) {
    this.#connect();
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    if (!isPaused) this.#release();
  }

  close(): void {
    clearTimeout(this.#retry);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }

  #connect(): void {
    const socket = (this.#socket = new KeyedSocket(this.url));
    let isFirst = true;
    socket.addEventListener("message", ({ data }: MessageEvent<string>) => {
      this.#failures = 0;
      this.#held = () => {
        // Each connection starts from the recent past, so its first frame replaces all.
        this.#set(withEntries(isFirst ? INITIAL_LOG : this.#state, (JSON.parse(data) as LogFrame).entries));
        isFirst = false;
        socket.send(JSON.stringify({ type: "next" }));
      };
      if (!this.#isPaused) this.#release();
    });
    socket.addEventListener("close", () => {
      if (socket !== this.#socket) return;
      this.#held = undefined;
      this.#set({ ...this.#state, phase: "reconnecting" });
      this.#retry = window.setTimeout(() => this.#connect(), reconnectDelay(this.#failures++));
    });
  }

  #release(): void {
    const show = this.#held;
    this.#held = undefined;
    show?.();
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
