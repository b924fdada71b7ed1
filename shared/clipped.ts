/** The start of a long text and an ellipsis, never with half of a character. */
export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
