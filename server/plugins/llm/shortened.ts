import { estimateTokens, longestWithin } from "../../kernel/tokens";

/** A token is at least a byte. */
const MOST_TOKENS_A_CHARACTER = 3;
const GAP = "\n… (the middle is left out, to fit the model's context) …\n";

/** The longest start of `text`, or near it, within a number of tokens. It does not end inside a character. */
export function startWithin(text: string, tokens: number): string {
  return within(text, tokens, (length) => text.slice(0, length).replace(/[\ud800-\udbff]$/, ""));
}

/** The text itself if it fits, or else its start and its end, where the totals and the errors are. */
export function shortened(text: string, tokens: number): string {
  if (startWithin(text, tokens).length === text.length) return text;
  const half = (tokens - estimateTokens(GAP)) / 2;
  const end = within(text, half, (length) =>
    text.slice(text.length - length).replace(/^[\udc00-\udfff]/, ""),
  );
  return startWithin(text, half) + GAP + end;
}

function within(text: string, tokens: number, take: (length: number) => string): string {
  if (text.length * MOST_TOKENS_A_CHARACTER <= tokens) return text;
  return take(longestWithin(text.length, tokens, (length) => estimateTokens(take(length))));
}
