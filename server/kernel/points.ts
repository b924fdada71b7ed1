import type { IncomingMessage, ServerResponse } from "node:http";
import type { WebSocket } from "ws";
import type { Auditor, Call } from "./activity";
import type { Caller } from "./caller";
import type { ExtensionPoint } from "./extensions";
import type { CallContext, Fields, Tool } from "./tool";

export const toolsPoint: ExtensionPoint<Tool> = {
  id: "porthole.tools",
  description: "Capabilities, each served over HTTP, tRPC, MCP and the command line.",
  nameOf: (tool) => tool.name,
};

export interface CallPolicy {
  name: string;
  /** Runs after authorisation and before the tool. It refuses the call by throwing. */
  check(tool: Tool, input: unknown, context: CallContext): void | Promise<void>;
}

export const callPoliciesPoint: ExtensionPoint<CallPolicy> = {
  id: "porthole.callPolicies",
  description: "Checks that may hold back or refuse an authorised call.",
  nameOf: (policy) => policy.name,
};

export interface ModelRequest {
  tool: Tool;
  asked: Fields;
  caller: Caller;
  answerTokens: number;
  /** Makes the call as for anyone, with this input. */
  call(input: Fields): Promise<Call>;
}

export interface ModelAdapter {
  name: string;
  call(request: ModelRequest): Promise<unknown>;
}

export const modelAdaptersPoint: ExtensionPoint<ModelAdapter> = {
  id: "porthole.modelAdapters",
  description: "What makes a model's calls to built-in tools, and fits their answers to it.",
  nameOf: (adapter) => adapter.name,
};

export const auditorsPoint: ExtensionPoint<Auditor> = {
  id: "porthole.auditors",
  description: "Keepers of the record of changes and refusals.",
  nameOf: (auditor) => auditor.name,
};

/** A request whose Host, Origin and credential the gateway has already checked. */
export interface RouteRequest {
  request: IncomingMessage;
  url: URL;
  params: Record<string, string>;
  context: CallContext;
}

export interface HttpRoute {
  methods: readonly string[];
  /** A segment such as `:id` matches any one segment, and is passed in `params`. */
  path: string;
  handle(request: RouteRequest, response: ServerResponse): void | Promise<void>;
}

export const httpRoutesPoint: ExtensionPoint<HttpRoute> = {
  id: "porthole.httpRoutes",
  description: "HTTP routes behind the gateway's Host, Origin and credential checks.",
  nameOf: (route) => `${route.methods.join(",")} ${route.path}`,
};

export type SocketHandler = (socket: WebSocket) => void | Promise<void>;

export interface SocketRoute {
  path: string;
  /** Its messages may be compressed, each by itself. None may mix the text of several programs or people. */
  compressible?: boolean;
  /** Runs before the upgrade, so that a refusal is an ordinary HTTP error. */
  accept(request: RouteRequest): SocketHandler | Promise<SocketHandler>;
}

export const socketRoutesPoint: ExtensionPoint<SocketRoute> = {
  id: "porthole.socketRoutes",
  description: "WebSocket routes behind the gateway's Host, Origin and credential checks.",
  nameOf: (route) => route.path,
};
