const VARYING = new RegExp(
  [
    // A field in a plain line, unless it is the error.
    /(?<!\S)(?!err(?:or)?=)[\w.]{1,64}=(?:"[^"]*"|\S*)/,
    /[\w.+-]{1,64}@[\w.-]+/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    // A word with a digit in it, after any name such as the `user_` of `user_42`.
    /(?<![\w-])(?<name>[a-z]{3,}[_-])?[\w-]*\d[\w-]*(?:[.,:]\d[\w-]*)*/,
    /\b[a-fA-F]{8,}\b/,
    // A random id can lack digits, but then it has more capitals side by side than a name.
    /(?<![\w-])(?=[\w-]{16})(?=[\w-]*[a-z])(?:[a-z_-]*[A-Z]){7}[\w-]*/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

// The second is less, so that where a long line is cut off does not depend on how long its ids are.
const MAX_READ = 1000;
const MAX_KEPT = 200;

/** What stays the same in an error's lines when their ids and numbers change. */
export function errorKey(lines: string[]): string {
  const steady = (line: string): string =>
    line.slice(0, MAX_READ).replaceAll(VARYING, "$<name>#").replaceAll(/\s+/g, " ").slice(0, MAX_KEPT);
  return lines.map(steady).join("\n");
}
