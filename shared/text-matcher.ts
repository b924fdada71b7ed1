export interface TextQuery {
  query: string;
  matchMode: "contains" | "exact" | "regex";
  caseSensitive: boolean;
}

/** Except in a pattern, all white space counts as one space. */
export function matcherFor({ query, matchMode, caseSensitive }: TextQuery): (value: string) => boolean {
  if (matchMode === "regex") {
    const pattern = new RegExp(query, caseSensitive ? "" : "i");
    return (value) => pattern.test(value);
  }
  const fold = (text: string): string => {
    const spaced = text.normalize().replaceAll(/\s+/g, " ");
    return caseSensitive ? spaced : spaced.toLowerCase();
  };
  const wanted = fold(query);
  return matchMode === "exact" ? (value) => fold(value) === wanted : (value) => fold(value).includes(wanted);
}

export interface TextRows {
  query: TextQuery;
  rows: string[][];
}

/** For each row, whether any of its texts matches. */
export function matchingRows({ query, rows }: TextRows): boolean[] {
  const passes = matcherFor(query);
  return rows.map((texts) => texts.some(passes));
}
