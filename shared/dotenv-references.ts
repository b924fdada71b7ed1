/**
 * The escapes and variables in a .env value. dotenv-expand cannot leave a secret's `$` alone, and its newest
 * release runs `$(commands)`.
 */
const MAX_DEPTH = 10;
const WITHIN_BRACES = Array.from({ length: MAX_DEPTH - 1 }).reduce<string>(
  (inner) => String.raw`(?:[^{}\n]|\{${inner}\})*`,
  String.raw`[^{}\n]*`,
);
// Without braces only capitals make a name, as in process-compose, which spares most passwords.
const REFERENCE = String.raw`\$(?<plain>[A-Z\d_]+)|\$\{(?<braced>\w+)(?:(?<operator>:?[-=+?])(?<operand>${WITHIN_BRACES}))?\}`;
const IN_QUOTED = new RegExp(String.raw`\\(?<escaped>[^])|${REFERENCE}`, "g");
const IN_BARE = new RegExp(String.raw`\\(?<escaped>\$)|${REFERENCE}`, "g");
const ESCAPES: Record<string, string> = { n: "\n", r: "\r" };

export type Lookup = (name: string) => string | undefined;

/** From `${NAME:?}`. Its message is the name. */
export class UnsetVariable extends Error {}

interface Filling {
  isQuoted: boolean;
  lookup?: Lookup;
  emptied?: () => void;
}

type Groups = Partial<Record<string, string>>;

export function fillIn(text: string, filling: Filling): string {
  // Adding strings copies nothing, so the caller can measure a huge value before it takes any memory.
  let [filled, copied] = ["", 0];
  for (const { 0: written, index, groups = {} } of text.matchAll(filling.isQuoted ? IN_QUOTED : IN_BARE)) {
    filled += text.slice(copied, index) + (valueOf(groups, filling) ?? written);
    copied = index + written.length;
  }
  return filled + text.slice(copied);
}

function valueOf(groups: Groups, filling: Filling): string | undefined {
  const { escaped, plain, braced, operator = "", operand = "" } = groups;
  if (escaped) return ESCAPES[escaped] ?? escaped;
  if (!filling.lookup) return undefined;

  const name = plain ?? braced ?? "";
  // Every shell sets `_`, and no .env means it.
  const found = name === "_" ? undefined : filling.lookup(name);
  const isSet = operator.startsWith(":") ? Boolean(found) : found !== undefined;
  if (operator.endsWith("+")) return isSet ? fillIn(operand, filling) : "";
  if (isSet) return found;
  if (operator.endsWith("?")) throw new UnsetVariable(name);
  if (operator) return fillIn(operand, filling);
  filling.emptied?.();
  return filling.emptied && "";
}
