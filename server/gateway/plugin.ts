import type { AddressInfo } from "node:net";
import type { AnyTRPCRouter } from "@trpc/server";
import { entrancesPoint, forwardersPoint } from "../access/passages";
import { siteHostsPoint } from "../access/sites";
import type { Plugin } from "../kernel/plugin";
import { httpRoutesPoint, socketRoutesPoint } from "../kernel/points";
import { VERSION } from "../store/installation";
import { Arrivals } from "./arrivals";
import { Browsers } from "./browsers";
import { Calls } from "./calls";
import type { Endpoints } from "./endpoints";
import { Gateway } from "./gateway";
import { Guard } from "./guard";
import { McpCancellations } from "./mcp-cancellations";
import type { Pages } from "./pages";
import { Routes } from "./routing";
import { type Access, SignIn } from "./sign-in";
import { toolRoutes } from "./tool-routes";
import { trpcHttpRoute, trpcSocketRoute } from "./trpc-routes";

export interface GatewayOptions {
  endpoints: Endpoints;
  host: string;
  allowedHosts: readonly string[];
  project: string;
  access: Access;
  pages: Pages;
  /** The plugins whose tools the router serves. The doors open only once they are active. */
  after: readonly string[];
  createRouter: (calls: Calls) => AnyTRPCRouter;
}

export function gatewayPlugin(options: GatewayOptions): Plugin<unknown> {
  return {
    id: "porthole.gateway",
    name: "Gateway",
    version: VERSION,
    description: "Serves the tools over HTTP, tRPC and MCP, and checks every request on the way in.",
    dependsOn: options.after,
    async activate(context) {
      const { dispatcher, log } = context;
      const calls = new Calls(dispatcher);
      const router = options.createRouter(calls);
      const arrivals = new Arrivals();
      for (const route of [...toolRoutes(calls, arrivals), trpcHttpRoute(router, calls)])
        context.contribute(httpRoutesPoint, route);
      context.contribute(socketRoutesPoint, trpcSocketRoute(router));
      const cancellations = new McpCancellations();
      context.contribute(httpRoutesPoint, {
        methods: ["POST", "GET", "DELETE"],
        path: "/mcp",
        // The SDK is loaded at first use, which keeps the start quick.
        handle: async (request, response) =>
          (await import("./mcp-door")).serveMcp({ calls, cancellations, log }, request, response),
      });

      const { servers, publicUrl } = options.endpoints;
      const browsers = new Browsers(options.access.credentials, publicUrl);
      const signIn = new SignIn(options.access, browsers, arrivals, dispatcher);
      const siteHosts = context.extensionsOf(siteHostsPoint);
      const gateway = new Gateway({
        guard: new Guard(options.host, options.allowedHosts, publicUrl),
        signIn,
        arrivals,
        forwarders: () => context.extensionsOf(forwardersPoint),
        siteHosts,
        pages: options.pages,
        project: options.project,
        baseUrl: publicUrl?.origin,
        calls,
        routes: new Routes(context.extensionsOf(httpRoutesPoint)),
        socketRoutes: () => context.extensionsOf(socketRoutesPoint),
        log,
      });
      for (const server of [...servers, arrivals.server]) gateway.attach(server);
      for (const entrance of context.extensionsOf(entrancesPoint)) entrance.open(arrivals.admit);
      context.onRelease(() => {
        gateway.closeSockets();
        for (const server of servers) server.close().closeAllConnections();
      });
      for (const host of siteHosts) {
        await host.open(async (port, site) => {
          const server = await options.endpoints.openAnother(port);
          gateway.attach(server, site);
          const close = context.onRelease(() => server.close().closeAllConnections());
          return { port: (server.address() as AddressInfo).port, close };
        });
      }
    },
  };
}
