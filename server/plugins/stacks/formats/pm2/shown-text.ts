export const HIDDEN = "***";
const PLACEHOLDER = /\$\{([^{}]+)\}/g;
const WORD = /[\p{L}\p{N}]+/gu;
const WORD_OR_SIGNS = /[\p{L}\p{N}]+|[^\p{L}\p{N}\s'"`]+/gu;

export const placeholderOf = (name: string): string => `\${${name}}`;

/**
 * Gives the form of a JavaScript file's text that viewers may see. The file can do anything with a variable, so
 * searching its result for values would miss some. Instead `withPlaceholders` is what it exports when every
 * variable is `${NAME}`, which cannot hold a secret. A text with no twin there shows only what `sources` spell out.
 */
export function shownTexts(
  withPlaceholders: unknown,
  { sources, secrets }: { sources: string[]; secrets: Map<string, string> },
): (text: string) => string {
  const safe = new Set(textsIn(withPlaceholders));
  const fill = (text: string): string =>
    text.replaceAll(PLACEHOLDER, (whole, name: string) => secrets.get(name) ?? whole);
  const twins = new Map(
    [...safe].flatMap((text) => [text, ...text.split(/\s+/)]).map((text) => [fill(text), text]),
  );
  const written = new Set(sources.flatMap((source) => source.match(WORD_OR_SIGNS) ?? []));
  const isWritten = (part: string): boolean =>
    part.match(WORD)?.every((word) => written.has(word)) ?? written.has(part);
  return (text) =>
    safe.has(text)
      ? text
      : (twins.get(text) ??
        text.replaceAll(/\S+/g, (part) => twins.get(part) ?? (isWritten(part) ? part : HIDDEN)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [];
}
