import { realpath } from "node:fs/promises";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { PortholeError } from "../../kernel/errors";
import { whyUnreadable } from "../../kernel/file-failure";
import type { BusEvent } from "../../kernel/events";
import type { PluginContext, RegistryEvent } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { resolveTyped } from "../../store/typed-path";
import { realOrSame } from "../../system/paths";
import type { Services } from "../services";
import { ErrorTexts } from "./error-texts";
import { Disk } from "./disk";
import { DiskIde, type Ide, type Listing } from "./ide";
import type { IdeIndex } from "./ide-index";
import { Indexer } from "./indexer";
import { LiveIde } from "./live-ide";
import { installsAround, noIdeAt } from "./near-installs";
import { idOf, placeRunning } from "./rows";
import type { IdeInfo } from "./schemas";
import { explorerSettings } from "./settings";
import { type DiskSource, ideSourcesPoint } from "./source";

const SURVEY_TRUST_MS = 3000;

/** An IDE's new state, or null once it has gone. The resource's id is the `ide_id`. */
export type IdeEvent = BusEvent<"ide.changed", IdeInfo | null>;

/** The IDEs of the box. It touches no file until it is first asked for one. */
export class Catalogue {
  readonly #live = new Map<string, LiveIde>();
  readonly #onDisk = new Map<string, DiskIde>();
  /** The entries of `explorer.paths`, as written, that lead to each IDE. */
  #entries = new Map<string, string[]>();
  readonly #indexer: Indexer;
  readonly #oneAtATime = pLimit(1);
  #survey?: Promise<void>;
  #surveyedAt = -Infinity;

