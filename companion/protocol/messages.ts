/** What a window and the server say to each other. Each feature has its part in a file beside this one. */
import type { EditorNotices, EditorRequests } from "./editors";
import type { ExtensionNotices, ExtensionRequests } from "./extensions";
import type { HealthRequests } from "./health";

/** A window keeps its companion until it is reloaded, so raise this when a message changes its meaning. */
export const PROTOCOL = 1;

/** Sent first on each connection, and again whenever it changes. */
export interface WindowFacts {
  protocol: number;
  /** Of the window's extension host. */
  pid: number;
  companionPath: string;
  appName: string;
  appRoot: string;
  version: string;
  workspace: string;
  /** The workspace's folders that are on this box. */
  folders: string[];
  isTrusted: boolean;
  /** An extension host outlives a tab that is closed or has lost its network, by hours. */
  isShown: boolean;
}

/** From the server to a window. */
export type Requests = EditorRequests & ExtensionRequests & HealthRequests;

/** From a window to the server, with no answer. */
export type Notices = { facts: WindowFacts } & EditorNotices & ExtensionNotices;

export type Input<Name extends keyof Requests> = Parameters<Requests[Name]>[0];
export type Output<Name extends keyof Requests> = ReturnType<Requests[Name]>;
