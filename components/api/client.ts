import { QueryClient } from "@tanstack/react-query";
import {
  createTRPCClient,
  createWSClient,
  httpLink,
  isTRPCClientError,
  splitLink,
  type TRPCClient,
  wsLink,
} from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy, type TRPCOptionsProxy } from "@trpc/tanstack-react-query";
import type { ErrorCode } from "@/server/kernel/errors";
import type { AppRouter } from "@/server/router";
import { reach } from "./reach";
import { KeyedSocket, reconnectDelay } from "./socket";
import { at, createUrls, type Place, socketUrl, type Urls } from "./urls";

export type ToolInputs = inferRouterInputs<AppRouter>;
export type ToolOutputs = inferRouterOutputs<AppRouter>;

type Procedures = TRPCClient<AppRouter>;

/** Only `anyTool` keeps its `mutate`, since the Tools view cancels calls and React Query cannot. */
type Reads = { [Name in keyof Procedures]: Omit<Procedures[Name], "mutate"> } & Pick<Procedures, "anyTool">;

/** The one way to a box: features make no call, query key or URL of their own. */
export interface Client {
  /** Query options, mutation options and query keys, by tool name. */
  tools: TRPCOptionsProxy<AppRouter>;
  /** Plain reads, by tool name. A change is made with `useMutation(tools.NAME.mutationOptions())`. */
  rpc: Reads;
  cache: QueryClient;
  /** By `performance.now()`. None of its reads is older. */
  createdAt: number;
  /** The box of a fleet that it leads to. Absent for the server that serves the page. */
  host?: string;
  urls: Urls;
}

const TRPC_INTERNAL_ERROR = -32_603;

export function errorCode(error: unknown): ErrorCode | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.porthole_code : undefined;
}

export function createClient(onSignedOut: () => void, place: Place): Client {
  const send = async (url: RequestInfo | URL, request?: RequestInit): Promise<Response> => {
    const response = await reach(at(place, url instanceof Request ? url.url : String(url)), request);
    if (response.status === 401) onSignedOut();
    return response.ok ? response : asTrpcRefusal(response);
  };

  const socket = createWSClient({
    url: socketUrl(place, "/trpc"),
    WebSocket: KeyedSocket,
    lazy: { enabled: true, closeMs: 0 },
    keepAlive: { enabled: true, intervalMs: 10_000, pongTimeoutMs: 10_000 },
    retryDelayMs: reconnectDelay,
    // A browser does not say why a WebSocket was refused. A plain call shows whether the sign-in has ended.
    onError: () => void rpc.whoami.query({}).catch(() => undefined),
  });

  const rpc: Procedures = createTRPCClient<AppRouter>({
    links: [
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: wsLink({ client: socket }),
        // Unbatched, so that a stop waiting out its grace holds up nothing else.
        false: httpLink({ url: "/trpc", fetch: send }),
      }),
    ],
  });

  const cache = new QueryClient({
    defaultOptions: {
      // Events keep the cache fresh, and a box on loopback is reachable with no network.
      queries: { staleTime: Infinity, retry: false, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
  });

  return {
    tools: createTRPCOptionsProxy<AppRouter>({ client: rpc, queryClient: cache }),
    rpc,
    cache,
    createdAt: performance.now(),
    host: place.host,
    urls: createUrls(place),
  };
}

/** The gateway refuses some calls before tRPC sees them, such as those for a box that is offline. */
async function asTrpcRefusal(response: Response): Promise<Response> {
  const { error } = (await response
    .clone()
    .json()
    .catch(() => ({}))) as { error?: { code: unknown; message: string } };
  if (typeof error?.code !== "string") return response;
  const refusal = { code: TRPC_INTERNAL_ERROR, message: error.message, data: { porthole_code: error.code } };
  return Response.json({ error: refusal }, { status: response.status });
}
