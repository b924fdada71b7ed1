import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Release } from "../../kernel/extensions";
import type { CallContext } from "../../kernel/tool";
import { areCurrent, type Stamps } from "./disk";
import { IdeIndex } from "./ide-index";
import type { Indexer } from "./indexer";
import type { IdeModel } from "./model";
import type { IdeInfo } from "./schemas";
import type { DiskSource, IdeLocation, TopicFinder, UserFolders } from "./source";

const MAX_LISTED_WARNINGS = 100;
/** For this long after a look at the file times, queries do without another. */
const TRUST_MS = 3000;
export const UNLOAD_AFTER_MS = 10 * 60_000;

export interface Ide {
  info(): IdeInfo;
  index(): Promise<IdeIndex>;
  /** Reads it again, whatever the file times say. */
  refresh(): Promise<IdeIndex>;
  findTopics?: TopicFinder;
  showsErrors?(call: CallContext): boolean;
  close: Release;
}

type Summary = Pick<IdeInfo, "plugins_count" | "warnings" | "warnings_count" | "mcp_server">;

export function summaryOf(model: IdeModel): Summary {
  const ofPlugins = model.plugins.flatMap(({ id, warnings }) => warnings.map((text) => `${id}: ${text}`));
  const warnings = [...model.warnings, ...ofPlugins];
  return {
    plugins_count: model.plugins.length,
    warnings: warnings.slice(0, MAX_LISTED_WARNINGS),
    warnings_count: warnings.length,
    mcp_server: model.mcp_server,
  };
}

/** An IDE's place in the catalogue. An added path that no source recognises any more has no source. */
export interface Listing extends IdeLocation {
  origin: "found" | "added";
  source?: DiskSource;
  /** Those of the program that runs from it. */
  folders?: UserFolders;
}

/** An IDE on disk. It is indexed by the first query, and its index leaves memory when queries stop. */
export class DiskIde implements Ide {
  #status: Pick<IdeInfo, "state" | "progress" | "error"> = { state: "pending" };
  #summary: ReturnType<typeof summaryOf> = { warnings: [], warnings_count: 0 };
  #revision = 0;
  #loaded?: { index: IdeIndex; stamps: Stamps; folders?: UserFolders };
  #latest?: Promise<IdeIndex>;
  #trustedUntil = 0;
  #unloadTimer?: NodeJS.Timeout;
  readonly #oneAtATime = pLimit(1);
  readonly #lifetime = new AbortController();

  constructor(
    readonly id: string,
    public listing: Listing,
    private readonly indexer: Indexer,
    private readonly onChange: (ide: Ide) => void,
  ) {}

  get findTopics(): TopicFinder | undefined {
    return this.listing.source?.findTopics;
  }

  info(): IdeInfo {
    const { source, folders, ...listing } = this.listing;
    return {
      ide_id: this.id,
      kind: source?.kind ?? "unknown",
      ...listing,
      extensions_path: folders?.extensionsPath,
      counts: "declared",
      revision: this.#revision,
      ...(source ? this.#status : { state: "failed", error: "There is no IDE or plugin at this path." }),
      ...this.#summary,
    };
  }

  relist(listing: Listing): void {
    if (!isDeepStrictEqual(listing.folders, this.listing.folders)) {
      this.#loaded = this.#latest = undefined;
      this.#status = { state: "pending" };
      this.#summary = { warnings: [], warnings_count: 0 };
    }
    this.listing = listing;
  }

  index(): Promise<IdeIndex> {
    return this.#latest && performance.now() < this.#trustedUntil ? this.#latest : this.check();
  }

  /** Looks at the file times now. */
  check(): Promise<IdeIndex> {
    return this.#enqueue(async () => {
      if (!isDeepStrictEqual(this.#loaded?.folders, this.listing.folders)) this.#loaded = undefined;
      if (this.#loaded && (await areCurrent(this.#loaded.stamps))) return this.#loaded.index;
      return this.#load({ useCache: !this.#loaded });
    });
  }

  refresh(): Promise<IdeIndex> {
    return this.#enqueue(() => this.#load({ useCache: false }));
  }

  close(): void {
    clearTimeout(this.#unloadTimer);
    this.#lifetime.abort();
  }

  /** Queries that arrive meanwhile share the outcome. */
  #enqueue(work: () => Promise<IdeIndex>): Promise<IdeIndex> {
    clearTimeout(this.#unloadTimer);
    this.#trustedUntil = Infinity;
    const latest: Promise<IdeIndex> = this.#oneAtATime(work).finally(() => {
      if (this.#latest !== latest) return;
      this.#trustedUntil = performance.now() + TRUST_MS;
      this.#unloadTimer = setTimeout(
        () => (this.#loaded = this.#latest = undefined),
        UNLOAD_AFTER_MS,
      ).unref();
    });
    this.#latest = latest;
    return latest;
  }

  async #load({ useCache }: { useCache: boolean }): Promise<IdeIndex> {
    const { path, source, folders } = this.listing;
    const { signal } = this.#lifetime;
    try {
      if (!source) throw new Error("There is no IDE or plugin at this path.");
      let snapshot = useCache ? await this.indexer.cached(this.id, folders) : undefined;
      if (!snapshot) {
        this.#report({ state: "indexing" });
        snapshot = await this.indexer.index(
          this.id,
          { path, readerPath: source.readerPath, folders },
          signal,
          (progress) => this.#report({ state: "indexing", progress }),
        );
      }
      this.#loaded = { index: await IdeIndex.build(snapshot.model), stamps: snapshot.stamps, folders };
      this.#summary = summaryOf(snapshot.model);
      this.#revision += 1;
      this.#report({ state: "ready" });
      return this.#loaded.index;
    } catch (cause) {
      const error = signal.aborted ? "It was removed, or the server is stopping." : messageOf(cause);
      this.#loaded = undefined;
      this.#report({ state: "failed", error });
      throw new PortholeError("unavailable", `${path} could not be indexed. ${error}`, { cause });
    }
  }

  #report(status: Pick<IdeInfo, "state" | "progress" | "error">): void {
    this.#status = status;
    if (!this.#lifetime.signal.aborted) this.onChange(this);
  }
}
