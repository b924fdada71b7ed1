/** The source of a regular expression that matches the text as it is. */
export function literalPattern(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Whether a text that is sought as it is was more likely meant as a regular expression, as `error|fail` is. */
export function looksLikePattern(text: string): boolean {
  return /\||\.[*+?]|\\[bdsw.]|^\^|\$$|\[.+\]|\(\?|\w[*+?]|\{\d/i.test(text);
}
