import type { IndexedPlugin } from "./ide-index";
import type { Fields, Member } from "./pairing";
import type { ExtensionInfo } from "./schemas";

/** The IDE files these as services, and not as extensions. */
const SERVICE_POINT = /^com\.intellij\.(application|project|module)Service$/;

/** What two IDEs can both be asked. */
export interface Scope {
  /** Whether either is running. */
  isPartial: boolean;
  /** False for a point of a project or module if a running IDE has none open, or does not show them. */
  covers(pointName: string): boolean;
}

/** A plugin's contributions by kind. A kind that its source did not read is undefined. */
export function membersOf(plugin: IndexedPlugin, scope: Scope): Record<string, Member[] | undefined> {
  const { model, points, extensions, services, listeners } = plugin;
  // VS Code's commands are extensions and actions both, and one that only code registers is one difference.
  const isAction = ({ registered_in_code, name = "" }: ExtensionInfo): boolean =>
    !!registered_in_code && !!model.actions?.includes(name);
  const isCompared = (extension: ExtensionInfo): boolean => {
    const point = extension.extension_point_name;
    return scope.covers(point) && !(scope.isPartial && SERVICE_POINT.test(point)) && !isAction(extension);
  };
  const pointNames = new Set(points.map(({ name }) => name));
  return {
    extension_points: [...pointNames].filter((name) => scope.covers(name)).map((name) => named(name)),
    extensions: extensions.filter(isCompared).map(extensionMember),
    services:
      model.services &&
      services.map((service) => {
        const { interface_class, implementation_class, area } = service;
        const name = interface_class ?? implementation_class;
        return { name, id: `${area} ${name}`, className: implementation_class, fields: fieldsOf(service) };
      }),
    listeners:
      model.listeners &&
      listeners.map((listener) => {
        const name = `${listener.listener_class} on ${listener.topic_class}`;
        return { name, id: `${listener.area} ${name}`, className: name, fields: fieldsOf(listener) };
      }),
    // A descriptor's action with no id goes by its class, and the IDE makes an id of that class's simple name.
    actions: model.actions?.map((id) => ({
      ...named(id, scope.isPartial ? {} : model.action_fields?.[id]),
      className: scope.isPartial ? id.slice(id.lastIndexOf(".") + 1) : id,
      id: scope.isPartial && /^([a-z]\w*\.)+[A-Z][\w$]*$/.test(id) ? undefined : id,
    })),
  };
}

/** What a plugin's descriptors say of its place among the others. */
export function declaredMembersOf({ model }: IndexedPlugin): Record<string, Member[]> {
  const nested = model.dependencies.filter(({ kind, declared_in }) => kind === "module" || declared_in);
  return {
    module_dependencies: nested.map(({ plugin_id, optional }) =>
      named(plugin_id, { optional: `${optional}` }),
    ),
    aliases: (model.aliases ?? []).map((name) => named(name)),
    content_modules: (model.content_modules ?? []).map((name) => named(name)),
    incompatible_with: (model.incompatible_with ?? []).map((name) => named(name)),
  };
}

function named(name: string, fields: Fields = {}): Member {
  return { name, id: name, className: name, fields };
}

function extensionMember(extension: ExtensionInfo): Member {
  const {
    extension_point_name: point,
    name: id,
    effective_class,
    additional_attributes,
    content,
  } = extension;
  const fields = content ? { ...additional_attributes, content } : additional_attributes;
  const [attribute] = Object.entries(additional_attributes);
  const name = id ?? effective_class ?? attribute?.join("=") ?? "(unnamed)";
  return { name, point, id, className: effective_class, fields };
}

function fieldsOf(row: Record<string, string | string[] | boolean | undefined>): Fields {
  const own = Object.entries(row).filter(([field]) => !/^(provided_by_|is_disabled)/.test(field));
  return Object.fromEntries(own.map(([field, value]) => [field, value?.toString()]));
}
