import type { ExtensionModel, ListenerModel, PluginModel, PointModel } from "../explorer/plugin";
import { aliasesIn, dependenciesOf, optionalPartsOf } from "./dependencies";
import { contentModules, type Part } from "./descriptors";
import { extensionOf, serviceOf } from "./extensions";
import { childrenNamed, contentOf, distinct, type XmlElement } from "./xml";

/** For names that are repeated on many rows, where a huge one would be multiplied. */
const MAX_NAME_LENGTH = 256;

const POINT_AREAS = new Map<string | undefined, PointModel["area"]>([
  ["IDEA_PROJECT", "project"],
  ["IDEA_MODULE", "module"],
]);

type Identity = Pick<PluginModel, "version" | "vendor" | "description" | "since_build" | "until_build"> & {
  id?: string;
  name?: string;
};

export function identityOf(main: XmlElement): Identity {
  const textOf = (name: string): string | undefined =>
    childrenNamed(main, name)
      .map(({ text }) => text.trim())
      .find(Boolean);
  const shortTextOf = (name: string): string | undefined => textOf(name)?.slice(0, MAX_NAME_LENGTH);
  const builds = childrenNamed(main, "idea-version")[0]?.attributes;
  const build = (name: string): string | undefined =>
    builds?.[name]?.trim().slice(0, MAX_NAME_LENGTH) || undefined;
  return {
    id: shortTextOf("id") ?? shortTextOf("name"),
    name: shortTextOf("name") ?? shortTextOf("id"),
    version: shortTextOf("version"),
    vendor: shortTextOf("vendor"),
    description: textOf("description"),
    since_build: build("since-build"),
    until_build: build("strict-until-build") ?? build("until-build"),
  };
}

/** Whatever any of a plugin's descriptors declares belongs to the plugin. */
export function declarationsOf(pluginId: string, parts: Part[]) {
  const sections = (name: string): XmlElement[] => parts.flatMap(({ root }) => childrenNamed(root, name));
  const extensions = sections("extensions").flatMap(extensionsIn);
  const modules = parts.flatMap(({ root }) => contentModules(root));
  const content_modules = distinct(modules.map(({ attributes }) => attributes.name));
  const actions = sections("actions").flatMap(actionsIn);
  return {
    content_modules,
    extensions,
    aliases: distinct(parts.flatMap(({ root }) => aliasesIn(root))),
    incompatible_with: distinct(
      parts
        .slice(0, 1)
        .flatMap(({ root }) => childrenNamed(root, "incompatible-with").map(({ text }) => text.trim())),
    ),
    dependencies: dependenciesOf(parts, new Set(content_modules)),
    optional_parts: optionalPartsOf(parts),
    points: sections("extensionPoints")
      .flatMap((section) => childrenNamed(section, "extensionPoint"))
      .map((element) => pointOf(element, pluginId)),
    services: extensions.flatMap(serviceOf),
    listeners: [
      ...sections("applicationListeners").flatMap((section) => listenersIn(section, "application")),
      ...sections("projectListeners").flatMap((section) => listenersIn(section, "project")),
    ],
    actions: distinct(actions.map(([id]) => id)),
    action_fields: Object.fromEntries(actions),
  } satisfies Partial<PluginModel>;
}

function pointOf(element: XmlElement, pluginId: string): PointModel {
  const { qualifiedName, name = "", beanClass, interface: interfaceName, area, dynamic } = element.attributes;
  const typed = childrenNamed(element, "with").flatMap(({ attributes }) => {
    const property = attributes.attribute ?? attributes.tag;
    return property && attributes.implements ? [{ property, type: attributes.implements }] : [];
  });
  return {
    name: qualifiedName ?? `${pluginId}.${name}`,
    kind: beanClass ? "BEAN_CLASS" : "INTERFACE",
    interface_or_bean_class: (beanClass ?? interfaceName)?.slice(0, MAX_NAME_LENGTH),
    // Each is tried on each of the point's extensions.
    implements: typed.length > 0 ? typed.slice(0, 16) : undefined,
    is_dynamic: dynamic === "true",
    area: POINT_AREAS.get(area) ?? "application",
    descriptor: element.file,
    line: element.line,
  };
}

function extensionsIn(section: XmlElement): ExtensionModel[] {
  return section.children.map((element) => {
    const { name, namespace, attributes, children, file, line } = element;
    const prefix = (section.attributes.defaultExtensionNs ?? namespace).slice(0, MAX_NAME_LENGTH);
    // A property may be written as a child element, as an intention's <className> is.
    const tagged = children
      .map((child) => [child.name, child.text.trim()] as const)
      .filter(([, text]) => text);
    const properties = { ...Object.fromEntries(tagged.toReversed()), ...attributes };
    const extension = extensionOf(prefix ? `${prefix}.${name}` : name, properties);
    const isProperty = (child: XmlElement): boolean => contentOf(child) === properties[child.name];
    const others = children.filter((child) => !isProperty(child) || Object.keys(child.attributes).length > 0);
    const content = contentOf({ ...element, children: others }) || undefined;
    return { ...extension, content, descriptor: file, line };
  });
}

function listenersIn(section: XmlElement, area: ListenerModel["area"]): ListenerModel[] {
  return childrenNamed(section, "listener").map(({ attributes }) => ({
    topic_class: attributes.topic ?? "",
    listener_class: attributes.class ?? "",
    area,
    active_in_test_mode: attributes.activeInTestMode !== "false",
    active_in_headless_mode: attributes.activeInHeadlessMode !== "false",
    os: attributes.os,
  }));
}

/** The actions and groups, by id. One that has no id goes by its class. */
function actionsIn(section: XmlElement): [id: string, fields: Record<string, string>][] {
  const isAction = ({ name }: XmlElement): boolean => name === "group" || name === "action";
  const elements = section.children.filter(isAction);
  for (const { name, children } of elements)
    if (name === "group") for (const child of children.filter(isAction)) elements.push(child);
  return elements.flatMap((element) => {
    const { attributes, children } = element;
    const id = attributes.id ?? attributes.class;
    const content = contentOf({ ...element, children: children.filter((child) => !isAction(child)) });
    return id ? [[id, content ? { ...attributes, content } : attributes]] : [];
  });
}
