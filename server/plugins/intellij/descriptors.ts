import { posix } from "node:path";
import { messageOf } from "../../kernel/errors";
import type { DescriptorModel, Scan } from "../explorer/plugin";
import type { ClassPath } from "./class-path";
import { childrenNamed, declaredEncoding, parseXml, type XmlElement } from "./xml";

const MAX_FILES = 2000;
const MAX_TOTAL_MB = 32;
const MAX_ELEMENTS = 200_000;
const MAX_PATH_LENGTH = 256;
const MAX_WARNINGS = 50;

/** What all the plugins of an IDE share. */
export interface Platform {
  /** The core's jars, which a plugin may include from. */
  classPath?: ClassPath;
  properties: Map<string, string>;
}

/** One descriptor, with its includes spliced in. */
export interface Part {
  root: XmlElement;
  /** The config file or content module. The main descriptor has none. */
  name?: string;
  /** Whether the plugin cannot load without it. */
  isRequired: boolean;
  /** The part that names it. */
  parent?: Part;
  /** For a config file, the plugin that its `<depends>` names. */
  condition?: string;
}

/** Follows one plugin's includes, config files and content modules. It reads each file once. */
export class Descriptors {
  readonly sources: DescriptorModel[] = [];
  readonly missingFiles = new Set<string>();
  readonly warnings = new Set<string>();
  /** Each file's root as parsed, or null for one that is missing. */
  readonly #roots = new Map<string, XmlElement | null | undefined>();
  readonly #used = new Set<string>();
  #characters = 0;
  #elements = 0;

  constructor(
    private readonly classPath: ClassPath,
    private readonly platform: Platform,
    private readonly scan: Scan,
  ) {}

  /** The main descriptor comes first. There are none if that is unreadable. */
  async read(mainFile: string): Promise<Part[]> {
    const root = await this.#descriptor(mainFile, mainFile);
    const parts: Part[] = root ? [{ root, isRequired: true }] : [];
    for (const part of parts) for await (const inner of this.#partsNamedBy(part)) parts.push(inner);
    return parts;
  }

  readonly warn = (problem: string): void => {
    this.warnings.add(this.warnings.size < MAX_WARNINGS ? problem : "There are more warnings than these.");
  };

  async *#partsNamedBy(parent: Part): AsyncGenerator<Part> {
    for (const depends of childrenNamed(parent.root, "depends")) {
      const { attributes, file, text } = depends;
      if (!attributes["config-file"]) continue;
      const name = resolvePath(attributes["config-file"], "META-INF");
      const root = await this.#descriptor(name, file);
      const isRequired = parent.isRequired && !isOptional(depends);
      if (root) yield { root, name, isRequired, parent, condition: text.trim() };
    }
    for (const module of contentModules(parent.root)) {
      const { name = "", loading, os } = module.attributes;
      const root = module.text.trim()
        ? await this.#inline(module)
        : await this.#descriptor(`${name.replaceAll("/", ".")}.xml`, module.file);
      const loadsAlways = (loading === "required" || loading === "embedded") && !os;
      const isRequired = parent.isRequired && loadsAlways;
      if (root) yield { root, name: name.slice(0, MAX_PATH_LENGTH), isRequired, parent };
    }
  }

  async #descriptor(file: string, referrer: string): Promise<XmlElement | undefined> {
    if (this.#used.has(file)) return undefined;
    this.#used.add(file);
    const root = await this.#load(file);
    if (root === null) this.#reportMissing(file, referrer);
    if (root && root.name !== "idea-plugin")
      this.warn(`${file} has the root <${root.name.slice(0, 50)}>, not <idea-plugin>.`);
    if (root) await this.#splice(root, [file]);
    return root ?? undefined;
  }

