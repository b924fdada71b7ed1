import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { BusEvent } from "../../kernel/events";
import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";
import { Mount } from "./mount";
import { ServedTools } from "./served-tools";
import { type MountEntry, mountSettings } from "./settings";

export type MountEvent = BusEvent<"mount.changed", null>;

// A server may write to stderr without pause.
const ANNOUNCE_GAP_MS = 100;

interface Entry {
  settings: MountEntry;
  mount?: Mount;
  applied?: Promise<void>;
}

export const mountPluginId = (name: string): string => `mcp.${name}`;

/** Keeps a guest plugin for each of the servers in the config. */
export class Mounts {
  readonly entries = new Map<string, Entry>();
  readonly served: ServedTools;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** A change of the config starts a sync of its own, and the one that is waited for must not overtake it. */
  readonly #removals = new Set<Promise<void>>();
  #announcement?: NodeJS.Timeout;

  constructor(private readonly context: PluginContext<Services>) {
    this.served = new ServedTools(context);
    context.onRelease(context.services.config.onChange(() => void this.sync()));
    context.onRelease(() => clearTimeout(this.#announcement));
  }

  async sync(): Promise<void> {
    const { mcpServers, servers } = this.context.services.config.of(mountSettings);
    const wanted = { ...servers, ...mcpServers };
    for (const name of this.entries.keys()) {
      if (Object.hasOwn(wanted, name)) continue;
      this.entries.delete(name);
      const removal: Promise<void> = this.context.guests
        .remove(mountPluginId(name))
        .finally(() => this.#removals.delete(removal));
      this.#removals.add(removal);
    }
    const work: (Promise<void> | undefined)[] = [...this.#removals];
    for (const [name, settings] of Object.entries(wanted)) {
      const entry = this.entries.get(name);
      work.push(isDeepStrictEqual(entry?.settings, settings) ? entry?.applied : this.start(name, settings));
    }
    this.#announce();
    await Promise.all(work.map(async (step) => step));
  }

  /** Resolves once any earlier connection is gone. The new one is made in the background. */
  start(name: string, settings: MountEntry): Promise<void> {
    const entry: Entry = { settings };
    this.entries.set(name, entry);
    const plugin = {
      id: mountPluginId(name),
      name,
      version: "",
      description: "A mounted MCP server.",
      activate: (context: PluginContext<Services>): void => {
        entry.mount = new Mount(name, settings, context, this.served, () => this.#announce());
      },
    };
    this.#announce();
    entry.applied = this.context.guests.set(plugin, { enabled: !settings.disabled });
    return entry.applied;
  }

  /** Waits for the mounts that are making their first connection. Gives the names of those that still are at `deadline`. */
  async stillConnectingAt(deadline: AbortSignal): Promise<string[]> {
    for (;;) {
      const names = [...this.entries]
        .filter(([, { settings, mount }]) => !settings.disabled && (!mount || mount.state === "connecting"))
        .map(([name]) => name);
      if (names.length === 0 || deadline.aborted) return names;
      await once(this.#changes, "change", { signal: deadline }).catch(() => {});
    }
  }

  #announce(): void {
    this.#changes.emit("change");
    this.#announcement ??= setTimeout(() => {
      this.#announcement = undefined;
      this.context.publish({
        type: "mount.changed",
        resource: { type: "config", id: "mcpServers" },
        audience: { role: "admin" },
        data: null,
      } satisfies MountEvent);
    }, ANNOUNCE_GAP_MS);
  }
}