  constructor(private readonly context: PluginContext<Services>) {
    const { home, config } = context.services;
    this.#indexer = new Indexer(home.path("cache", "explorer"), context.log);
    context.onRelease(config.onChange(() => void (this.#survey && this.#resurvey())));
    context.subscribe<RegistryEvent>("registry.changed", () => void this.#liveIdes());
    context.onRelease(async () => {
      for (const ide of [...this.#live.values(), ...this.#onDisk.values()]) await ide.close();
    });
  }

  async list(): Promise<IdeInfo[]> {
    const glances = [...this.#liveIdes().values()].map((ide) => ide.glance());
    await Promise.all([this.#recentSurvey(), ...glances]);
    const onDisk = [...this.#onDisk.values()].map((ide) => ide.info());
    onDisk.sort((a, b) => a.name.localeCompare(b.name) || a.ide_id.localeCompare(b.ide_id));
    return [...[...this.#liveIdes().values()].map((ide) => ide.info()), ...onDisk];
  }

  async ide(ideId: string): Promise<Ide> {
    const known = (): Ide | undefined => this.#liveIdes().get(ideId) ?? this.#onDisk.get(ideId);
    // A program may have been started from it since, with folders of its own.
    const mayHaveMoved = this.#onDisk.get(ideId)?.listing.source?.running !== undefined;
    if (!known() || known()?.info().kind === "unknown" || mayHaveMoved) await this.#recentSurvey();
    const ide = known();
    if (ide) return ide;
    throw new PortholeError("not_found", `There is no IDE ${JSON.stringify(ideId)}.`, {
      hint: "arch_list_ides lists them.",
    });
  }

  async index(ideId: string): Promise<IdeIndex> {
    return (await this.ide(ideId)).index();
  }

  /** For the tools that may show an error's text. */
  async open(ideId: string, call: CallContext): Promise<{ ide: Ide; index: IdeIndex; errors: ErrorTexts }> {
    const ide = await this.ide(ideId);
    const index = await ide.index();
    return { ide, index, errors: new ErrorTexts(index, ide.showsErrors?.(call) ?? false) };
  }

  async refresh(ideId: string): Promise<IdeInfo> {
    await this.#resurvey();
    const ide = await this.ide(ideId);
    await ide.refresh();
    return ide.info();
  }

  async add(typedPath: string, project: string): Promise<IdeInfo> {
    const path = resolveTyped(project, typedPath);
    const disk = new Disk();
    const listing = await this.#recognise(path, disk).catch((error: unknown) => {
      throw new PortholeError("invalid_input", `Cannot read ${path}: ${whyUnreadable(error)}.`);
    });
    if (listing && (await listing.source?.installAt(listing.path, disk))) return this.#keep(listing);

    const added = listing && (await this.#keepIfAnyPlugins(listing));
    if (added) return added;

    const installs = await installsAround(path, this.#diskSources(), disk);
    const [install, ...others] = installs;
    if (install && others.length === 0) return this.add(install, project);
    throw noIdeAt(path, installs);
  }

  async #keep(listing: Listing): Promise<IdeInfo> {
    const id = idOf(listing.path);
    await this.#resurvey();
    const paths = this.#addedPaths();
    if (!this.#entries.has(id) && !paths.includes(listing.path)) await this.#save([...paths, listing.path]);
    const ide = await this.ide(id);
    await this.#onDisk.get(id)?.check();
    return ide.info();
  }

  /** Only reading its archives shows whether a folder has plugins. */
  async #keepIfAnyPlugins(listing: Listing): Promise<IdeInfo | undefined> {
    const wasAdded = this.#addedPaths().includes(listing.path);
    const info = await this.#keep(listing);
    if (info.plugins_count !== 0) return info;
    if (!wasAdded) await this.#save(this.#addedPaths().filter((path) => path !== listing.path));
    return undefined;
  }

  async remove(ideId: string): Promise<void> {
    await this.#resurvey();
    const { name } = (await this.ide(ideId)).info();
    const entries = this.#entries.get(ideId);
    if (!entries)
      throw new PortholeError("conflict", `${name} was not added by path, so it cannot be removed.`);
    await this.#save(this.#addedPaths().filter((path) => !entries.includes(path)));
  }

  #addedPaths(): string[] {
    return this.context.services.config.of(explorerSettings).explorer.paths;
  }

  async #save(paths: string[]): Promise<void> {
    this.context.services.config.edit([[["explorer", "paths"], paths]]);
    await this.#survey;
  }

  /** One for each live source that is contributed now. */
  #liveIdes(): Map<string, LiveIde> {
    const sources = this.context.extensionsOf(ideSourcesPoint).filter((source) => "read" in source);
    for (const [id, ide] of this.#live) {
      if (sources.includes(ide.source)) continue;
      void ide.close();
      this.#live.delete(id);
      this.#publish(id, null);
    }
    for (const source of sources.filter(({ id }) => !this.#live.has(id))) {
      const ide: LiveIde = new LiveIde(source, {
        onChange: this.#announce,
        install: () => this.#installOf(ide),
      });
      this.#live.set(source.id, ide);
      if (source.install) this.#surveyedAt = -Infinity;
      if (source.pid) this.#announce(ide);
    }
    return this.#live;
  }

  async #installOf(ide: LiveIde): Promise<Ide | undefined> {
    if (ide.source.install && !this.#onDisk.has(ide.installId ?? "")) await this.#recentSurvey();
    return this.#onDisk.get(ide.installId ?? "");
  }

  #diskSources(): DiskSource[] {
    return this.context.extensionsOf(ideSourcesPoint).filter((source) => "readerPath" in source);
  }

  async #recentSurvey(): Promise<void> {
    await (performance.now() - this.#surveyedAt < SURVEY_TRUST_MS ? this.#survey : this.#resurvey());
  }

  /** Surveys take turns, so that the last one asked for is the one that stands. */
  #resurvey(): Promise<void> {
    this.#surveyedAt = performance.now();
    this.#survey = this.#oneAtATime(async () => this.#adopt(await this.#findListings())).catch(
      (error: unknown) => this.context.log.error({ err: error }, "The search for IDEs failed"),
    );
    return this.#survey;
  }

  async #findListings(): Promise<Map<string, Listing>> {
    const disk = new Disk();
    const listings = new Map<string, Listing>();
    for (const source of this.#diskSources()) {
      for (const location of await source.discover(disk)) {
        const path = await realOrSame(location.path);
        listings.set(idOf(path), { ...location, path, source, origin: "found" });
      }
    }
    const installs = new Map<LiveIde, string>();
    for (const ide of this.#live.values()) {
      const { install } = ide.source;
      const listing = install ? await this.#recognise(install, disk).catch(() => undefined) : undefined;
      if (!listing) continue;
      installs.set(ide, listing.path);
      listings.set(idOf(listing.path), { ...listing, origin: "found" });
    }
    const entries = new Map<string, string[]>();
    for (const entry of this.#addedPaths()) {
      const path = resolveTyped(this.context.services.home.root, entry);
      const recognised = await this.#recognise(path, disk).catch(() => undefined);
      const listing = recognised ?? { path, name: basename(path), origin: "added" };
      const id = idOf(listing.path);
      listings.set(id, listing);
      entries.set(id, [...(entries.get(id) ?? []), entry]);
    }
    this.#entries = entries;
    placeRunning(await this.#findRunning(), listings, (id) => this.#onDisk.get(id)?.listing);
    for (const [ide, path] of installs) {
      const { extensionsPath } = ide.source;
      const apart = idOf(path, extensionsPath && (await realOrSame(extensionsPath)));
      ide.installId = listings.has(apart) ? apart : idOf(path);
    }
    return listings;
  }

  async #findRunning(): Promise<Listing[]> {
    const running: Listing[] = [];
    for (const source of this.#diskSources()) {
      for (const { folders, ...location } of (await source.running?.()) ?? []) {
        running.push({
          ...location,
          path: await realOrSame(location.path),
          folders: { ...folders, extensionsPath: await realOrSame(folders.extensionsPath) },
          source,
          origin: "found",
        });
      }
    }
    return running;
  }

  async #recognise(path: string, disk: Disk): Promise<Listing | undefined> {
    const real = await realpath(path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT"
        ? new Error("there is no such file or folder. Give a path on the server's box")
        : error;
    });
    for (const source of this.#diskSources()) {
      const location = await source.recognise(real, disk);
      if (location) return { ...location, path: await realpath(location.path), source, origin: "added" };
    }
    return undefined;
  }

  async #adopt(listings: Map<string, Listing>): Promise<void> {
    for (const [id, listing] of listings) {
      const known = this.#onDisk.get(id);
      if (isDeepStrictEqual(known?.listing, listing)) continue;
      const ide = known ?? new DiskIde(id, listing, this.#indexer, this.#announce);
      ide.relist(listing);
      this.#onDisk.set(id, ide);
      this.#announce(ide);
    }
    for (const [id, ide] of this.#onDisk) {
      if (listings.has(id)) continue;
      ide.close();
      this.#onDisk.delete(id);
      this.#publish(id, null);
      await this.#indexer.forget(id);
    }
  }

  readonly #announce = (ide: Ide): void => {
    const info = ide.info();
    this.#publish(info.ide_id, info);
  };

  #publish(id: string, data: IdeInfo | null): void {
    this.context.publish({
      type: "ide.changed",
      resource: { type: "ide", id },
      audience: { role: "viewer" },
      data,
    } satisfies IdeEvent);
  }
}
