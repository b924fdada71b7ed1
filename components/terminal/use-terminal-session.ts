import { type RefObject, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { useClient, useConnection } from "../api/provider";
import { loadTerminalFont } from "./font";
import { INITIAL_STATE, type SessionState, TerminalSession } from "./terminal-session";

interface SessionHandle {
  container: RefObject<HTMLDivElement | null>;
  session?: TerminalSession;
  state: SessionState;
}

/** Shows a run in the element that `container` is put on. */
export function useTerminalSession(
  processId: string,
  isPty: boolean,
  { mayType, isTile = false }: { mayType: boolean; isTile?: boolean },
): SessionHandle {
  const { urls } = useClient();
  const connection = useConnection();
  const container = useRef<HTMLDivElement>(null);
  const [session, setSession] = useState<TerminalSession>();
  const [state, setState] = useState(INITIAL_STATE);

  useEffect(() => {
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const start = async (): Promise<void> => {
      await loadTerminalFont();
      if (signal.aborted || !container.current) return;
      const listeners = { onState: setState, onRefused: showRefusal, onKeyIgnored: explain };
      setSession(
        new TerminalSession({
          container: container.current,
          urls,
          processId,
          isPty,
          mayType,
          isTile,
          signal,
          ...listeners,
        }),
      );
    };
    void start();
    return () => lifetime.abort();
  }, [urls, processId, isPty, mayType, isTile]);

  // The events socket has a heartbeat and the stream has none, so a dead network shows there first.
  useEffect(() => {
    if (connection === "reconnecting") session?.stream.socket?.drop();
    if (connection === "connected") session?.stream.socket?.retryNow();
  }, [connection, session]);

  return { container, session, state };
}

function explain(reason: string): void {
  toast(reason, { id: "stream" });
}

function showRefusal(message: string): void {
  toast.error(message, { id: "stream" });
}
