import { setMaxListeners } from "node:events";
import type { CDPSession, Dialog, Page } from "playwright-core";
import type { ConsoleLog } from "./console-log";
import { DialogWaits } from "./failures";
import type { DialogAnswer, PageDialog } from "./schemas";

/** Bridges the time between two calls of one watcher. */
const STILL_ATTENDED_MS = 5000;

interface DialogOptions {
  /** Somebody's own browser, where a dialog that no call caused is theirs to answer. */
  isBorrowed: boolean;
  log: ConsoleLog;
  onClosed: () => void;
}

/** A page's alerts, confirms, prompts and questions before leaving. Each stops the page until it is answered. */
export class Dialogs {
  /** What the action that is under way says to a dialog. */
  answerOfAction?: "accept" | "dismiss";
  #held?: { dialog: Dialog; sequence: number };
  #blocking = newBlocking();
  #attendants = 0;
  #attendedUntil = 0;

  constructor(
    page: Page,
    session: CDPSession,
    private readonly options: DialogOptions,
  ) {
    page.on("dialog", (dialog) => this.#onOpen(dialog));
    // It may be answered in the browser's own window, or go with its frame, and Playwright tells of neither.
    session.on("Page.javascriptDialogClosed", () => this.#release());
    session.send("Page.enable").catch(() => {});
  }

  /** Aborted while a dialog is held. */
  get blocked(): AbortSignal {
    return this.#blocking.signal;
  }

  get held(): PageDialog | undefined {
    if (!this.#held) return undefined;
    const { dialog, sequence } = this.#held;
    return {
      sequence,
      type: dialog.type() as PageDialog["type"],
      message: dialog.message(),
      default_text: dialog.defaultValue(),
    };
  }

  /** While `watch` runs, somebody is there to answer, so a dialog is held open for them. */
  async attend<Value>(watch: () => Promise<Value>): Promise<Value> {
    this.#attendants += 1;
    try {
      return await watch();
    } finally {
      this.#attendants -= 1;
      this.#attendedUntil = performance.now() + STILL_ATTENDED_MS;
    }
  }

  /** False if that dialog is not the one that is held. */
  async answer({ sequence, accept, text }: DialogAnswer): Promise<boolean> {
    if (!this.#held || (sequence !== undefined && sequence !== this.#held.sequence)) return false;
    const { dialog } = this.#held;
    // First, since the page may open its next dialog before this answer is acknowledged.
    this.#release();
    await (accept ? dialog.accept(text ?? dialog.defaultValue()) : dialog.dismiss());
    return true;
  }

  #onOpen(dialog: Dialog): void {
    const { isBorrowed, log } = this.options;
    const isAttended = this.#attendants > 0 || performance.now() < this.#attendedUntil;
    const isHeld = isAttended && this.answerOfAction !== "accept";
    const usual = dialog.type() === "beforeunload" ? "accept" : "dismiss";
    const answer = isHeld ? undefined : (this.answerOfAction ?? (isBorrowed ? undefined : usual));
    if (isHeld) {
      this.#held = { dialog, sequence: log.latest + 1 };
      this.#blocking.abort(new DialogWaits());
    }
    const outcome = answer ? `${answer}ed` : "left open";
    log.add("dialog", "warning", `${dialog.type()} (${outcome}): ${dialog.message()}`);
    if (answer) dialog[answer]().catch(() => {});
  }

  #release(): void {
    if (!this.#held) return;
    this.#held = undefined;
    this.#blocking = newBlocking();
    this.options.onClosed();
  }
}

function newBlocking(): AbortController {
  const blocking = new AbortController();
  setMaxListeners(0, blocking.signal);
  return blocking;
}
