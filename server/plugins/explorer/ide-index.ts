import { setImmediate } from "node:timers/promises";
import { append } from "../../../shared/groups";
import { PortholeError } from "../../kernel/errors";
import { activationOf } from "./activation";
import type { IdeModel, PluginModel, PointModel } from "./model";
import type {
  ExtensionInfo,
  ListenerInfo,
  PluginDetails,
  PluginInfo,
  PointInfo,
  Relation,
  ServiceInfo,
} from "./schemas";

/** A plugin with its rows as the tools give them. */
export interface IndexedPlugin {
  model: PluginModel;
  info: PluginInfo;
  /** What each of its rows says of it. */
  provider: Pick<ServiceInfo, "provided_by_plugin_id" | "provided_by_plugin_name" | "is_disabled">;
  relations: Relation[];
  dependents: PluginDetails["dependents"];
  points: PointInfo[];
  extensions: ExtensionInfo[];
  services: ServiceInfo[];
  lightServices: ServiceInfo[];
  listeners: ListenerInfo[];
}

/** One IDE, cross-referenced once so that a query is a look-up. It never changes after `build`. */
export class IdeIndex {
  readonly plugins: IndexedPlugin[] = [];
  readonly points: PointInfo[] = [];
  readonly services: ServiceInfo[] = [];
  readonly lightServices: ServiceInfo[] = [];
  readonly listeners: ListenerInfo[] = [];
  readonly pointsByName = new Map<string, PointInfo[]>();
  readonly extensionsByPoint = new Map<string, ExtensionInfo[]>();
  /** By the class that an extension is, and by each type that its point asks it to be. */
  readonly extensionsByClass = new Map<string, ExtensionInfo[]>();
  readonly #byId = new Map<string, IndexedPlugin>();
  readonly #byOtherName = new Map<string, IndexedPlugin>();
  readonly #providedNames: Set<string>;

  private constructor(readonly model: IdeModel) {
    this.#providedNames = new Set(model.provided_names);
  }

  /** Lets other work in between plugins, since a large IDE takes a noticeable time. */
  static async build(model: IdeModel): Promise<IdeIndex> {
    const index = new IdeIndex(model);
    for (const plugin of model.plugins.toSorted((a, b) => compare(a.id, b.id))) index.#addPlugin(plugin);
    for (const point of model.implied_points ?? []) index.#addPoint(point);
    for (const plugin of index.plugins) {
      index.#addContributions(plugin);
      await setImmediate();
    }
    for (const point of index.points) {
      point.extensions_count = index.extensionsByPoint.get(point.name)?.length ?? 0;
    }
    index.points.sort((a, b) => compare(a.name, b.name));
    index.#resolveDependencies();
    return index;
  }

  find(pluginId: string): IndexedPlugin | undefined {
    return this.#byId.get(this.#keyOf(pluginId));
  }

  plugin(pluginId: string): IndexedPlugin {
    const plugin = this.find(pluginId);
    if (plugin) return plugin;
    const message = `This IDE has no plugin ${JSON.stringify(pluginId)}.`;
    throw new PortholeError("not_found", message, { hint: "arch_list_plugins lists them." });
  }

  /** The plugin that goes by an id, an alias or a module's name. */
  providerOf(name: string): IndexedPlugin | undefined {
    return this.find(name) ?? this.#byOtherName.get(name);
  }

  statusOf(name: string): Relation["status"] {
    const provider = this.providerOf(name);
    if (provider) return provider.info.is_enabled ? "ok" : "disabled";
    return this.#providedNames.has(name) ? "ok" : "missing";
  }

  /** False for a folder of plugins, whose needs an IDE that is not in view would meet. */
  get isInstall(): boolean {
    return this.model.provided_names !== undefined;
  }

