import { renderLine } from "../../../output/text";
import type { PrefixFormat } from "../formats/format";

/** What redraws a line or draws nothing. Seeking each by itself is many times faster than a pattern for all. */
const NOT_PLAIN = ["\x1b", "\r", "\b", "\ufeff"];
/** Most output needs no more than these taken out, which is far quicker than rendering it. */
// oxlint-disable-next-line no-control-regex
const INVISIBLE = /\x1b\[[\d;:]*m|\r(?=\n)|\ufeff/g;

export interface PlainText {
  /** It has one line for each line of the bytes, and ends in a line break. */
  text: string;
  /** By the number of the line, what its prefix said. */
  prefixes: Map<number, Record<string, string>>;
}

/** Output as a reader is left with it, and without the prefixes that a program such as Docker Compose adds. */
export function plainTextOf(bytes: Buffer, formats: PrefixFormat[]): PlainText {
  let text = bytes.toString();
  if (!text.endsWith("\n")) text += "\n";
  if (!isPlain(text)) text = text.replaceAll(INVISIBLE, "");
  if (!isPlain(text)) text = mapLines(text, (line) => (isPlain(line) ? line : renderLine(line)));

  const prefixes: PlainText["prefixes"] = new Map();
  for (const { pattern } of formats.filter((one) => text.includes(one.sign) && one.pattern.test(text)))
    text = mapLines(text, (line, number) => {
      const match = pattern.exec(line);
      if (match?.index !== 0) return line;
      prefixes.set(number, { ...match.groups });
      return line.slice(match[0].length);
    });
  return { text, prefixes };
}

function isPlain(text: string): boolean {
  return !NOT_PLAIN.some((character) => text.includes(character));
}

function mapLines(text: string, change: (line: string, number: number) => string): string {
  return text.split("\n").map(change).join("\n");
}
