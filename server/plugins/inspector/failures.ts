import pTimeout from "p-timeout";
import { messageOf, PortholeError } from "../../kernel/errors";

/** Playwright's message, without the name of its method and its call log. */
export function reasonOf(error: unknown): string {
  const [firstLine = ""] = messageOf(error).split("\n");
  return firstLine
    .replace(/^\w+\.\w+: /, "")
    .replace(/\.$/, "")
    .slice(0, 500);
}

export class Navigated extends PortholeError {
  constructor() {
    super("conflict", "The page navigated during the call, so its components are stale. Call again.");
  }
}

export class Hung extends PortholeError {
  constructor(seconds: number) {
    super(
      "unavailable",
      `The page did not answer within ${seconds} s. A script in it may be stuck, or paused by a debugger or a ` +
        "dialog. Try again, or close it.",
      { hint: "ui_detach does that." },
    );
  }
}

export class DialogWaits extends PortholeError {
  constructor() {
    super("conflict", "The page is waiting for an answer to its dialog. Answer that first.", {
      hint: "ui_answer_dialog does that.",
    });
  }
}

export function isNavigation(error: unknown): boolean {
  const signs = /context was destroyed|Frame was detached|Cannot find context|navigated or closed/i;
  return error instanceof Navigated || signs.test(reasonOf(error));
}

/** Settles as `work` does, unless `signal` aborts first. The work itself is not stopped. */
export function unless<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  return pTimeout(work, { milliseconds: Infinity, signal });
}