  async #inline({ text, file, line }: XmlElement): Promise<XmlElement | undefined> {
    const root = this.#parse(text, file, line);
    if (root) await this.#splice(root, [file]);
    return root;
  }

  /** Replaces each include below `parent` with what it names. `trail` is the files that led here. */
  async #splice(parent: XmlElement, trail: string[]): Promise<void> {
    const children: XmlElement[] = [];
    for (const child of parent.children) {
      if (child.name === "include" && child.attributes.href) {
        for (const included of await this.#include(child, trail)) children.push(included);
        continue;
      }
      if (child.children.length > 0) await this.#splice(child, trail);
      children.push(child);
    }
    parent.children = children;
  }

  async #include(include: XmlElement, trail: string[]): Promise<XmlElement[]> {
    const { href = "", xpointer = "xpointer(/idea-plugin/*)", includeIf, includeUnless } = include.attributes;
    const isSet = (property: string): boolean => this.platform.properties.get(property) === "true";
    if ((includeIf && !isSet(includeIf)) || (includeUnless && isSet(includeUnless))) return [];

    const where = `${include.file}, line ${include.line}`;
    const directory = posix.dirname(include.file);
    const file = resolvePath(href, directory === "." ? "META-INF" : directory);
    const pointer = /^xpointer\(\/[\w-]+(?:\/([\w-]+))?\/\*\)$/.exec(xpointer);
    if (!pointer || trail.includes(file)) {
      const problem = pointer ? `including ${file} makes a cycle` : "this xpointer is not supported";
      this.warn(`${where}: ${problem}, so the include is skipped.`);
      return [];
    }
    const [, section] = pointer;
    const selection = section ? `${file}#${section}` : file;
    if (this.#used.has(file) || this.#used.has(selection)) return [];

    const root = await this.#load(file);
    if (root === null && childrenNamed(include, "fallback").length === 0)
      this.#reportMissing(file, include.file);
    if (!root) return [];
    this.#used.add(selection);
    const parents = section ? childrenNamed(root, section) : [root];
    const taken = { ...root, children: parents.flatMap((parent) => parent.children.splice(0)) };
    await this.#splice(taken, [...trail, file]);
    return taken.children;
  }

  /** Null if the file is missing, and undefined if it is unusable. */
  async #load(file: string): Promise<XmlElement | null | undefined> {
    if (this.#roots.has(file)) return this.#roots.get(file);
    try {
      if (this.#roots.size >= MAX_FILES) throw new Error(`the plugin names more than ${MAX_FILES} files`);
      this.#roots.set(file, undefined);
      const text = await this.#textOf(file);
      if (text !== undefined) this.sources.push(this.scan.descriptor(file, text));
      this.#roots.set(file, text === undefined ? null : this.#parse(text, file));
    } catch (error) {
      this.warn(`${file.slice(0, MAX_PATH_LENGTH)} cannot be read: ${messageOf(error)}.`);
    }
    return this.#roots.get(file);
  }

  async #textOf(file: string): Promise<string | undefined> {
    if (file.length > MAX_PATH_LENGTH) throw new Error(`its path is over ${MAX_PATH_LENGTH} characters long`);
    if (file.split("/").includes("..")) throw new Error("it is outside the plugin");
    if (!/\.xml$/i.test(file)) throw new Error("it is not an XML file");
    if (this.#isSpent()) throw new Error(`the plugin's descriptors exceed ${MAX_TOTAL_MB} MB`);
    const shared = file.startsWith("META-INF/") ? this.platform.classPath : undefined;
    const bytes = (await this.classPath.read(file)) ?? (await shared?.read(file));
    const text = bytes && this.scan.disk.decode(bytes, declaredEncoding(bytes));
    if (text?.includes("\uFFFD"))
      this.warn(`${file} has bytes that are not in its encoding. Save it as UTF-8.`);
    return text;
  }

  #parse(text: string, file: string, firstLine?: number): XmlElement | undefined {
    if (this.#isSpent()) {
      this.warn(`${file} is not read in full: the plugin's descriptors exceed ${MAX_TOTAL_MB} MB.`);
      return undefined;
    }
    this.#characters += text.length;
    const onElement = (): void => {
      this.#elements += 1;
      if (this.#elements > MAX_ELEMENTS) throw new Error(`the plugin has more than ${MAX_ELEMENTS} elements`);
    };
    return parseXml({ text, file, firstLine, warn: this.warn, onElement });
  }

  #isSpent(): boolean {
    return this.#characters > MAX_TOTAL_MB * 2 ** 20;
  }

  #reportMissing(file: string, referrer: string): void {
    this.missingFiles.add(file);
    this.warn(`${file} is missing, though ${referrer} names it.`);
  }
}

export function isOptional(depends: XmlElement): boolean {
  return depends.attributes.optional?.toLowerCase() === "true";
}

export function contentModules(root: XmlElement): XmlElement[] {
  const modules = childrenNamed(root, "content").flatMap((content) => childrenNamed(content, "module"));
  return modules.filter(({ attributes }) => attributes.name);
}

function resolvePath(reference: string, directory: string): string {
  const isFromRoot = /^(\/|intellij\.|kotlin\.)/.test(reference);
  return posix.join(isFromRoot ? "." : directory, reference);
}
