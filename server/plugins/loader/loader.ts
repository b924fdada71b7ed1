import { type FSWatcher, mkdirSync, readFileSync, realpathSync, watch } from "node:fs";
import { join } from "node:path";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Plugin, PluginContext } from "../../kernel/plugin";
import { PACKAGE_ROOT } from "../../store/installation";
import type { Services } from "../services";
import { adaptPlugin, placeholder } from "./adapt-plugin";
import { Crashes } from "./crashes";
import { findSources, type PluginSource } from "./discovery";
import { importPlugin } from "./import-plugin";
import { loaderSettings } from "./settings";

const TYPINGS = "porthole.d.ts";
// An editor saves in several steps.
const SETTLE_MS = 100;

interface Known {
  source: PluginSource;
  enabled: boolean;
  /** Whether the kernel has been given it. */
  isGuest?: boolean;
  loading: Promise<void>;
}

/** Keeps the kernel's third-party guests in step with the plugins folder and the config. */
export class Loader {
  readonly folder: string;
  readonly #known = new Map<string, Known>();
  readonly #crashes: Crashes;
  #watchers: FSWatcher[] = [];
  #timer?: NodeJS.Timeout;

  constructor(private readonly context: PluginContext<Services>) {
    const { home, config } = context.services;
    this.#crashes = new Crashes(context.log);
    this.folder = home.path("plugins");
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const typings = readFileSync(join(PACKAGE_ROOT, "examples", "plugins", TYPINGS), "utf8");
      if (home.read(`plugins/${TYPINGS}`) !== typings) home.write(`plugins/${TYPINGS}`, typings);
    } catch (error) {
      context.log.warn({ error: messageOf(error) }, "The plugin typings could not be written");
    }
    context.onRelease(config.onChange(() => void this.sync()));
    context.onRelease(() => this.#unwatch());
  }

  sources(): PluginSource[] {
    return [...this.#known.values()].map(({ source }) => source);
  }

  require(id: string): void {
    void this.sync();
    if (this.#known.has(id)) return;
    throw new PortholeError("not_found", `There is no plugin ${JSON.stringify(id)} in ${this.folder}.`);
  }

  /** Starts what has changed, and resolves when `id` or, without one, every plugin has settled. */
  async sync(id?: string): Promise<void> {
    const sources = this.#scan();
    const { disabled } = this.context.services.config.of(loaderSettings).plugins;
    for (const knownId of this.#known.keys()) {
      if (sources.some((source) => source.id === knownId)) continue;
      this.#known.delete(knownId);
      void this.context.guests.remove(knownId);
    }
    for (const source of sources) {
      const enabled = !disabled.includes(source.id);
      const known = this.#known.get(source.id);
      const isSame =
        known?.source.fingerprint === source.fingerprint && known.source.problem === source.problem;
      if (!isSame || known.enabled !== enabled) this.#load(source, enabled);
    }
    const awaited = [...this.#known.values()].filter(({ source }) => id === undefined || source.id === id);
    await Promise.all(awaited.map(({ loading }) => loading));
  }

  reload(id: string): Promise<void> {
    this.#known.delete(id);
    return this.sync(id);
  }

  #load(source: PluginSource, enabled: boolean): void {
    const known: Known = { source, enabled, loading: Promise.resolve() };
    this.#known.set(source.id, known);
    const plugin = enabled ? this.#import(known) : Promise.resolve(placeholder(source.id));
    known.loading = plugin.then((loaded) => {
      if (this.#known.get(source.id) !== known) return undefined;
      known.isGuest = true;
      return this.context.guests.set(loaded, { enabled });
    });
  }

  async #import(known: Known): Promise<Plugin<Services>> {
    const { source } = known;
    try {
      if (source.problem) throw new Error(source.problem);
      const load = this.#crashes.watch(realpathSync(source.path), (error, problem) => {
        this.context.log.error({ err: error, culprit: source.id }, "A plugin crashed");
        // What an earlier version has left running says nothing about the present one.
        if (this.#known.get(source.id) === known && known.isGuest)
          void this.context.guests.fail(source.id, problem);
      });
      return adaptPlugin(source.id, await importPlugin(source, load), load);
    } catch (error) {
      return placeholder(source.id, error);
    }
  }

  #scan(): PluginSource[] {
    this.#unwatch();
    try {
      this.#watch(this.folder);
      const sources = findSources(this.folder);
      // The folder's own watcher sees neither into a subfolder nor through a symlink.
      for (const { path } of sources) this.#watch(path);
      this.context.setProblem(undefined);
      return sources;
    } catch (error) {
      this.context.setProblem(`The plugins folder cannot be read: ${messageOf(error)}`);
      return this.sources();
    }
  }

  #watch(path: string): void {
    const syncSoon = (): void => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => void this.sync(), SETTLE_MS);
    };
    try {
      this.#watchers.push(watch(path, { persistent: false }, syncSoon).on("error", syncSoon));
    } catch (error) {
      this.context.log.warn({ path, error: messageOf(error) }, "Changes here need a manual reload");
    }
  }

  #unwatch(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}
