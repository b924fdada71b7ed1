import type { Dispatcher } from "./dispatcher";
import type { BusEvent, Listener } from "./events";
import type { DeclaredPoint, ExtensionPoint, Release } from "./extensions";
import type { Logger } from "./logger";
import type { Settings } from "./settings";
import type { Tool } from "./tool";
import type { Toolset } from "./toolsets";

/** `Services` is whatever the composition root gives to every plugin. The kernel only passes it on. */
export interface Plugin<Services, Api = unknown> {
  id: string;
  name: string;
  version: string;
  description: string;
  dependsOn?: readonly string[];
  points?: readonly ExtensionPoint[];
  settings?: Settings;
  toolsets?: readonly Toolset[];
  /** Returns the API that dependents get from `use`. */
  activate(context: PluginContext<Services>): Api | Promise<Api>;
}

/** Whatever a plugin registers through its context is released with the plugin, in reverse order. */
export interface PluginContext<Services> {
  services: Services;
  dispatcher: Dispatcher;
  log: Logger;
  registry: Registry;
  guests: GuestHost<Services>;
  /** The API of a plugin that is named in `dependsOn`. */
  use: <Api>(plugin: Plugin<Services, Api>) => Api;
  contribute: <Value>(point: ExtensionPoint<Value>, value: Value) => Release;
  contributeTools: (tools: Record<string, Tool>) => void;
  extensionsOf<Value>(point: ExtensionPoint<Value>): Value[];
  publish: (event: BusEvent) => void;
  /** `topic` is a type of event. */
  subscribe<Event extends BusEvent>(topic: Event["type"], listener: Listener<Event>): Release;
  /** Shows what is wrong with a plugin that is still active. Undefined clears it. */
  setProblem(problem: string | undefined): void;
  /** Returns the same release, to be called sooner. It runs once. */
  onRelease(release: Release): Release;
}

export const PLUGIN_STATES = ["starting", "active", "failed", "disabled"] as const;

export interface PluginStatus {
  id: string;
  name: string;
  version: string;
  description: string;
  dependsOn: readonly string[];
  /** The plugin whose guest this is. A built-in plugin has none. */
  hostId?: string;
  state: (typeof PLUGIN_STATES)[number];
  problem?: string;
  /** Whether it gives its dependents an API. */
  hasApi: boolean;
  /** The types of event that it listens to. */
  topics: string[];
}

/** The live structure. Each change to it is published as a `RegistryEvent`. */
export interface Registry {
  plugins(): PluginStatus[];
  points(): DeclaredPoint[];
}

export type RegistryEvent = BusEvent<"registry.changed", null>;

/**
 * A guest is a plugin that comes and goes while the server runs. One that fails is shown with its error,
 * and stops only the guests that depend on it. Each promise resolves once the guests have settled.
 */
export interface GuestHost<Services> {
  /** Adds a guest, or replaces the one with its id and restarts that one's dependents. */
  set(plugin: Plugin<Services>, options: { enabled: boolean }): Promise<void>;
  remove(id: string): Promise<void>;
  /** Stops a guest that has gone wrong since it started. */
  fail(id: string, problem: string): Promise<void>;
}
