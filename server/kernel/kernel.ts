import type { Can } from "./caller";
import { Dispatcher } from "./dispatcher";
import { messageOf, PortholeError } from "./errors";
import { type BusEvent, EventBus, type Listener } from "./events";
import { type ExtensionPoint, ExtensionRegistry } from "./extensions";
import { Guests } from "./guests";
import type { Logger } from "./logger";
import type { Plugin, PluginContext, PluginStatus, Registry, RegistryEvent } from "./plugin";
import {
  auditorsPoint,
  callPoliciesPoint,
  httpRoutesPoint,
  modelAdaptersPoint,
  socketRoutesPoint,
  toolsPoint,
} from "./points";
import { Activation, type Slot, statusOf } from "./slot";
import { subjectKindsPoint } from "./subjects";
import { toolsetsPoint } from "./toolsets";

const GUEST_PATIENCE_MS = 10_000;
const OWN_POINTS = [
  toolsPoint,
  toolsetsPoint,
  subjectKindsPoint,
  modelAdaptersPoint,
  callPoliciesPoint,
  auditorsPoint,
  httpRoutesPoint,
  socketRoutesPoint,
];

const KERNEL_STATUS: Omit<PluginStatus, "version"> = {
  id: "porthole.kernel",
  name: "Kernel",
  description: "Starts the plugins, and runs every tool call.",
  dependsOn: [],
  state: "active",
  hasApi: false,
  topics: [],
};

export interface KernelOptions<Services> {
  services: Services;
  can: Can;
  log: Logger;
  version: string;
  /** More points that are there before any plugin starts. */
  points?: readonly ExtensionPoint[];
}

/** Activates plugins in dependency order, and owns what they register. It knows no feature. */
export class Kernel<Services> {
  readonly events: EventBus;
  readonly dispatcher: Dispatcher;
  readonly #extensions = new ExtensionRegistry(() => this.#announceChange());
  readonly #slots = new Map<string, Slot<Services>>();
  readonly #guests = new Guests(this.#slots, {
    activate: (slot) => this.#activate(slot),
    deactivate: (slot) => this.#deactivate(slot),
    onChange: () => this.#announceChange(),
  });
  readonly registry: Registry = {
    plugins: () => [
      { ...KERNEL_STATUS, version: this.options.version },
      ...[...this.#slots.values()].map(statusOf),
    ],
    points: () => this.#extensions.points(),
  };

  constructor(private readonly options: KernelOptions<Services>) {
    this.events = new EventBus(options.log);
    this.dispatcher = new Dispatcher(this.#extensions, options.can, options.log);
    for (const point of [...OWN_POINTS, ...(options.points ?? [])])
      this.#extensions.declare(point, KERNEL_STATUS.id);
  }

  /** Activates all of the built-in `plugins` or, if one fails, none. */
  async start(plugins: readonly Plugin<Services>[]): Promise<void> {
    for (const plugin of inDependencyOrder(plugins)) {
      const slot: Slot<Services> = { plugin, state: "starting" };
      this.#slots.set(plugin.id, slot);
      try {
        await this.#activate(slot);
      } catch (error) {
        await this.stop();
        if (error instanceof PortholeError) throw error;
        throw new Error(`The plugin ${plugin.id} failed to start: ${messageOf(error)}`, { cause: error });
      }
    }
  }

  async stop(): Promise<void> {
    await this.#guests.close();
    for (const slot of [...this.#slots.values()].toReversed()) await this.#deactivate(slot);
    this.#slots.clear();
  }

  async #activate(slot: Slot<Services>): Promise<void> {
    const { plugin, hostId } = slot;
    const log = this.options.log.child({ plugin: plugin.id });
    const activation = new Activation(log, hostId ? GUEST_PATIENCE_MS : undefined);
    Object.assign(slot, { activation, state: "starting", problem: undefined });
    for (const point of plugin.points ?? []) activation.own(this.#extensions.declare(point, plugin.id));
    for (const toolset of plugin.toolsets ?? [])
      activation.own(this.#extensions.contribute(toolsetsPoint, toolset, plugin.id));
    activation.api = await activation.within(plugin.activate(this.#contextFor(slot, activation)));
    if (slot.activation === activation) slot.state = "active";
    this.#announceChange();
  }

  async #deactivate(slot: Slot<Services>): Promise<void> {
    const { activation } = slot;
    slot.activation = undefined;
    await activation?.end();
  }

  #contextFor(slot: Slot<Services>, activation: Activation): PluginContext<Services> {
    const { plugin } = slot;
    const contribute: PluginContext<Services>["contribute"] = (point, value) => {
      if (slot.activation !== activation) throw new Error(`The plugin ${plugin.id} has been stopped.`);
      return activation.own(this.#extensions.contribute(point, value, plugin.id));
    };
    return {
      services: this.options.services,
      dispatcher: this.dispatcher,
      log: activation.log,
      registry: this.registry,
      guests: this.#guests.hostedBy(plugin.id),
      use: <Api>(dependency: Plugin<Services, Api>) => {
        if (!plugin.dependsOn?.includes(dependency.id)) {
          throw new Error(`${plugin.id} uses ${dependency.id} without naming it in dependsOn.`);
        }
        return this.#slots.get(dependency.id)?.activation?.api as Api;
      },
      contribute,
      contributeTools: (tools) => {
        for (const tool of Object.values(tools)) contribute(toolsPoint, tool);
      },
      extensionsOf: (point) => this.#extensions.list(point).map(({ value }) => value),
      publish: (event) => this.events.publish(event),
      subscribe: <Event extends BusEvent>(topic: string, listener: Listener<Event>) => {
        const unsubscribe = this.events.subscribe((event) =>
          event.type === topic ? listener(event as Event) : undefined,
        );
        activation.topics.push(topic);
        this.#announceChange();
        return activation.own(() => {
          activation.topics.splice(activation.topics.indexOf(topic), 1);
          return unsubscribe();
        });
      },
      setProblem: (problem) => {
        if (slot.activation !== activation || slot.problem === problem) return;
        slot.problem = problem;
        this.#announceChange();
      },
      onRelease: (release) => activation.own(release),
    };
  }

  #announceChange(): void {
    this.events.publish({
      type: "registry.changed",
      resource: { type: "registry", id: "porthole" },
      audience: { role: "viewer" },
      data: null,
    } satisfies RegistryEvent);
  }
}

function inDependencyOrder<Services>(plugins: readonly Plugin<Services>[]): Plugin<Services>[] {
  const byId = new Map<string, Plugin<Services>>();
  for (const plugin of plugins) {
    if (byId.has(plugin.id)) throw new Error(`Two plugins have the id ${plugin.id}.`);
    byId.set(plugin.id, plugin);
  }

  const ordered = new Set<Plugin<Services>>();
  const visit = (id: string, path: string[]): void => {
    if (path.includes(id)) throw new Error(`Plugins depend on each other: ${[...path, id].join(" → ")}.`);
    const plugin = byId.get(id);
    if (!plugin) throw new Error(`${path.at(-1)} depends on ${id}, which is not installed.`);
    if (ordered.has(plugin)) return;
    for (const dependency of plugin.dependsOn ?? []) visit(dependency, [...path, id]);
    ordered.add(plugin);
  };
  for (const id of byId.keys()) visit(id, []);
  return [...ordered];
}
