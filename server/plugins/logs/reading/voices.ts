import { NEWLINE } from "../../../output/boundaries";
import { renderLine } from "../../../output/text";
import type { PrefixFormat } from "../formats/format";

/** What redraws a line or draws nothing. Seeking each by itself is many times faster than a pattern for all. */
const NOT_PLAIN = ["\x1b", "\r", "\b", "\ufeff"];
/** Most output needs no more than these taken out, which is far quicker than rendering it. */
// oxlint-disable-next-line no-control-regex
const INVISIBLE = /\x1b\[[\d;:]*m|\r(?=\n)|\ufeff/g;

/** The lines of one program, as a reader is left with them. */
export interface Voice {
  /** It ends in a line break. */
  text: string;
  /** Where each of its lines starts in the bytes. */
  positions: number[];
  /** What the prefix that was taken off each line said. */
  prefix?: Record<string, string>;
  /** The bytes end before its last line does. */
  isUnfinished?: true;
}

/** A stream has one voice, unless a program such as Docker Compose has merged several and put a prefix on each line. */
export function voicesIn(bytes: Buffer, formats: PrefixFormat[]): Voice[] {
  if (bytes.length === 0) return [];
  const isUnfinished = bytes.at(-1) !== NEWLINE || undefined;
  const [text, positions] = [plainTextOf(bytes), lineStarts(bytes)];
  const used = formats.filter(({ sign, pattern }) => text.includes(sign) && pattern.test(text));
  if (used.length === 0) return [{ text, positions, isUnfinished }];

  const voices = new Map<string, Voice>();
  const lines = text.split("\n");
  for (const [number, position] of positions.entries()) {
    const line = lines[number] ?? "";
    const match = used.map(({ pattern }) => pattern.exec(line)).find((one) => one?.index === 0);
    const name = Object.values(match?.groups ?? {}).join();
    const voice = voices.get(name) ?? {
      text: "",
      positions: [],
      prefix: match?.groups && { ...match.groups },
    };
    voice.text += `${line.slice(match?.[0].length)}\n`;
    voice.positions.push(position);
    if (number === positions.length - 1) voice.isUnfinished = isUnfinished;
    voices.set(name, voice);
  }
  return [...voices.values()];
}

function plainTextOf(bytes: Buffer): string {
  let text = bytes.toString();
  if (!text.endsWith("\n")) text += "\n";
  if (isPlain(text)) return text;
  text = text.replaceAll(INVISIBLE, "");
  if (isPlain(text)) return text;
  return text
    .split("\n")
    .map((line) => (isPlain(line) ? line : renderLine(line)))
    .join("\n");
}

function isPlain(text: string): boolean {
  return !NOT_PLAIN.some((character) => text.includes(character));
}

function lineStarts(bytes: Buffer): number[] {
  const starts: number[] = [];
  for (let start = 0; start < bytes.length; start = bytes.indexOf(NEWLINE, start) + 1 || bytes.length)
    starts.push(start);
  return starts;
}
