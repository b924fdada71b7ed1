import type {
  ExtensionInfo,
  IdeInfo,
  ListenerInfo,
  PluginInfo,
  PointInfo,
  Relation,
  ServiceInfo,
  TopicInfo,
} from "./schemas";

// What a source reports. The fields that take the whole IDE to know are added by `IdeIndex`.
type Provided = "provided_by_plugin_id" | "provided_by_plugin_name" | "is_disabled";

export type PointModel = Omit<PointInfo, `declared_by_${string}` | "is_disabled" | "extensions_count">;
export type ExtensionModel = Omit<ExtensionInfo, Provided | "implementation_class">;
export type ServiceModel = Omit<ServiceInfo, Provided>;
export type ListenerModel = Omit<ListenerInfo, Provided>;
export type TopicModel = Omit<TopicInfo, Provided>;
export type DependencyModel = Omit<Relation, "status" | "resolved_plugin_id">;

export interface DescriptorModel {
  path: string;
  /** The text, deflated and in base 64: it is seldom asked for, and would be most of the memory. */
  packed: string;
}

/** A descriptor or module that its plugin can load without. */
export interface OptionalPartModel {
  name: string;
  /** The optional part that names it, without which it does not load. */
  parent?: string;
  /** As written: ids, aliases and modules' names. */
  requires: string[];
  aliases: string[];
}

export interface PluginModel extends Pick<
  PluginInfo,
  "id" | "name" | "version" | "vendor" | "is_bundled" | "state" | "since_build" | "until_build"
> {
  description?: string;
  path?: string;
  activation?: Omit<NonNullable<PluginInfo["activation"]>, "error">;
  /** Only operators may read it. */
  activation_error?: string;
  /** It does not load in a workspace that is not trusted. */
  needs_trust?: boolean;
  dependencies: DependencyModel[];
  points: PointModel[];
  extensions: ExtensionModel[];
  warnings: string[];
  services?: ServiceModel[];
  /** Services that no descriptor declares, and that a running IDE has created so far. */
  light_services?: ServiceModel[];
  listeners?: ListenerModel[];
  actions?: string[];
  /** By id, an action's attributes, and as `content` its shortcuts and places. Only a comparison shows them. */
  action_fields?: Record<string, Record<string, string>>;
  /** Other names by which dependencies reach it. */
  aliases?: string[];
  content_modules?: string[];
  optional_parts?: OptionalPartModel[];
  incompatible_with?: string[];
  /** Why its range of builds excludes the IDE, in words that follow its id. */
  build_conflict?: string;
  descriptors?: DescriptorModel[];
  missing_files?: string[];
  /** The paths of copies with the same id, which this one was chosen over. */
  duplicates?: string[];
}

export interface IdeModel {
  /** Their ids are unique. */
  plugins: PluginModel[];
  /** About the IDE as a whole. */
  warnings: string[];
  /** Points that the IDE registers in code. */
  implied_points?: PointModel[];
  /** Names that satisfy a dependency though no plugin declares them. Only an install has the list. */
  provided_names?: string[];
  ids_ignore_case?: boolean;
  mcp_server?: IdeInfo["mcp_server"];
}
