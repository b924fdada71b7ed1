import type { DeclaredPoint } from "../../kernel/extensions";
import type { PluginContext, PluginStatus, RegistryEvent } from "../../kernel/plugin";
import { toolsPoint } from "../../kernel/points";
import type { Tool } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import type { ExtensionModel, PluginModel } from "./model";
import { PORTHOLE_IDE_ID } from "./schemas";
import type { LiveSource } from "./source";

/** Porthole itself, from the kernel's registry. */
export function portholeSource(context: PluginContext<Services>): LiveSource {
  const listeners = new Set<() => void>();
  let changes = 0;
  context.subscribe<RegistryEvent>("registry.changed", () => {
    changes += 1;
    for (const listener of listeners) listener();
  });
  return {
    id: PORTHOLE_IDE_ID,
    kind: PORTHOLE_IDE_ID,
    name: "Porthole",
    version: VERSION,
    fingerprint: async () => String(changes),
    async read() {
      const plugins = new Map(context.registry.plugins().map((status) => [status.id, pluginOf(status)]));
      for (const declared of context.registry.points()) addPoint(declared, plugins);
      return { plugins: [...plugins.values()], warnings: [] };
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

function pluginOf(status: PluginStatus): PluginModel {
  const { id, name, state } = status;
  const needs = new Set([...status.dependsOn, ...(status.hostId ? [status.hostId] : [])]);
  const area = "application";
  return {
    id,
    name,
    state,
    version: status.version || undefined,
    description: status.description || undefined,
    is_bundled: !status.hostId,
    dependencies: [...needs].map((plugin_id) => ({ plugin_id, kind: "plugin", optional: false })),
    warnings: status.problem ? [status.problem] : [],
    points: [],
    extensions: [],
    // A plugin's API is what its dependents call, and so is its one service.
    services: status.hasApi
      ? [{ implementation_class: id, area, preload: "TRUE", overrides: false, source: "registry" }]
      : [],
    listeners: status.topics.map((topic) => ({
      topic_class: topic.replace(/^plugin:/, ""),
      listener_class: id,
      area,
      active_in_test_mode: true,
      active_in_headless_mode: true,
    })),
  };
}

function addPoint({ point, pluginId, extensions }: DeclaredPoint, plugins: Map<string, PluginModel>): void {
  plugins.get(pluginId)?.points.push({
    name: point.id,
    description: point.description || undefined,
    kind: "INTERFACE",
    is_dynamic: true,
    area: "application",
  });
  for (const { name, value, pluginId: providerId } of extensions.values()) {
    const additional_attributes = point.id === toolsPoint.id ? attributesOf(value as Tool) : {};
    plugins.get(providerId)?.extensions.push({ extension_point_name: point.id, name, additional_attributes });
  }
}

function attributesOf({ description, toolset, effect, role }: Tool): ExtensionModel["additional_attributes"] {
  return { description, toolset, effect, role };
}
