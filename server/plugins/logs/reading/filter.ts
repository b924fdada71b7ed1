import { ANYWHERE, isAtLeast, isLeaf, type Level, valueText } from "../../../../shared/log-records";
import { contentOf } from "./content";
import { someValue, valueAt } from "./fields";
import type { Grammar } from "./grammar";
import type { Span } from "./splitter";

export interface Filter {
  level?: Level;
  text?: string;
  where?: Record<string, string | number | boolean | null>;
}

export function testFor({ level, text = "", where = {} }: Filter, grammar: Grammar): (span: Span) => boolean {
  const sought = text.toLowerCase();
  const hasText = (value: string): boolean => value.toLowerCase().includes(sought);
  const conditions = Object.entries(where).map(([path, value]) => ({ path, wanted: valueText(value) }));
  // JSON can write one number in several ways.
  const needed = [text, ...conditions.map(({ wanted }) => wanted)]
    .filter((part) => !/^[\d.e+-]*$/.test(part))
    .map((part) => part.toLowerCase());

  return (span) => {
    if (level && !isAtLeast(span.level, level)) return false;
    if (sought === "" && conditions.length === 0) return true;
    if (!mayHave(span, needed)) return false;
    const { message, fields, isBare } = contentOf(span, grammar);
    const meets = ({ path, wanted }: (typeof conditions)[number]): boolean =>
      path === ANYWHERE
        ? hasWord(message, wanted) || someValue(fields, (value) => hasWord(value, wanted))
        : isOrHolds(valueAt(fields, path), wanted) || (path === "level" && span.level === wanted);
    // The names of fields are not text to be found.
    const isInMessage = hasText(isBare ? message.replace(/.*/, "") : message);
    return (
      conditions.every(meets) && (isInMessage || hasText(span.level ?? "") || someValue(fields, hasText))
    );
  };
}

/** A quick look that spares most records their parsing. Only an escape can hide a text from it. */
function mayHave({ text, start, end, level, prefix }: Span, needed: string[]): boolean {
  const written = (Object.values(prefix ?? {}).join() + text.slice(start, end)).toLowerCase();
  return needed.every((part) => written.includes(part) || level?.includes(part)) || written.includes("\\");
}

function isOrHolds(value: unknown, wanted: string): boolean {
  const values: unknown[] = isLeaf(value) || !Array.isArray(value) ? [value] : value;
  return values.some((one) => one !== undefined && isLeaf(one) && valueText(one) === wanted);
}

/** So that the request `req-1` is not found in `req-12`. */
function hasWord(text: string, word: string): boolean {
  if (word === "") return text === "";
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!/[\p{L}\p{N}]/u.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  return false;
}
