import type { ReactNode } from "react";
import { literalPattern } from "@/shared/pattern-signs";

/** The lower-case words of a search. */
export function wordsOf(search: string): string[] {
  return search.toLowerCase().split(/\s+/).filter(Boolean);
}

/** Text with each occurrence of the words marked, in any letter case. */
export function Marked({ text, words }: { text: string; words: string[] }): ReactNode {
  if (words.length === 0) return text;
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const pattern = longestFirst.map(literalPattern).join("|");
  return text.split(new RegExp(`(${pattern})`, "i")).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="rounded-xs bg-match text-ink">
        {part}
      </mark>
    ),
  );
}
