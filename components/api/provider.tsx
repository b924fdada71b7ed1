import { QueryClientProvider } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { type Client, createClient } from "./client";
import { type Connection, followEvents } from "./events";
import type { Place } from "./urls";

const ClientContext = createContext<Client | undefined>(undefined);
const FrontContext = createContext<Client | undefined>(undefined);
const ConnectionContext = createContext<Connection>("connecting");
const FrontConnectionContext = createContext<Connection | undefined>(undefined);

interface ClientProviderProps extends Place {
  onSignedOut: () => void;
  children: ReactNode;
}

/** Give it a new `key` for a new place. One for a box may stand inside the one for its hub. */
export function ClientProvider({ onSignedOut, children, ...place }: ClientProviderProps): ReactNode {
  const [client] = useState(() => createClient(onSignedOut, place));
  const [connection, setConnection] = useState<Connection>("connecting");
  useEffect(() => followEvents(client, setConnection), [client]);
  const front = use(FrontContext) ?? client;
  const frontConnection = use(FrontConnectionContext) ?? connection;

  return (
    <FrontContext value={front}>
      <FrontConnectionContext value={frontConnection}>
        <ConnectionContext value={connection}>
          <Through client={client}>{children}</Through>
        </ConnectionContext>
      </FrontConnectionContext>
    </FrontContext>
  );
}

/** Its children deal with the server that serves the page, whichever box is chosen. That one keeps the accounts. */
export function AtFront({ children }: { children: ReactNode }): ReactNode {
  return <Through client={useFrontClient()}>{children}</Through>;
}

/** Its children deal with a box of the fleet, or without one with the front, whichever box is chosen. */
export function AtHost({ host, children }: { host?: string; children: ReactNode }): ReactNode {
  if (useClient().host === host) return children;
  if (!host) return <AtFront>{children}</AtFront>;
  // The front's own client notices the end of the sign-in.
  return (
    <ClientProvider key={host} host={host} onSignedOut={() => {}}>
      {children}
    </ClientProvider>
  );
}

function Through({ client, children }: { client: Client; children: ReactNode }): ReactNode {
  return (
    <ClientContext value={client}>
      <QueryClientProvider client={client.cache}>{children}</QueryClientProvider>
    </ClientContext>
  );
}

export function useFrontClient(): Client {
  const client = useClient();
  return use(FrontContext) ?? client;
}

export function useClient(): Client {
  const client = use(ClientContext);
  if (!client) throw new Error("useClient needs a ClientProvider above it.");
  return client;
}

/** To the server that serves the page, whichever box is chosen. */
export function useFrontConnection(): Connection | undefined {
  return use(FrontConnectionContext);
}

export function useConnection(): Connection {
  return use(ConnectionContext);
}
