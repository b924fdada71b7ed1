export const MASK = "***";

const SECRET_WORD =
  /^(keys?|pw|pwd|pass|pat|auth|authorization|bearer|cookies?|creds|credentials?|dsn|jwt|salt|sig|signature|masterauth)$|(password|passwd|passphrase|secret|token|(ai|api|access|private|secret|master|license)key|(pg|db|ssh|smtp|require|store|key)pass)s?$/;
/** These flags have such a word, and take a count or no value at all. */
const HARMLESS_FLAG = /^--(no-|max-?\w*-?tokens|passWith|sort-keys)/i;
/** A name that ends in one of these tells where a secret is, or what it is like. */
const ABOUT_A_SECRET =
  /^(file|path|dir|stdin|url|host|port|name|type|method|mode|length|size|limit|ttl|enabled)$/;

/** `NAME=`, `Header: ` and `--flag `, also as JSON writes them. A colon alone is too common, as in `auth:dev`. */
const NAMING =
  /(?<![\w.$-])(?<name>[\w.-]+)(?<joint>=|\\?["'] ?:\s*|:[ \t]+|(?<=["'][\w.-]{1,40}):(?!\/\/)|\\?["'],\s*|["']?(?:[ \t]|\\\r?\n)+)/g;
/** Only these take the next word as their value. The last kind is a setting, such as `aws_secret_access_key`. */
const SPACED_NAME = /^(-|bearer$|\w+_(key|secret|token|password)$)/i;
const SHELL_WORD =
  /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\"[^"]*"|\$\([^)]*\)?|`[^`]*`?|\\.|[^\s'"\\;&|<>])+|['"].*/sy;
const JSON_TEXT = /"(?:[^"\\]|\\.)*"/sy;
const REST_OF_QUOTE = { "'": /[^']+/y, '"': /(?:[^"\\]|\\.)+/sy };
const BEFORE_SCRIPT = /-\w*c\s+["']$/;
const SCHEME = /^(bearer|basic|token)$/i;
const ONLY_A_VARIABLE = /^"?\$(\w+|\{\w+\})"?$/;

/** In each, the first group is kept and the rest is a secret. */
const KNOWN_PLACES = [
  // A password may itself have an @ or a slash, but on the web digits and a slash are a port and a path.
  /((?<!https?):\/\/[^\s:/]{0,200}:)(?!\d+[?#])\S{1,500}(?=@)/g,
  /(https?:\/\/[^\s:/]{0,200}:)(?!\d+[/?#])\S{1,500}(?=@)/g,
  /((?<![\w.-])[\w.-]{1,200}:)[^\s:]{1,500}(?=@(?:tcp|unix)\()/g,
  /(https?:\/\/)[\w-]{16,500}(?=[@:][^\s/]{0,500}(?<=@))/g,
  /((?<!python[\d.]{0,5})\s(?:-u|--user|--proxy-user)[\s=]{0,9}["']?[^\s:'"]{1,200}:)(?!\d+\s|\/\/)[^\s'"]+/g,
  /(\b(?:mysql|mariadb)[\w-]{0,20}\s(?:[^\n;|&]{0,300}?\s)?-p)(?:'[^']*'|"[^"]*"|\S+)/g,
  /(\b(?:sshpass|login|mongo\w{0,9})\s(?:[^\n;|&]{0,300}?\s)??-p\s?)(?!\s|[\d.]+:\d)(?:'[^']*'|"[^"]*"|\S+)/g,
  /(\bredis-cli\s(?:[^\n;|&]{0,300}?\s)?-a\s)(?:'[^']*'|"[^"]*"|\S+)/g,
  /((?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|ph_|AKIA|AIza|eyJ))[\w.-]{16,}/g,
];

/** Hides the values in a command line that their name, place or form marks as secrets. It takes linear time. */
export function maskSecrets(command: string): string {
  return maskEach(command, () => {});
}

/** The values that `maskSecrets` hides, as they are written, with any quotes. */
export function secretsIn(command: string): string[] {
  const secrets: string[] = [];
  maskEach(command, (secret) => secrets.push(secret));
  return secrets;
}

function maskEach(command: string, onSecret: (secret: string) => void): string {
  const mask = (found: string, kept: string): string => {
    onSecret(found.slice(kept.length));
    return kept + MASK;
  };
  return KNOWN_PLACES.reduce((text, place) => text.replace(place, mask), maskNamedValues(command, onSecret));
}

function maskNamedValues(command: string, onSecret: (secret: string) => void): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { 0: naming, index, groups = {} } of command.matchAll(NAMING)) {
    const { name = "", joint = "" } = groups;
    const start = index + naming.length;
    if (index < copied || !isSecretName(name)) continue;
    const isSpaced = !/[=:]/.test(joint);
    if (isSpaced && (!SPACED_NAME.test(name) || /^["']?--\w/.test(command.slice(start, start + 4)))) continue;

    const value = valueAt(command, start, valuePattern(command, index, joint, start));
    if (value === "" || ONLY_A_VARIABLE.test(value)) continue;
    onSecret(value);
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
  if (HARMLESS_FLAG.test(name) || ABOUT_A_SECRET.test(words.at(-1) ?? "")) return false;
  return words.some((word) => SECRET_WORD.test(word));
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
