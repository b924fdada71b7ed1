const MASK = "***";

const SECRET_WORD =
  /^(key|pw|pwd|pat|auth|authorization|bearer|cookies?|creds|credentials?|dsn|jwt|salt|sig|signature)$|(password|passwd|passphrase|secret|token|(api|access|private|secret|master|license)key|(pg|db|ssh|smtp)pass)$/;
/** A name that ends in one of these tells where a secret is, or what it is like. */
const ABOUT_A_SECRET =
  /^(file|path|dir|stdin|url|host|port|name|type|method|mode|length|size|limit|ttl|enabled)$/;

/** `NAME=`, `--flag ` and `Header: `, the last also as JSON writes it. */
const NAMING = /(?<![\w.-])(?<name>[\w.-]+)(?<joint>=|\\?["']?:[ \t]*|(?:[ \t]|\\\r?\n)+)/g;
const SHELL_WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\"[^"]*"|\$\([^)]*\)|`[^`]*`|\\.|[^\s'"\\;&|<>])+|['"].*/sy;
const JSON_TEXT = /"(?:[^"\\]|\\.)*"/sy;
const REST_OF_QUOTE = { "'": /[^']+/y, '"': /(?:[^"\\]|\\.)+/sy };
const BEFORE_SCRIPT = /-\w*c\s+["']$/;
const SCHEME = /^(bearer|basic|token)$/i;
const ONLY_A_VARIABLE = /^"?\$(\w+|\{\w+\})"?$/;

/** In each, the first group is kept and the rest is a secret. */
const KNOWN_PLACES = [
  // A password may itself have an @ or a slash.
  /(:\/\/[^\s:/@]{0,200}:)(?!\d+\/)[^\s'"]{1,500}(?=@)/g,
  /(https?:\/\/)[\w-]{16,500}(?=[@:][^\s/]{0,500}(?<=@))/g,
  /(\s(?:-u|--user|--proxy-user)[\s=]{0,9}["']?[^\s:'"]{1,200}:)(?!\d+\s|\/\/)[^\s'"]+/g,
  /(\b(?:mysql|mariadb)[\w-]{0,20}\s(?:[^\n;|&]{0,300}?\s)?-p)(?:'[^']*'|"[^"]*"|\S+)/g,
  /(\b(?:sshpass|login|mongo\w{0,9})\s(?:[^\n;|&]{0,300}?\s)??-p\s?)(?:'[^']*'|"[^"]*"|\S+)/g,
  /(\bredis-cli\s(?:[^\n;|&]{0,300}?\s)?-a\s)(?:'[^']*'|"[^"]*"|\S+)/g,
  /((?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|ph_|AKIA|AIza|eyJ))[\w.-]{16,}/g,
];

/** Hides the values in a command line that their name, place or form marks as secrets. It takes linear time. */
export function maskSecrets(command: string): string {
  return KNOWN_PLACES.reduce((text, place) => text.replace(place, `$1${MASK}`), maskNamedValues(command));
}

function maskNamedValues(command: string): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { 0: naming, index, groups = {} } of command.matchAll(NAMING)) {
    const { name = "", joint = "" } = groups;
    const isSpaced = !/[=:]/.test(joint);
    if (index < copied || (isSpaced && !name.startsWith("-") && !/^bearer$/i.test(name))) continue;
    if (!isSecretName(name)) continue;

    const start = index + naming.length;
    const value = valueAt(command, start, valuePattern(command, index, joint, start));
    if (value === "" || value.startsWith("//") || ONLY_A_VARIABLE.test(value)) continue;
    if (isSpaced && /^--\w/.test(value)) continue;
    parts.push(command.slice(copied, start), MASK);
    copied = start + value.length;
  }
  return parts.join("") + command.slice(copied);
}

function isSecretName(name: string): boolean {
  const words = name
    .replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, "-")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const last = words.at(-1) ?? "";
  if (words[0] === "no" || ABOUT_A_SECRET.test(last)) return false;
  return last === "pass" || words.some((word) => SECRET_WORD.test(word));
}

/** A quote may hold a name together with its value, as in `-e "KEY=a b"`. A script's own does not count. */
function valuePattern(command: string, index: number, joint: string, start: number): RegExp {
  if (/["']/.test(joint)) return command[start] === '"' ? JSON_TEXT : SHELL_WORD;
  const before = command.slice(Math.max(0, index - 20), index);
  const quote = before.at(-1);
  return (quote === "'" || quote === '"') && !BEFORE_SCRIPT.test(before) ? REST_OF_QUOTE[quote] : SHELL_WORD;
}

function valueAt(command: string, start: number, pattern: RegExp): string {
  pattern.lastIndex = start;
  const [value = ""] = pattern.exec(command) ?? [];
  const isScheme = SCHEME.test(value) && command[start + value.length] === " ";
  if (!isScheme) return value;
  SHELL_WORD.lastIndex = start + value.length + 1;
  return `${value} ${SHELL_WORD.exec(command)?.[0] ?? ""}`;
}
