import { languages, type TextDocument } from "vscode";
import type { Problem } from "../../protocol/editors";
import type { Checks } from "./checks";
import type { Inquiry } from "./inquiry";
import { extensionsFor } from "./language-extensions";
import { type LanguageServers, notServed } from "./language-servers";
import { problemsOf } from "./problem-page";
import { hasTab, mayBorrowTab, withBorrowedTab } from "./tabs";
import { isChecked } from "./tsserver";

const REPORT_WAIT_MS = 5000;
/** No server says that it has finished. It may report again, on the file or on those that depend on it. */
const AFTERMATH_MS = 1500;

interface Verdict {
  problems: Problem[];
  /** Why it may be incomplete. */
  doubt?: string;
}

/** Finds the problems of one file's present text. */
export class Verdicts {
  /** One call at a time waits for a file, so that none reads its problems just as another's tab closes. */
  readonly #turns = new WeakMap<TextDocument, Promise<unknown>>();
  /** What was found while a file had a borrowed tab. Its server forgets that when the tab closes. */
  readonly #kept = new WeakMap<TextDocument, { startTime: number; endTime: number; verdict: Verdict }>();

  constructor(
    private readonly servers: () => LanguageServers,
    private readonly checks: Checks,
  ) {}

  async on(document: TextDocument, inquiry: Inquiry): Promise<Verdict> {
    inquiry.requireWanted();
    const own = isChecked(document) ? await this.servers().check(document) : undefined;
    if (own) {
      const sources = new Set<string | undefined>(["ts", ...own.map(({ source }) => source)]);
      const ofLinters = (): Problem[] => reportedFor(document).filter(({ source }) => !sources.has(source));
      if (ofLinters().length > 0) await inquiry.waitTill(this.#changedTime() + AFTERMATH_MS);
      return { problems: [...own, ...ofLinters()] };
    }
    // The inquiry starts again.
    if (document.isClosed) return { problems: [] };
    const times = { asked: performance.now(), changed: this.#changedTime() };
    const inTurn = (): Promise<Verdict> => this.#fromReports(document, times, inquiry);
    const verdict = Promise.resolve(this.#turns.get(document)).then(inTurn, inTurn);
    this.#turns.set(document, verdict);
    return verdict;
  }

  #changedTime(): number {
    return Math.max(this.checks.editedTime, this.servers().changedTime);
  }

  async #fromReports(
    document: TextDocument,
    times: { asked: number; changed: number },
    inquiry: Inquiry,
  ): Promise<Verdict> {
    inquiry.requireWanted();
    const isDue = (): boolean => !!this.checks.dueTimeOf(document);
    const needsTab = (): boolean => isDue() && !hasTab(document.uri) && mayBorrowTab();
    const kept = needsTab() ? this.#kept.get(document) : undefined;
    if (kept && kept.startTime > times.changed && (!kept.verdict.doubt || kept.endTime > times.asked))
      return kept.verdict;

    const isServed = extensionsFor(document.languageId).length > 0;
    if (isServed && isDue()) await this.servers().awaitStart(document, inquiry);
    // A file that has needed a tab before is not reported on without one.
    if (!kept) await this.#awaitReport(document, AFTERMATH_MS, inquiry);
    const inTab = isServed && needsTab() ? await this.#inTab(document, inquiry) : undefined;
    if (isServed && !inTab) await this.#awaitReport(document, REPORT_WAIT_MS, inquiry);
    const isForgotten = (): boolean => !!inTab && isDue();
    await inquiry.until(
      isForgotten,
      Math.max(times.changed, this.checks.reportTimeOf(document)) + AFTERMATH_MS,
    );
    const verdict = inTab && isForgotten() ? inTab : this.#current(document);
    const isSilent = verdict.doubt || verdict.problems.length === 0;
    return !isServed && isSilent ? { ...verdict, doubt: notServed(document) } : verdict;
  }

  /** The servers for JSON and CSS, among others, check only the files that have a tab. */
  async #inTab(document: TextDocument, inquiry: Inquiry): Promise<Verdict> {
    const startTime = performance.now();
    const verdict = await withBorrowedTab(document.uri, async () => {
      await this.#awaitReport(document, REPORT_WAIT_MS, inquiry);
      return this.#current(document);
    });
    this.#kept.set(document, { startTime, endTime: performance.now(), verdict });
    return verdict;
  }

  async #awaitReport(document: TextDocument, waitMs: number, inquiry: Inquiry): Promise<void> {
    const since = Math.max(this.checks.dueTimeOf(document) ?? 0, this.servers().wokenTimeOf(document));
    await inquiry.until(() => !this.checks.dueTimeOf(document), since + waitMs);
  }

  #current(document: TextDocument): Verdict {
    const doubt =
      `No language server has reported on the present text of ${document.uri.fsPath}. ` +
      "It may not be ready, or may not check such files.";
    return { problems: reportedFor(document), doubt: this.checks.dueTimeOf(document) ? doubt : undefined };
  }
}

function reportedFor({ uri }: TextDocument): Problem[] {
  return problemsOf(uri, languages.getDiagnostics(uri));
}
