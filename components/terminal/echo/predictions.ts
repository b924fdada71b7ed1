import { looksLikeShell, mentionsSecret, type Prompt } from "./prompt";

const BACKSPACE = "\x7f";
/** Latin, Greek and Cyrillic, which take one cell each. */
const NARROW_CHARACTER = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u0370-\u0482\u048a-\u052f]$/;
/** A password prompt may answer any key with one of these, so their echo proves nothing. */
const MASK = /[*#.x· ]$/;

const LEAST_PATIENCE_MS = 1000;
const PATIENT_ROUND_TRIPS = 3;

const REMEMBERED_KEYS = 100;
/** So many characters at the end of a line are taken for the echo of the same keys, and not for chance. */
const TELLING_KEYS = 3;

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
  /**
   * A key with an unknown effect, such as Enter, is on its way. Nothing is guessed until all keys have been answered, or
   * the line shows which of them it has come to.
   */
  #unknown?: { time: number; isAnswered: boolean };
  /** The latest keys, guessed or not. Oldest first. */
  #keys: { key: string; time: number }[] = [];
  #textAtLastOutput = "";

  constructor(public roundTripMs: number) {}

  /** How the line is expected to read, if that is to be shown. */
  get expected(): string | undefined {
    return this.#isTrusted ? this.#pending.at(-1)?.text : undefined;
  }

  /** When to give up, if the oldest guess has still not been echoed. Further keys do not put it off. */
  get deadline(): number | undefined {
    const [oldest] = this.#pending;
    return oldest && oldest.time + this.#patienceMs;
  }

  get #patienceMs(): number {
    return Math.max(LEAST_PATIENCE_MS, PATIENT_ROUND_TRIPS * this.roundTripMs);
  }

  onKey(key: string, prompt: Prompt, time: number): void {
    this.#keys = [...this.#keys.slice(1 - REMEMBERED_KEYS), { key, time }];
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
    if (this.#unknown && !this.#line) this.#catchUp(prompt, time);
    this.#textAtLastOutput = prompt.text;
  }

  /** Drops the guesses. Their keys may still be on their way, so their effect is now unknown. */
  giveUp(): void {
    const last = this.#pending.at(-1);
    if (last) this.#unknown ??= { time: last.time, isAnswered: false };
    this.#pending = [];
    this.#line = undefined;
    this.#isTrusted = false;
  }

  #begin({ text, above, row, isLineEditor }: Prompt): void {
    this.#unknown = undefined;
    this.#line = { text, row };
    this.#prompt = text;
    const isShell = looksLikeShell(text) || text === this.#provenPrompt;
    this.#isTrusted = isLineEditor && isShell && !mentionsSecret(`${above} ${text}`);
  }

  /** Someone who types on never lets all keys be answered. The end of the line then tells which are still on their way. */
  #catchUp(prompt: Prompt, time: number): void {
    const { text } = prompt;
    const hasGrown = text !== this.#textAtLastOutput && text.startsWith(this.#textAtLastOutput);
    if (!hasGrown || text.length < TELLING_KEYS || !isProof(prompt, text)) return;
    const typed = this.#keys.map(({ key }) => (key.length === 1 ? key : "\0")).join("");
    const end = text.slice(-TELLING_KEYS);
    const start = typed.indexOf(end);
    if (start < 0 || start !== typed.lastIndexOf(end)) return;
    const [echoed, ...onTheirWay] = this.#keys.slice(start + TELLING_KEYS - 1);
    if (!echoed || time - echoed.time < this.roundTripMs / 2 || time - echoed.time > this.#patienceMs) return;

    const unknown = this.#unknown;
    this.#begin(prompt);
    this.#isTrusted = true;
    for (const { key, time: typedAt } of onTheirWay) {
      const guess = this.#after(key, prompt);
      if (guess === undefined) {
        this.#unknown = unknown;
        return this.giveUp();
      }
      this.#pending.push({ text: guess, time: typedAt });
    }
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
    if (!hasGrown || !isProof(prompt, this.#prompt)) return;
    this.roundTripMs += (time - typedAt - this.roundTripMs) / 4;
    this.#isTrusted = true;
    // Guessing may begin again in the middle of a line, and what was typed before is no part of the prompt.
    const isKnown = this.#provenPrompt !== undefined && this.#prompt.startsWith(this.#provenPrompt);
    if (prompt.isLineEditor && !isKnown && this.#prompt.trim() !== "") this.#provenPrompt = this.#prompt;
  }
}

/** Whether an echo shows that the next keys will be echoed too. A program may ask first, and turn echo off after. */
function isProof({ text, isFullScreen, isLineEditor }: Prompt, question: string): boolean {
  return !isFullScreen && !MASK.test(text) && (isLineEditor || !mentionsSecret(question));
}
