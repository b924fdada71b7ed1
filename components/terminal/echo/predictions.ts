/** The terminal, as far as guessing an echo needs it. */
export interface Prompt {
  /** The cursor's line, up to the cursor. */
  text: string;
  /** Counted from the start of the scrollback. */
  row: number;
  /** How many free cells follow the cursor. */
  room: number;
  isFullScreen: boolean;
  /** Bracketed paste is on. A shell has it on only while it edits a command, and not for the command's own prompts. */
  isLineEditor: boolean;
}

const BACKSPACE = "\x7f";
/** Latin, Greek and Cyrillic, which take one cell each. */
const NARROW_CHARACTER = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u0370-\u0482\u048a-\u052f]$/;
/** A password prompt may answer any key with one of these, so their echo proves nothing. */
const MASK = /[* ]$/;
const SHELL_PROMPT = /[$#%>❯›»➜λ] $/;
const ASKS_FOR_SECRET = /pass(word|phrase|code)|secret|token|\b(pin|key|otp)\b/i;

const LEAST_PATIENCE_MS = 1000;
const PATIENT_ROUND_TRIPS = 3;

/**
 * Guesses what a line will read once the keys that are on their way have been echoed. A guess is shown only at a shell's
 * prompt, or after this very line has echoed a key. Any output other than the guess ends that trust.
 */
export class Predictions {
  /** How the line should read after each key that has not been echoed yet. Oldest first. */
  #pending: { text: string; time: number }[] = [];
  /** The line as it was at the last key or echo. */
  #line?: Pick<Prompt, "text" | "row">;
  #isTrusted = false;
  /** The prompt of the line being typed, and the last one at which a line editor has echoed. */
  #prompt = "";
  #provenPrompt?: string;
  /** A key with an unknown effect, such as Enter, is on its way. Nothing is guessed until it has been answered. */
  #unknown?: { time: number; isAnswered: boolean };

  constructor(public roundTripMs: number) {}

  /** How the line is expected to read, if that is to be shown. */
  get expected(): string | undefined {
    return this.#isTrusted ? this.#pending.at(-1)?.text : undefined;
  }

  get isWaiting(): boolean {
    return this.#pending.length > 0;
  }

  get patienceMs(): number {
    return Math.max(LEAST_PATIENCE_MS, PATIENT_ROUND_TRIPS * this.roundTripMs);
  }

  onKey(key: string, prompt: Prompt, time: number): void {
    const unknown = this.#unknown;
    const isSettled = !unknown || (unknown.isAnswered && time - unknown.time >= this.roundTripMs);
    if (isSettled && !this.#line) this.#begin(prompt);
    const text = isSettled ? this.#after(key, prompt) : undefined;
    if (text === undefined) this.#unknown = { time, isAnswered: false };
    else this.#pending.push({ text, time });
  }

  onOutput(prompt: Prompt, time: number): void {
    const isSameLine = prompt.row === this.#line?.row && !prompt.isFullScreen;
    const echoed = isSameLine ? this.#pending.findIndex(({ text }) => text === prompt.text) : -1;
    const isUnchanged = isSameLine && prompt.text === this.#line?.text;

    if (echoed >= 0) this.#confirm(echoed, prompt, time);
    else if (!isUnchanged) this.giveUp();
    if (
      this.#unknown &&
      this.#pending.length === 0 &&
      (echoed < 0 || time - this.#unknown.time >= this.roundTripMs / 2)
    ) {
      this.#unknown.isAnswered = true;
      this.giveUp();
    }
  }

  /** Drops the guesses. Their keys may still be on their way, so their effect is now unknown. */
  giveUp(): void {
    const last = this.#pending.at(-1);
    if (last) this.#unknown ??= { time: last.time, isAnswered: false };
    this.#pending = [];
    this.#line = undefined;
    this.#isTrusted = false;
  }

  #begin({ text, row, isLineEditor }: Prompt): void {
    this.#unknown = undefined;
    this.#line = { text, row };
    this.#prompt = text;
    const isShell = SHELL_PROMPT.test(text) || (text === this.#provenPrompt && text.trim() !== "");
    this.#isTrusted = isLineEditor && isShell && !ASKS_FOR_SECRET.test(text);
  }

  #after(key: string, prompt: Prompt): string | undefined {
    const text = this.#pending.at(-1)?.text ?? prompt.text;
    if (prompt.isFullScreen) return undefined;
    if (key === BACKSPACE) return text.length > this.#prompt.length ? text.slice(0, -1) : undefined;
    const fits = text.length - prompt.text.length + 1 < prompt.room;
    return NARROW_CHARACTER.test(key) && fits ? text + key : undefined;
  }

  #confirm(index: number, prompt: Prompt, time: number): void {
    const typedAt = this.#pending.splice(0, index + 1).at(-1)?.time ?? time;
    const hasGrown = prompt.text.length > (this.#line?.text.length ?? 0);
    this.#line = prompt;
    if (!hasGrown || MASK.test(prompt.text)) return;
    this.roundTripMs += (time - typedAt - this.roundTripMs) / 4;
    this.#isTrusted = true;
    if (prompt.isLineEditor) this.#provenPrompt = this.#prompt;
  }
}
