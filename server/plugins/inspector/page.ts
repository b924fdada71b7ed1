import { EventEmitter, setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import pTimeout from "p-timeout";
import type { CDPSession, Page } from "playwright-core";
import { type ErrorCode, PortholeError } from "../../kernel/errors";
import { ConsoleLog } from "./console-log";
import { Dialogs } from "./dialogs";
import { Hung, isNavigation, Navigated, reasonOf, unless } from "./failures";
import { Frames } from "./frames";
import type { PageInfo, Size } from "./schemas";
import { Secrets } from "./secrets";

const CAPABILITIES = ["navigate", "console", "evaluate", "color_scheme"];
const PING_MS = 300;
// A crash or a closing is announced just after the calls that it broke have failed.
const ANNOUNCEMENT_MS = 250;

export interface PageOrigin extends Pick<PageInfo, "page_id" | "kind" | "process_id" | "opener_id"> {
  /** Gives back whatever the page holds: its browser context, its connection, its credential. */
  release: () => Promise<void>;
  timeoutSeconds: () => number;
}

export interface RunOptions {
  /** In place of the configured limit. */
  timeoutSeconds?: number;
  /** The work runs the caller's own code or pattern, which must not be left spinning in the page. */
  mayLoop?: boolean;
  /** The work needs nothing of the page's own thread, which a dialog stops. */
  despiteDialog?: boolean;
}

/** A page under inspection. Every call goes through `run`, which turns whatever befalls the page into an error. */
export class InspectedPage {
  readonly frames: Frames;
  readonly console: ConsoleLog;
  readonly dialogs: Dialogs;
  readonly secrets = new Secrets();
  /** Emits "change" when its address, its console or its picture does. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  /** A popup went, and the page that opened it stayed. */
  closedItself = false;
  /** Counts the changes of its address, its console, its dialogs and its popups. */
  revision = 0;
  readonly #openedTime = Date.now();
  readonly #lifetime = new AbortController();
  #released?: Promise<void>;
  #lastUsed = Date.now();
  #running = 0;
  #title = "";

  /** `session` is opened beforehand, since a page that hangs accepts no new one. */
  constructor(
    readonly page: Page,
    readonly session: CDPSession,
    readonly origin: PageOrigin,
  ) {
    setMaxListeners(0, this.ended);
    this.frames = new Frames(page, origin.timeoutSeconds);
    this.console = new ConsoleLog(page, () => this.announceChange());
    this.dialogs = new Dialogs(page, session, {
      isBorrowed: origin.kind === "cdp",
      log: this.console,
      onClosed: () => this.announceChange(),
    });
    page.on("framenavigated", () => this.announceChange());
    page.on("crash", () => void this.close("crashed, perhaps for lack of memory", "unavailable"));
    page.on("close", () => {
      const hasCompany = page.context().pages().length > 0;
      this.closedItself = origin.kind === "popup" && !this.ended.aborted && hasCompany;
      void this.close("was closed, or its browser has ended", "unavailable");
    });
  }

  get id(): string {
    return this.origin.page_id;
  }

  /** Its reason is the error that says why. */
  get ended(): AbortSignal {
    return this.#lifetime.signal;
  }

  get idleMs(): number {
    return this.#running > 0 ? 0 : Date.now() - this.#lastUsed;
  }

  async run<Value>(
    signal: AbortSignal,
    work: () => Promise<Value>,
    options: RunOptions = {},
  ): Promise<Value> {
    const { timeoutSeconds = this.origin.timeoutSeconds(), mayLoop = false, despiteDialog = false } = options;
    signal.throwIfAborted();
    this.ended.throwIfAborted();
    const { blocked } = this.dialogs;
    if (!despiteDialog) blocked.throwIfAborted();
    this.#running += 1;
    try {
      const limit = { milliseconds: timeoutSeconds * 1000, message: new Hung(timeoutSeconds), signal };
      const working = despiteDialog ? work() : unless(blocked, work());
      return await pTimeout(unless(this.ended, working), limit);
    } catch (error) {
      if (mayLoop && (error instanceof Hung || signal.aborted)) void this.#interrupt();
      throw signal.aborted ? error : await this.#explain(error);
    } finally {
      this.#running -= 1;
      this.#lastUsed = Date.now();
    }
  }

  announceChange(): void {
    this.revision += 1;
    this.changes.emit("change");
  }

  /** It answers even while the page hangs. */
  async info(): Promise<PageInfo> {
    const asking = this.session.send("Page.getNavigationHistory");
    const history = await pTimeout(asking, { milliseconds: PING_MS }).catch(() => undefined);
    const entry = history?.entries[history.currentIndex];
    this.#title = entry?.title ?? this.#title;
    // After a failed load, the page's own address is that of Chromium's error page.
    const url = this.page.url().startsWith("chrome-error:") ? (entry?.url ?? "") : this.page.url();
    const { page_id, kind, process_id, opener_id } = this.origin;
    const shown = { url: this.secrets.conceal(url), title: this.secrets.conceal(this.#title) };
    return {
      page_id,
      kind,
      ...shown,
      process_id,
      opener_id,
      opened_time: this.#openedTime,
      capabilities: CAPABILITIES,
    };
  }

  async resize(size: Size): Promise<void> {
    // Through our own session, since a clipped screenshot undoes the size that any other session has set.
    await this.session.send("Emulation.setDeviceMetricsOverride", {
      ...size,
      deviceScaleFactor: 1,
      mobile: false,
    });
  }

  /** Waits for the page to finish reacting, as far as that can be told. */
  async settle(quietMs: number, maxMs: number): Promise<void> {
    try {
      await this.frames.ask(this.page.mainFrame(), "settle", { quietMs, maxMs });
    } catch (error) {
      if (!isNavigation(error)) throw error;
      await pTimeout(this.page.waitForLoadState("load"), { milliseconds: maxMs, message: false });
    }
  }

  /** `what` goes on from "The page …". */
  close(what: string, code: ErrorCode = "not_found"): Promise<void> {
    const fix = this.origin.kind === "dashboard" ? "The next call opens it afresh." : "Attach it again.";
    this.#lifetime.abort(new PortholeError(code, `The page ${this.id} ${what}. ${fix}`));
    return (this.#released ??= this.origin.release().catch(() => {}));
  }

  async #explain(error: unknown): Promise<PortholeError> {
    if (error instanceof PortholeError) return error;
    if (isNavigation(error)) return new Navigated();
    if (/crashed|closed/i.test(reasonOf(error)))
      await delay(ANNOUNCEMENT_MS, undefined, { signal: this.ended }).catch(() => {});
    if (this.ended.aborted) return this.ended.reason as PortholeError;
    const message = `The browser could not do that: ${this.secrets.conceal(reasonOf(error))}.`;
    return new PortholeError("unavailable", message, { cause: error });
  }

  async #interrupt(): Promise<void> {
    // With nothing running, it is the page's next script that would be ended.
    await pTimeout(this.session.send("Runtime.evaluate", { expression: "0" }), {
      milliseconds: PING_MS,
      fallback: () => this.session.send("Runtime.terminateExecution"),
    }).catch(() => {
      // The page has gone, and the loop with it.
    });
  }
}
