const WORD_JOINER = "\u2060";

/** The editor makes a link of `[text](command:…)` and an icon of `$(name)`, and a command or a name may hold either. */
export function asPlainText(text: string): string {
  return text.replaceAll(/(?<=[\]$])\(/g, `${WORD_JOINER}(`);
}
