import { basename, join } from "node:path";
import { isObject, type JsonObject } from "../../../shared/json";
import { messageOf } from "../../kernel/errors";
import type { DependencyModel, ExtensionModel, PluginModel, PointModel, Scan } from "../explorer/plugin";
import { parseJson, textOf } from "./json";

const MANIFEST = "package.json";
const MESSAGES = "package.nls.json";
const MAX_NAME_LENGTH = 256;
const MAX_ATTRIBUTE_LENGTH = 1000;
const MAX_CONTRIBUTIONS = 100_000;
const MAX_TRANSLATED_MB = 16;

/** In order of preference, the properties by which a contribution is known. */
const NAME_PROPERTIES = [
  "command",
  "id",
  "submenu",
  "viewType",
  "scopeName",
  "type",
  "name",
  "language",
  "view",
  "label",
  "title",
  "fileMatch",
  "path",
];

export interface Extension {
  plugin: PluginModel;
  /** Set in a build for one platform. */
  targetPlatform?: string;
}

/** Whatever goes wrong is a warning on the extension. */
export async function readExtension(path: string, is_bundled: boolean, scan: Scan): Promise<Extension> {
  // A user's extension lies in <id>-<version>, which is all there is to go by if its manifest is broken.
  const [, id = basename(path), version] = /^(.+\..+?)-(\d+\.\d+\.\d+)/.exec(basename(path)) ?? [];
  const plugin: PluginModel = { ...unreadPlugin(id, is_bundled), version, path };
  const readObject = async (file: string): Promise<JsonObject | undefined> => {
    try {
      const text = await scan.disk.readText(join(path, file), path);
      if (text === undefined) return undefined;
      plugin.descriptors?.push(scan.descriptor(file, text));
      if (text.includes("\uFFFD")) plugin.warnings.push(`${file} has bytes that are not UTF-8.`);
      const value = parseJson(text);
      if (!isObject(value)) throw new Error("it is not a JSON object");
      return value;
    } catch (error) {
      plugin.warnings.push(`${file} cannot be read: ${messageOf(error)}.`);
      return undefined;
    }
  };

  const manifest = await readObject(MANIFEST);
  if (!manifest) return { plugin };
  try {
    Object.assign(plugin, describe(translate(manifest, (await readObject(MESSAGES)) ?? {})));
  } catch (error) {
    plugin.warnings.push(`${MANIFEST} cannot be read: ${messageOf(error)}.`);
  }
  const { __metadata: metadata } = manifest;
  const targetPlatform = isObject(metadata) ? textOf(metadata.targetPlatform) : undefined;
  return { plugin, targetPlatform: targetPlatform === "undefined" ? undefined : targetPlatform };
}

/** From a manifest as a running editor has loaded it. */
export function pluginFrom(manifest: JsonObject, id: string, is_bundled: boolean): PluginModel {
  const plugin = unreadPlugin(id, is_bundled);
  try {
    return { ...plugin, ...describe(manifest), id };
  } catch (error) {
    return { ...plugin, warnings: [`${MANIFEST} cannot be read: ${messageOf(error)}.`] };
  }
}

function unreadPlugin(id: string, is_bundled: boolean): PluginModel {
  const lists = { dependencies: [], points: [], extensions: [], warnings: [], descriptors: [] };
  return { id, name: id, is_bundled, state: "failed", ...lists };
}

/** Replaces each string that is wholly `%key%`. An unknown key stays as written. */
function translate(manifest: JsonObject, messages: JsonObject): JsonObject {
  let added = 0;
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner)]));
    if (typeof value !== "string" || !value.startsWith("%") || !value.endsWith("%")) return value;
    const entry = messages[value.slice(1, -1)];
    const message = isObject(entry) ? entry.message : entry;
    if (typeof message !== "string") return value;
    added += message.length;
    if (added > MAX_TRANSLATED_MB * 2 ** 20)
      throw new Error(`its translations exceed ${MAX_TRANSLATED_MB} MB`);
    return message;
  };
  return visit(manifest) as JsonObject;
}

