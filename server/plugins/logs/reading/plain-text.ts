import { renderLine } from "../../../output/text";

// oxlint-disable no-control-regex
const NOT_PLAIN = /[\0-\x08\x0b-\x1f\x7f\ufeff]/;
/** Most output needs no more than these taken out, which is far quicker than rendering it. */
const INVISIBLE = /\x1b\[[\d;:]*m|\r(?=\n)|\ufeff/g;
// oxlint-enable no-control-regex

export interface PlainText {
  /** It has one line for each line of the bytes, and ends in a line break. */
  text: string;
  /** By the number of the line, what its prefix said. */
  prefixes: Map<number, Record<string, string>>;
}

/** Output as a reader is left with it, and without the prefixes that a program such as Docker Compose adds. */
export function plainTextOf(bytes: Buffer, prefixPatterns: RegExp[]): PlainText {
  let text = bytes.toString();
  if (!text.endsWith("\n")) text += "\n";
  if (NOT_PLAIN.test(text))
    text = mapLines(text.replaceAll(INVISIBLE, ""), (line) =>
      NOT_PLAIN.test(line) ? renderLine(line) : line,
    );

  const prefixes: PlainText["prefixes"] = new Map();
  for (const pattern of prefixPatterns.filter((one) => one.test(text)))
    text = mapLines(text, (line, number) => {
      const match = pattern.exec(line);
      if (match?.index !== 0) return line;
      prefixes.set(number, { ...match.groups });
      return line.slice(match[0].length);
    });
  return { text, prefixes };
}

function mapLines(text: string, change: (line: string, number: number) => string): string {
  return text.split("\n").map(change).join("\n");
}
