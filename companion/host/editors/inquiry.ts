import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { type TextDocument, workspace } from "vscode";
import { type Findings, LANGUAGE_WAIT_MS } from "../../protocol/editors";

const LOOK_AGAIN_MS = 20;
const MAX_ATTEMPTS = 4;
/** Many more would load so many files that the editor dropped them again, some before they had loaded. */
const MAX_AT_ONCE = 16;

export const UNTRUSTED =
  "The workspace is not trusted, so many language extensions are off or limited. " +
  "To change that, run Workspaces: Manage Workspace Trust in the window.";

const TOO_SLOW =
  `The language server is not ready: it gave no answer in ${LANGUAGE_WAIT_MS / 1000} s. ` +
  "It may still be loading the project, so ask again.";

const DROPPED = "The editor kept dropping the files that were loaded for this question. Ask again.";

/** One question to the language servers: how long it may wait, and what its answer must admit. */
export class Inquiry {
  static readonly #limit = pLimit(MAX_AT_ONCE);
  readonly #warnings = new Set<string>();
  readonly #documents = new Set<TextDocument>();
  readonly #over = new AbortController();

  private constructor(private readonly cancelled: AbortSignal) {}

  /** Gives `nothing`, with a warning, if the work takes too long. */
  static async answer<Answer extends { total: number }>(
    cancelled: AbortSignal,
    nothing: NoInfer<Omit<Answer, "total">>,
    work: (inquiry: Inquiry) => Promise<Answer>,
  ): Promise<Omit<Answer, "total"> & Findings> {
    const inquiry = new Inquiry(cancelled);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), LANGUAGE_WAIT_MS);
    });
    try {
      // Work that hangs gives up its place when its time is over.
      const answer = await Promise.race([
        Inquiry.#limit(() => Promise.race([inquiry.#attempt(work), late])),
        late,
      ]);
      if (!answer) inquiry.warn(TOO_SLOW);
      return {
        ...(answer ?? { ...nothing, total: 0 }),
        warnings: [...(workspace.isTrusted ? [] : [UNTRUSTED]), ...inquiry.#warnings],
      };
    } finally {
      clearTimeout(timer);
      inquiry.#over.abort();
    }
  }

  warn(warning: string): void {
    this.#warnings.add(warning);
  }

  /** The answer holds only if these stay loaded until it is complete. */
  reliesOn(documents: TextDocument[]): TextDocument[] {
    for (const document of documents) this.#documents.add(document);
    return documents;
  }

  /** Throws once nobody waits for the answer any more. */
  requireWanted(): void {
    this.cancelled.throwIfAborted();
    this.#over.signal.throwIfAborted();
  }

  /** Whether it came true by `deadline`, which is on the clock of `performance`. */
  async until(isDone: () => boolean | Promise<boolean>, deadline: number, everyMs = LOOK_AGAIN_MS) {
    while (!(await isDone())) {
      const left = deadline - performance.now();
      if (left <= 0) return false;
      await delay(Math.min(everyMs, left));
      this.requireWanted();
    }
    return true;
  }

  async waitTill(time: number): Promise<void> {
    await this.until(() => false, time);
  }

  /** The editor drops a file that has no tab after three minutes, or as soon as any extension loads fifty others. */
  async #attempt<Answer>(work: (inquiry: Inquiry) => Promise<Answer>): Promise<Answer> {
    for (let attempts = 1; ; attempts += 1) {
      this.requireWanted();
      const answer = await work(this);
      if (![...this.#documents].some(({ isClosed }) => isClosed)) return answer;
      if (attempts === MAX_ATTEMPTS) {
        this.warn(DROPPED);
        return answer;
      }
      this.#documents.clear();
      this.#warnings.clear();
    }
  }
}