function describe(manifest: JsonObject): Partial<PluginModel> {
  const short = (value: unknown): string | undefined => textOf(value)?.slice(0, MAX_NAME_LENGTH);
  const [name, publisher] = [short(manifest.name), short(manifest.publisher)];
  if (!name) throw new Error("it has no name");
  const required = new Set(idsIn(manifest.extensionDependencies));
  const packed = new Set(idsIn(manifest.extensionPack).filter((id) => !required.has(id)));
  return {
    // The stand-in is VS Code's own.
    id: `${publisher ?? "undefined_publisher"}.${name}`.toLowerCase(),
    name: short(manifest.displayName) ?? name,
    version: short(manifest.version),
    vendor: publisher,
    description: textOf(manifest.description),
    since_build: isObject(manifest.engines) ? short(manifest.engines.vscode) : undefined,
    state: "declared",
    needs_trust: needsTrust(manifest),
    dependencies: [
      ...[...required].map((plugin_id): DependencyModel => ({ plugin_id, kind: "plugin", optional: false })),
      ...[...packed].map((plugin_id): DependencyModel => ({ plugin_id, kind: "pack", optional: true })),
    ],
    ...contributionsIn(isObject(manifest.contributes) ? manifest.contributes : {}),
  };
}

/** One with code does, unless it says otherwise. */
function needsTrust({ main, capabilities }: JsonObject): boolean {
  const support = isObject(capabilities) ? capabilities.untrustedWorkspaces : undefined;
  return main !== undefined && !(isObject(support) && support.supported);
}

function idsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.flatMap((id) => textOf(id)?.toLowerCase() ?? []) : [];
}

function contributionsIn(contributes: JsonObject): Pick<PluginModel, "extensions" | "actions"> {
  const extensions: ExtensionModel[] = [];
  for (const [point, value] of Object.entries(contributes)) {
    for (const [location, items] of groupsIn(value)) {
      if (extensions.length + items.length > MAX_CONTRIBUTIONS) {
        throw new Error(`it has more than ${MAX_CONTRIBUTIONS} contributions`);
      }
      for (const item of items) extensions.push(contributionOf(point, item, location));
    }
  }
  const commands = extensions.filter(({ extension_point_name }) => extension_point_name === "commands");
  return { extensions, actions: commands.flatMap(({ name }) => name ?? []) };
}

/** An array is its elements, an object of arrays (menus, views) is all of theirs, and anything else is one. */
function groupsIn(value: unknown): [location: string | undefined, items: unknown[]][] {
  if (Array.isArray(value)) return [[undefined, value]];
  const entries = isObject(value) ? Object.entries(value) : [];
  const groups = entries.filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  return groups.length > 0 && groups.length === entries.length ? groups : [[undefined, [value]]];
}

function contributionOf(point: string, item: unknown, location: string | undefined): ExtensionModel {
  const properties: JsonObject = {
    ...(location && { location }),
    ...(isObject(item) ? item : { value: item }),
  };
  const attributes = Object.entries(properties).map(([key, value]): [string, string] => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return [key, text.length > MAX_ATTRIBUTE_LENGTH ? `${text.slice(0, MAX_ATTRIBUTE_LENGTH)}…` : text];
  });
  const names = [...NAME_PROPERTIES, "value"].map((property) => textOf(properties[property]));
  return {
    extension_point_name: point.slice(0, MAX_NAME_LENGTH),
    name: names.find(Boolean)?.slice(0, MAX_NAME_LENGTH),
    additional_attributes: Object.fromEntries(attributes),
    descriptor: MANIFEST,
  };
}

/** No manifest declares a point: the workbench registers them in code, and extensions read keys of their own. */
export function pointsUsedBy(plugins: PluginModel[]): PointModel[] {
  const names = new Set(
    plugins.flatMap(({ extensions }) => extensions.map((item) => item.extension_point_name)),
  );
  return [...names].map((name) => ({ name, kind: "BEAN_CLASS", is_dynamic: false, area: "application" }));
}
