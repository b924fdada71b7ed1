import { LRUCache } from "lru-cache";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import type { Services } from "../services";
import { unless } from "./failures";
import type { Opened, Opener } from "./opener";
import type { InspectedPage } from "./page";
import { DASHBOARD_PAGE, UI_TOOL } from "./schemas";
import { inspectorSettings } from "./settings";

const MAX_PAGES_EACH = 8;
const MAX_PAGES = 32;
const MAX_ENDINGS = 200;
const IDLE_CHECK_MS = 1000;

interface Slot {
  caller: Caller;
  /** Absent while it opens. */
  page?: InspectedPage;
  /** Aborts when the slot is given up, which also ends a page that is still opening. */
  claim: AbortController;
}

/** Who has which page. A page belongs to the credential that attached it, and ends with it. */
export class Pages {
  readonly #slots = new Set<Slot>();
  readonly #dashboards = new Map<string, Promise<Opened>>();
  /** Why each of the latest pages ended, by credential and page. */
  readonly #endings = new LRUCache<string, PortholeError>({ max: MAX_ENDINGS });
  #idleCheck?: NodeJS.Timeout;

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly opener: Opener,
  ) {}

  list(caller: Caller): InspectedPage[] {
    return [...this.#slots].flatMap((slot) => (slot.page && mayUse(caller, slot) ? slot.page : []));
  }

  find(pageId: string, caller: Caller): InspectedPage | undefined {
    return this.list(caller).find(({ id }) => id === pageId);
  }

  /** The dashboard is opened if need be. Another's page is as unknown as one that never was. */
  async get(pageId: string, { caller, signal }: CallContext): Promise<InspectedPage> {
    this.context.dispatcher.authorise(caller, UI_TOOL);
    signal.throwIfAborted();
    const page = this.find(pageId, caller);
    if (page) return page;
    if (pageId === DASHBOARD_PAGE) return (await unless(signal, this.#openDashboard(caller))).page;
    const unknown = `You have no page with the id ${JSON.stringify(pageId)}.`;
    const ending = this.#endings.peek(`${caller.credential_id} ${pageId}`);
    if (ending) throw new PortholeError("not_found", ending.message);
    throw new PortholeError("not_found", unknown, {
      hint: "See ui_list_pages, or ui_attach.",
      forPeople: "It has been closed, or it was opened by someone else or in another browser.",
    });
  }

  /** A page whose caller leaves before it is open is closed, since nobody would know its id. */
  attach({ caller, signal }: CallContext, open: (signal: AbortSignal) => Promise<Opened>): Promise<Opened> {
    signal.throwIfAborted();
    return this.#fill(caller, open, signal);
  }

  /** `what` goes on from "The page …". */
  async closeWhere(matches: (caller: Caller, page?: InspectedPage) => boolean, what: string): Promise<void> {
    const slots = [...this.#slots].filter(({ caller, page }) => matches(caller, page));
    for (const { page, claim } of slots)
      if (!page) claim.abort(new PortholeError("conflict", `The page ${what}.`));
    await Promise.all(slots.flatMap(({ page }) => page?.close(what) ?? []));
  }

  #closeAllOf(credentialId: string): Promise<void> {
    const what = "was closed, since the credential that attached it has ended or changed";
    return this.closeWhere(({ credential_id }) => credential_id === credentialId, what);
  }

  /** Calls that arrive together share one opening, which goes on if one of them leaves. */
  #openDashboard(caller: Caller): Promise<Opened> {
    const key = `${caller.credential_id} ${caller.kind} ${caller.role}`;
    const opening =
      this.#dashboards.get(key) ??
      this.#fill(caller, (signal) => this.opener.dashboard(caller, signal)).finally(() =>
        this.#dashboards.delete(key),
      );
    this.#dashboards.set(key, opening);
    return opening;
  }

  async #fill(
    caller: Caller,
    open: (signal: AbortSignal) => Promise<Opened>,
    wanted?: AbortSignal,
  ): Promise<Opened> {
    const slot = this.#claim(caller);
    const { signal } = slot.claim;
    const giveUp = (): void => slot.claim.abort();
    wanted?.addEventListener("abort", giveUp);
    try {
      const opened = await open(signal);
      if (signal.aborted) await opened.page.close("was given up");
      signal.throwIfAborted();
      opened.page.ended.throwIfAborted();
      this.#keep(slot, opened.page);
      return opened;
    } catch (error) {
      giveUp();
      throw error;
    } finally {
      wanted?.removeEventListener("abort", giveUp);
    }
  }

  #claim(caller: Caller): Slot {
    if (this.context.services.credentials.find(caller.credential_id)?.row.type === "page")
      throw new PortholeError("forbidden", "A dashboard that is itself being inspected cannot open pages.");
    const own = [...this.#slots].filter((slot) => slot.caller.credential_id === caller.credential_id);
    if (own.length >= MAX_PAGES_EACH || this.#slots.size >= MAX_PAGES) {
      const limit = `A caller may have ${MAX_PAGES_EACH} pages open, and the box ${MAX_PAGES}.`;
      throw new PortholeError("rate_limited", `${limit} Close one first.`, { hint: "ui_detach does that." });
    }

    const slot: Slot = { caller, claim: new AbortController() };
    this.#slots.add(slot);
    this.#idleCheck ??= setInterval(() => this.#closeIdle(), IDLE_CHECK_MS).unref();
    slot.claim.signal.addEventListener("abort", () => this.#slots.delete(slot));
    this.#followCredential(slot);
    return slot;
  }

  #keep(slot: Slot, page: InspectedPage): void {
    slot.page = page;
    page.ended.addEventListener("abort", () => {
      slot.claim.abort();
      this.#endings.set(`${slot.caller.credential_id} ${page.id}`, page.ended.reason as PortholeError);
    });
    if (page.origin.kind === "dashboard" || page.origin.kind === "cdp") return;
    page.page.on("popup", (popup) => {
      this.#fill(slot.caller, () => this.opener.popup(popup, page)).then(
        () => page.announceChange(),
        () => popup.close().catch(() => {}),
      );
    });
  }

  #followCredential(slot: Slot): void {
    const { credentials } = this.context.services;
    const { credential_id } = slot.caller;
    const onRevoked = (): void => {
      // A new name or role renews a credential in the same way.
      const renewed = credentials.find(credential_id);
      if (renewed && this.context.dispatcher.can(renewed.caller, UI_TOOL)) this.#followCredential(slot);
      else void this.#closeAllOf(credential_id);
    };
    credentials
      .find(credential_id)
      ?.revoked.addEventListener("abort", onRevoked, { signal: slot.claim.signal });
  }

  #closeIdle(): void {
    const minutes = this.context.services.config.of(inspectorSettings).inspector.idle_minutes;
    const isIdle = (page: InspectedPage): boolean =>
      page.idleMs > minutes * 60_000 &&
      // Closing a page closes its popups.
      [...this.#slots].every((slot) => slot.page?.origin.opener_id !== page.id);
    void this.closeWhere(
      (_caller, page) => !!page && isIdle(page),
      `was closed after ${minutes} idle minutes`,
    );
    if (this.#slots.size > 0) return;
    clearInterval(this.#idleCheck);
    this.#idleCheck = undefined;
  }
}

/** One token is a person over HTTP and an agent over MCP, and the two must not share a signed-in dashboard. */
function mayUse(caller: Caller, { caller: attacher, page }: Slot): boolean {
  if (caller.credential_id !== attacher.credential_id || caller.user_id !== attacher.user_id) return false;
  return (
    page?.origin.kind !== "dashboard" || (caller.kind === attacher.kind && caller.role === attacher.role)
  );
}
