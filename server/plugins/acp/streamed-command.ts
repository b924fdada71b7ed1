import type { ChatHost } from "../agents/plugin";
import { CommandOutput } from "./command-output";
import type { TerminalNews } from "./command-reports";

// Each showing stores and sends the whole item, so a long output is shown less often.
const MIN_GAP_MS = 100;
const CHARACTERS_PER_GAP_MS = 256;

/** A tool call whose output comes in pieces, which may go on after the call and its turn have ended. */
export class StreamedCommand {
  #output?: CommandOutput;
  #hasHadDeltas = false;
  #isShown = true;
  #gap?: NodeJS.Timeout;

  constructor(
    private readonly timeline: ChatHost["timeline"],
    readonly index: number,
  ) {}

  get hasOutput(): boolean {
    return this.#output !== undefined;
  }

  /** `terminal_output` is the next piece, except from an agent that has deltas for that: then it is the whole. */
  take({ terminal_output: output, terminal_output_delta: delta }: TerminalNews, usesDeltas: boolean): void {
    const piece = delta ?? output;
    if (!piece) return;
    this.#hasHadDeltas ||= delta !== undefined;
    if (!delta && (usesDeltas || this.#hasHadDeltas)) this.#output = undefined;
    (this.#output ??= new CommandOutput()).add(piece.data);
    this.#isShown = false;
    if (!this.#gap) this.#show();
  }

  /** Shows at once what is waiting. */
  flush(): void {
    if (!this.#gap) return;
    clearTimeout(this.#gap);
    this.#gap = undefined;
    if (!this.#isShown) this.#write();
  }

  #show(): void {
    this.#gap = undefined;
    if (this.#isShown) return;
    const gapMs = Math.max(MIN_GAP_MS, this.#write() / CHARACTERS_PER_GAP_MS);
    this.#gap = setTimeout(() => this.#show(), gapMs).unref();
  }

  #write(): number {
    const output = this.#output?.text() ?? "";
    this.#isShown = true;
    this.timeline.update(this.index, { output });
    return output.length;
  }
}
