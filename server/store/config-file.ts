import { existsSync, realpathSync, type Stats, statSync, unwatchFile, watchFile } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Document, isAlias, isMap, isScalar, isSeq, visit, type YAMLMap, type YAMLSeq } from "yaml";
import { messageOf } from "../kernel/errors";
import type { Release } from "../kernel/extensions";
import type { Logger } from "../kernel/logger";
import type { Settings, ValuesOf } from "../kernel/settings";
import { parseConfig, type ParsedConfig } from "./config-parser";
import type { Home } from "./home";
import { readTextFile } from "./text-file";

const FILE_NAME = "config.yaml";
const WATCH_INTERVAL_MS = 500;
/** A file that is saved in place is half written for a moment. */
const SETTLE_MS = 200;
/** Before that it is empty, for as long as a busy disk takes to free its blocks. Few people mean an empty file. */
const SETTLE_EMPTY_MS = 3000;

/** A key's path, and its new value. Undefined removes the key. */
export type ConfigEdit = [path: ConfigPath, value: unknown];

/** A number is a place in a list. */
type ConfigPath = (string | number)[];

/** The edits that turn one entry into another. What is the same is not written, so its comments stay. */
export function changedKeys(path: ConfigPath, old: object, next: object): ConfigEdit[] {
  const [before, after] = [old, next].map((entry) => new Map<string, unknown>(Object.entries(entry)));
  const keys = new Set([...Object.keys(next), ...Object.keys(old)]);
  return [...keys]
    .filter((key) => !isDeepStrictEqual(before?.get(key), after?.get(key)))
    .map((key) => [[...path, key], after?.get(key)]);
}

/** config.yaml, as edited by hand or through the dashboard while the server runs. */
export class ConfigFile {
  /** Why the file's latest content is not in force. */
  problem?: string;
  readonly path: string;
  readonly #listeners = new Set<() => void>();
  #parsed: ParsedConfig;

  constructor(
    private readonly home: Home,
    private readonly settings: readonly Settings[],
  ) {
    this.path = home.path(FILE_NAME);
    this.#parsed = this.#read();
  }

  /** The values that are in force now. */
  of<Declared extends Settings>(declared: Declared): ValuesOf<Declared> {
    if (!this.settings.includes(declared)) throw new Error("No plugin declares these settings.");
    return this.#parsed.config as ValuesOf<Declared>;
  }

  get warnings(): string[] {
    return this.#parsed.warnings;
  }

  onChange(listener: () => void): Release {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Follows edits by hand. After a mistake, the last good settings stay in force. */
  watch(log: Logger): Release {
    let settling: NodeJS.Timeout | undefined;
    const reload = (seen: Stats): void => {
      try {
        const text = readTextFile(this.path) ?? "";
        const { ctimeMs = 0, size = 0 } = statSync(this.path, { throwIfNoEntry: false }) ?? {};
        // If it has changed again, the next poll will say so. A file that is being emptied has its new size first.
        if (ctimeMs !== seen.ctimeMs || size !== seen.size) return;
        this.#adopt(parseConfig(text, this.path, this.settings), undefined);
      } catch (error) {
        log.warn({ error: messageOf(error) }, "The edited config is not used");
        this.#adopt(this.#parsed, messageOf(error));
      }
    };
    const onChange = (seen: Stats): void => {
      clearTimeout(settling);
      settling = setTimeout(reload, seen.size === 0 ? SETTLE_EMPTY_MS : SETTLE_MS, seen).unref();
    };
    // Polling sees through a symlink, and survives editors that replace the file.
    watchFile(this.path, { interval: WATCH_INTERVAL_MS, persistent: false }, onChange);
    return () => {
      clearTimeout(settling);
      unwatchFile(this.path, onChange);
    };
  }

  /** Takes in an edit by hand at once, as before an edit that names a place in a list. */
  reload(): void {
    this.#adopt(this.#read(), undefined);
  }

  /** Makes all the edits or none. Comments, other keys and line ends stay as they are. */
  edit(edits: ConfigEdit[]): void {
    const { document } = this.#read();
    const hasCrlf = this.home.read(FILE_NAME)?.includes("\r\n");
    for (const [path, value] of edits) applyEdit(document, path, value);

    const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false });
    const parsed = parseConfig(edited, this.path, this.settings);
    const target = existsSync(this.path) ? realpathSync(this.path) : FILE_NAME;
    this.home.write(target, hasCrlf ? edited.replaceAll(/\r?\n/g, "\r\n") : edited);
    this.#adopt(parsed, undefined);
  }

  #read(): ParsedConfig {
    return parseConfig(readTextFile(this.path) ?? "", this.path, this.settings);
  }

  #adopt(parsed: ParsedConfig, problem: string | undefined): void {
    const changed = problem !== this.problem || !isDeepStrictEqual(parsed.config, this.#parsed.config);
    this.#parsed = parsed;
    this.problem = problem;
    if (changed) for (const listener of this.#listeners) listener();
  }
}

function applyEdit(document: Document, path: ConfigPath, value: unknown): void {
  if (!isMap(document.contents)) document.contents = document.createNode({});
  // Each step on the way must be a map or list of its own: an alias is shared, and an empty section is a null.
  const keys = path.map((_key, depth) => keyAsWritten(document, path, depth));
  for (let depth = 1; depth < keys.length; depth += 1) {
    const parent = keys.slice(0, depth);
    const node = document.getIn(parent, true);
    if (isMap(node) || isSeq(node)) {
      // An empty {} or [] would keep all that is added to it on one line.
      if (node.items.length === 0) node.flow = false;
      copyToAliases(document, node);
      continue;
    }
    const empty = typeof path[depth] === "number" ? [] : {};
    if (value === undefined && !isAlias(node)) return;
    document.setIn(
      parent,
      document.createNode(isAlias(node) ? node.resolve(document)?.toJS(document) : empty),
    );
  }
  if (value === undefined) remove(document, keys);
  else document.setIn(keys, typeof value === "object" ? document.createNode(value) : value);
}

/** Otherwise one entry's new address would also become that of the entries that are built on it. */
function copyToAliases(document: Document, node: YAMLMap | YAMLSeq): void {
  if (!node.anchor) return;
  visit(document, {
    Alias: (_key, alias) =>
      alias.resolve(document) === node ? document.createNode(node.toJS(document)) : undefined,
  });
}

/** A key that comes from a `<<` can be removed only by writing the other keys out. */
function remove(document: Document, keys: unknown[]): void {
  document.deleteIn(keys);
  const [parentKeys, key] = [keys.slice(0, -1), String(keys.at(-1))];
  const parent = document.getIn(parentKeys, true);
  if (!isMap(parent)) return;
  const { [key]: inherited, ...others } = parent.toJS(document) as Record<string, unknown>;
  if (inherited !== undefined) document.setIn(parentKeys, document.createNode(others));
}

/** YAML reads a key such as `8080` as a number. */
function keyAsWritten(document: Document, path: ConfigPath, depth: number): unknown {
  const parent = document.getIn(path.slice(0, depth), true);
  const keys = isMap(parent) ? parent.items.map(({ key }) => (isScalar(key) ? key.value : key)) : [];
  return keys.find((key) => String(key) === path[depth]) ?? path[depth];
}
