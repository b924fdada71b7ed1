import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import { WebSocket } from "ws";
import type { AppRouter, DashboardEvent } from "../router";
import type { Api } from "./api";

const PATH = "/trpc";
const RETRY_MS = 1000;

export interface EventListener {
  /** Called at each connection. Events before it were missed. */
  onConnect(): void;
  onEvents(events: DashboardEvent[]): void;
}

/** Follows the server's events across its restarts, until the returned function is called. */
export function followEvents(api: Api, listener: EventListener): () => void {
  class SignedSocket extends WebSocket {
    constructor(url: string) {
      super(url, api.socketTo(PATH)[1]);
    }
  }
  const socket = createWSClient({
    url: () => api.socketTo(PATH)[0],
    WebSocket: SignedSocket as unknown as typeof globalThis.WebSocket,
    retryDelayMs: () => RETRY_MS,
  });
  createTRPCClient<AppRouter>({ links: [wsLink({ client: socket })] }).events.subscribe(undefined, {
    onStarted: () => listener.onConnect(),
    onData: (events) => listener.onEvents(events),
  });
  return () => void socket.close();
}
