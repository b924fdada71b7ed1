/**
 * How much of a model's context a text takes. Each model counts differently, and cl100k_base is among the more costly.
 * Its vocabulary takes 200 ms to load, so reach this file through a dynamic import.
 */
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { ANSWER_TOKENS } from "./answer-budget";

// The tokenizer's time grows with the square of a word's length, so it is given short pieces.
const PIECE_LENGTH = 2000;
/** Even a row of dashes takes a token for this many characters. */
const MAX_CHARACTERS_IN_TOKEN = 32;
// Text such as <|endoftext|> is only text here.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** Past `limit` it stops counting, and takes the rest of the text to be as dense as its start. */
export function estimateTokens(text: string, limit = 2 * ANSWER_TOKENS): number {
  let tokens = 0;
  for (let end = PIECE_LENGTH; ; end += PIECE_LENGTH) {
    tokens += countTokens(text.slice(end - PIECE_LENGTH, end), AS_TEXT);
    if (end >= text.length) return tokens;
    if (tokens > limit) return Math.ceil((tokens * text.length) / end);
  }
}

/** The greatest length up to `available`, or near it, at which a piece of text is within `budget`. */
export function longestWithin(
  available: number,
  budget: number,
  tokensAt: (length: number) => number,
): number {
  let length = Math.max(0, Math.min(available, Math.floor(budget * MAX_CHARACTERS_IN_TOKEN)));
  for (;;) {
    const tokens = tokensAt(length);
    if (tokens <= budget || length === 0) return length;
    length = Math.max(0, Math.floor(length * Math.min(0.97, budget / tokens)));
  }
}