  #keyOf(id: string): string {
    return this.model.ids_ignore_case ? id.toLowerCase() : id;
  }

  #addPlugin(model: PluginModel): void {
    const info = summarise(model);
    const points = model.points.map((point) => this.#addPoint(point, info));
    const plugin: IndexedPlugin = {
      model,
      info,
      provider: {
        provided_by_plugin_id: info.id,
        provided_by_plugin_name: info.name,
        is_disabled: !info.is_enabled || undefined,
      },
      points,
      relations: [],
      dependents: [],
      extensions: [],
      services: [],
      lightServices: [],
      listeners: [],
    };
    this.plugins.push(plugin);
    this.#byId.set(this.#keyOf(model.id), plugin);
  }

  #addPoint(model: PointModel, declarer?: PluginInfo): PointInfo {
    const point: PointInfo = {
      ...model,
      declared_by_plugin_id: declarer?.id,
      declared_by_plugin_name: declarer?.name,
      is_disabled: declarer?.is_enabled === false || undefined,
      extensions_count: 0,
    };
    this.points.push(point);
    append(this.pointsByName, point.name, point);
    return point;
  }

  #addContributions(plugin: IndexedPlugin): void {
    const { model, provider } = plugin;
    // The model's own rows are completed in place, since a copy would double the memory.
    plugin.services = (model.services ?? []).map((service) => Object.assign(service, provider));
    plugin.lightServices = (model.light_services ?? []).map((service) => Object.assign(service, provider));
    plugin.listeners = (model.listeners ?? []).map((listener) => Object.assign(listener, provider));
    plugin.extensions = model.extensions.map((extension) => Object.assign(extension, provider));
    for (const service of plugin.services) this.services.push(service);
    for (const service of plugin.lightServices) this.lightServices.push(service);
    for (const listener of plugin.listeners) this.listeners.push(listener);
    for (const extension of plugin.extensions) this.#addExtension(extension);
  }

  #addExtension(extension: ExtensionInfo): void {
    const { extension_point_name: pointName, additional_attributes: attributes } = extension;
    const point = this.pointsByName.get(pointName)?.[0];
    const typed = point?.implements?.filter(({ property }) => Object.hasOwn(attributes, property)) ?? [];
    extension.effective_class ??= typed[0] && attributes[typed[0].property];
    extension.implementation_class =
      point?.kind === "BEAN_CLASS" ? point.interface_or_bean_class : extension.effective_class;

    append(this.extensionsByPoint, pointName, extension);
    const classes = new Set([
      extension.effective_class ?? extension.name,
      attributes.serviceInterface,
      point?.interface_or_bean_class,
      ...typed.flatMap(({ property, type }) => [type, attributes[property]]),
    ]);
    for (const name of classes) if (name) append(this.extensionsByClass, name, extension);
  }

  #resolveDependencies(): void {
    for (const plugin of this.plugins) {
      for (const name of [...(plugin.model.aliases ?? []), ...(plugin.model.content_modules ?? [])]) {
        if (!this.#byOtherName.get(name)?.info.is_enabled) this.#byOtherName.set(name, plugin);
      }
    }

    for (const plugin of this.plugins) {
      const isOptionalByTarget = new Map<IndexedPlugin, boolean>();
      plugin.relations = plugin.model.dependencies.map((dependency): Relation => {
        const target = this.providerOf(dependency.plugin_id);
        const status = this.statusOf(dependency.plugin_id);
        if (!target) return { ...dependency, status };
        isOptionalByTarget.set(target, dependency.optional && (isOptionalByTarget.get(target) ?? true));
        return { ...dependency, status, resolved_plugin_id: target.info.id };
      });
      for (const [target, optional] of isOptionalByTarget) {
        if (target !== plugin) target.dependents.push({ plugin_id: plugin.info.id, optional });
      }
    }
  }
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function summarise(model: PluginModel): PluginInfo {
  const { id, name, version, vendor, is_bundled, state, since_build, until_build } = model;
  return {
    id,
    name,
    version,
    vendor,
    is_bundled,
    is_enabled: state !== "disabled",
    state,
    activation: activationOf(model),
    since_build,
    until_build,
    dependencies: model.dependencies
      .filter(({ kind, declared_in }) => kind !== "module" && !declared_in)
      .map(({ plugin_id, optional }) => ({ plugin_id, optional })),
    declared_extension_points_count: model.points.length,
    registered_extensions_count: model.extensions.length,
    services_count: model.services?.length ?? 0,
    listeners_count: model.listeners?.length ?? 0,
    topics_count: 0,
    actions_count: model.actions?.length ?? 0,
    warnings_count: model.warnings.length,
  };
}
