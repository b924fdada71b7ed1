const ESCAPE = /\\(?:[xX]([\da-fA-F]{2})|([0abefnrtv\\]))/g;
const NAMED: Record<string, string> = {
  0: "\0",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** What `send_keys` types. A backslash that starts no escape is typed as it is. */
export function keysOf(written: string): string {
  // An escape stands for a byte, so several may make one character.
  const bytes = Buffer.from(written)
    .toString("latin1")
    .replaceAll(ESCAPE, (_escape, hex: string | undefined, letter: string) =>
      hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (NAMED[letter] ?? letter),
    );
  return Buffer.from(bytes, "latin1").toString();
}
