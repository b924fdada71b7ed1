import pLimit from "p-limit";
import pTimeout from "p-timeout";
import { messageOf } from "../../kernel/errors";
import type { Release } from "../../kernel/extensions";
import type { CallContext } from "../../kernel/tool";
import { type Ide, summaryOf, UNLOAD_AFTER_MS } from "./ide";
import { IdeIndex } from "./ide-index";
import type { IdeModel } from "./model";
import type { IdeInfo } from "./schemas";
import type { LiveSource } from "./source";

/** How long a listing waits for another process, which may be stopped. */
const LISTING_WAIT_MS = 1000;

interface Surroundings {
  onChange(ide: Ide): void;
  /** The row of the catalogue that it was started from. */
  install(): Promise<Ide | undefined>;
}

/** A running program. Each query asks for its fingerprint, so it costs nothing while nobody looks. */
export class LiveIde implements Ide {
  /** The catalogue sets it once it has found the install. */
  installId?: string;
  #status: Pick<IdeInfo, "state" | "error"> = { state: "pending" };
  #summary: ReturnType<typeof summaryOf> = { warnings: [], warnings_count: 0 };
  #revision = 0;
  #loaded?: { index: IdeIndex; fingerprint: string; declared?: IdeModel };
  /** A look that has not begun, and so is still fresh for whoever asks now. */
  #queued?: Promise<IdeIndex>;
  #busySince?: number;
  #unloadTimer?: NodeJS.Timeout;
  #isClosed = false;
  readonly #oneAtATime = pLimit(1);
  readonly #stopListening?: Release;

  constructor(
    readonly source: LiveSource,
    private readonly surroundings: Surroundings,
  ) {
    this.#stopListening = source.onChange?.(() => {
      if (this.#revision > 0) this.index().catch(() => {});
    });
  }

  get findTopics(): Ide["findTopics"] {
    return this.source.findTopics;
  }

  showsErrors(call: CallContext): boolean {
    return this.source.showsErrors?.(call) ?? false;
  }

  info(): IdeInfo {
    const { id, kind, name, version, pid } = this.source;
    return {
      ide_id: id,
      kind,
      name,
      version,
      pid,
      window: this.source.window?.(),
      install_ide_id: this.installId,
      origin: pid ? "found" : "built_in",
      counts: "loaded",
      revision: this.#revision,
      ...this.#status,
      ...this.#summary,
    };
  }

  /** Brings `info` up to date, unless that takes long. */
  async glance(): Promise<void> {
    const look = this.index().catch(() => {});
    const patience = LISTING_WAIT_MS - (performance.now() - (this.#busySince ?? performance.now()));
    await (this.source.pid ? pTimeout(look, { milliseconds: Math.max(patience, 1), message: false }) : look);
  }

  index(): Promise<IdeIndex> {
    this.#queued ??= this.#oneAtATime(async () => {
      this.#queued = undefined;
      this.#busySince ??= performance.now();
      try {
        return await this.#look();
      } finally {
        if (this.#status.state === "ready") this.#busySince = undefined;
      }
    });
    return this.#queued;
  }

  refresh(): Promise<IdeIndex> {
    this.#loaded = undefined;
    return this.index();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#unloadTimer);
    await this.#stopListening?.();
  }

  async #look(): Promise<IdeIndex> {
    clearTimeout(this.#unloadTimer);
    try {
      // Taken first, so that a change during the reading shows at the next look.
      const fingerprint = await this.source.fingerprint();
      const declared = this.source.followsInstall ? await this.#declared() : undefined;
      const isCurrent = this.#loaded?.fingerprint === fingerprint && this.#loaded.declared === declared;
      let index = isCurrent ? this.#loaded?.index : undefined;
      if (!index) {
        const model = await this.source.read(declared ?? (await this.#declared()));
        index = await IdeIndex.build(model);
        this.#loaded = { index, fingerprint, declared };
        this.#summary = summaryOf(model);
        this.#revision += 1;
        this.#report({ state: "ready" });
      }
      if (!this.#isClosed)
        this.#unloadTimer = setTimeout(() => (this.#loaded = undefined), UNLOAD_AFTER_MS).unref();
      return index;
    } catch (error) {
      this.#loaded = undefined;
      this.#report({ state: "failed", error: messageOf(error) });
      throw error;
    }
  }

  /** An install that cannot be read says so on its own row. */
  async #declared(): Promise<IdeModel | undefined> {
    const install = await this.surroundings.install();
    return (await install?.index().catch(() => undefined))?.model;
  }

  #report(status: Pick<IdeInfo, "state" | "error">): void {
    this.#status = status;
    if (!this.#isClosed) this.surroundings.onChange(this);
  }
}
