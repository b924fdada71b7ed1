import { isDeepStrictEqual } from "node:util";
import type { BusEvent } from "../../kernel/events";
import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";
import { Mount } from "./mount";
import { type McpServerSettings, mountSettings } from "./settings";

export type MountEvent = BusEvent<"mount.changed", null>;

// A server may write to stderr without pause.
const ANNOUNCE_GAP_MS = 100;

interface Entry {
  settings: McpServerSettings;
  mount?: Mount;
  applied?: Promise<void>;
}

export const mountPluginId = (name: string): string => `mcp.${name}`;

/** Keeps a guest plugin for each of the config's `mcpServers`. */
export class Mounts {
  readonly entries = new Map<string, Entry>();
  /** A change of the config starts a sync of its own, and the one that is waited for must not overtake it. */
  readonly #removals = new Set<Promise<void>>();
  #announcement?: NodeJS.Timeout;

  constructor(private readonly context: PluginContext<Services>) {
    context.onRelease(context.services.config.onChange(() => void this.sync()));
    context.onRelease(() => clearTimeout(this.#announcement));
  }

  async sync(): Promise<void> {
    const { mcpServers } = this.context.services.config.of(mountSettings);
    for (const name of this.entries.keys()) {
      if (Object.hasOwn(mcpServers, name)) continue;
      this.entries.delete(name);
      const removal: Promise<void> = this.context.guests
        .remove(mountPluginId(name))
        .finally(() => this.#removals.delete(removal));
      this.#removals.add(removal);
    }
    const work: (Promise<void> | undefined)[] = [...this.#removals];
    for (const [name, settings] of Object.entries(mcpServers)) {
      const entry = this.entries.get(name);
      work.push(isDeepStrictEqual(entry?.settings, settings) ? entry?.applied : this.start(name, settings));
    }
    this.#announce();
    await Promise.all(work.map(async (step) => step));
  }

  /** Resolves once any earlier connection is gone. The new one is made in the background. */
  start(name: string, settings: McpServerSettings): Promise<void> {
    const entry: Entry = { settings };
    this.entries.set(name, entry);
    const plugin = {
      id: mountPluginId(name),
      name,
      version: "",
      description: "A mounted MCP server.",
      activate: (context: PluginContext<Services>): void => {
        entry.mount = new Mount(name, settings, context, () => this.#announce());
      },
    };
    this.#announce();
    entry.applied = this.context.guests.set(plugin, { enabled: !settings.disabled });
    return entry.applied;
  }

  #announce(): void {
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
