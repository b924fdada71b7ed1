/** Makes one shell line of a task's command and arguments, by VS Code's rules. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { join as joinWords, quote } from "shlex";
import { withPathsProtected } from "./protected-paths";
import type { Quoting, Word } from "./schema";
import { type Fill, textOf } from "./variables";

export interface LineSetting {
  fill: Fill;
  directory: string;
  /** The task's own, for a shell that is not like bash. */
  quoting?: Quoting;
}

export const valueOf = (word: Word): string => (typeof word === "string" ? word : word.value);

/** For a process task, whose words no shell may read. */
export function literalLine(words: Word[], fill: Fill): string {
  return joinWords(words.map((word) => textOf(fill(valueOf(word)))));
}

export function shellLine(command: Word, args: Word[], setting: LineSetting): string {
  const isLine = typeof command === "string" && isWholeLine(command, args, setting);
  const first = isLine ? withPathsProtected(setting.fill(command)) : shellWord(command, setting);
  return [first, ...args.map((word) => shellWord(word, setting))].join(" ");
}

/** Before arguments, VS Code takes a command with a space for a program's name. That only works if there is one. */
function isWholeLine(command: string, args: Word[], { fill, directory }: LineSetting): boolean {
  if (!hasBareSpace(command)) return false;
  return args.length === 0 || !existsSync(resolve(directory, textOf(fill(command))));
}

export function shellWord(word: Word, { fill, quoting }: LineSetting): string {
  const pieces = fill(valueOf(word));
  const text = textOf(pieces);
  const plain = hasBareSpace(text) ? "strong" : undefined;
  const manner = typeof word === "string" ? plain : word.quoting;
  if (manner && quoting) return quotedAsAsked(text, quoting[manner], manner === "escape");
  switch (manner) {
    case "strong":
      return quote(text);
    case "weak":
      return withPathsProtected([{ text: '"' }, ...pieces, { text: '"' }]);
    case "escape":
      return pieces
        .map((one) => (one.isPath ? quote(one.text) : one.text.replaceAll(/[ "']/g, "\\$&")))
        .join("");
    default:
      return withPathsProtected(pieces);
  }
}

function quotedAsAsked(text: string, sign: Quoting["escape"], isEscape: boolean): string {
  if (sign === undefined) return text;
  if (typeof sign === "string" && !isEscape) return sign + text + sign;
  const { escapeChar, charsToEscape } =
    typeof sign === "string" ? { escapeChar: sign, charsToEscape: " " } : sign;
  const escaped = new Set(charsToEscape);
  return text.replaceAll(/./gsu, (character) =>
    escaped.has(character) ? escapeChar + character : character,
  );
}

/** VS Code pays no heed to backslashes here. */
function hasBareSpace(text: string): boolean {
  return !/^(["']).*\1$/s.test(text) && text.replaceAll(/"[^"]*"?|'[^']*'?/g, "").includes(" ");
}
