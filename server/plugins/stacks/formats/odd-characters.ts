/** What text from a web page or a word processor brings along: it looks right, and the shell reads it otherwise. */
const KINDS: [pattern: RegExp, kind: string, fix: string][] = [
  [/[\u00a0\u2007\u202f]/, "a no-break space", "Type a plain space instead"],
  [/(?! )\p{Z}/u, "an unusual space", "Type a plain space instead"],
  // An emoji is made with joiners and selectors.
  [
    /(?![\t\n])(?<![\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)[\p{Cc}\p{Default_Ignorable_Code_Point}]/u,
    "an invisible character",
    "Delete it",
  ],
  [/[\u2018\u201c-\u201e]|\u2019(?!\p{L})/u, "a curly quote", "Type a straight one instead"],
  [/(?<!\S)[\u2010-\u2015\u2212](?=\S)/, "a dash that is no hyphen", "Type - or -- instead"],
  [/[\uff04\uff06\uff1a\uff1b\uff1d\uff5c](?=[ -~])/, "a full-width sign", "Type the plain one instead"],
];

/** Names the first such character and its fix, to follow "this line has". */
export function oddCharacterIn(text: string): string | undefined {
  for (const [pattern, kind, fix] of KINDS) {
    const code = pattern.exec(text)?.[0].codePointAt(0);
    if (code !== undefined) return `${kind} (U+${code.toString(16).toUpperCase().padStart(4, "0")}). ${fix}.`;
  }
  return undefined;
}
