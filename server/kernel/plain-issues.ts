/** Says what a schema has refused in the words of a form, and not of its types. */
import type { z } from "zod";

type Issue = z.core.$ZodIssue;

/** How zod's messages begin, and those of `validate`. Any other is a schema's own. */
const STOCK_MESSAGE = /^(Invalid |Too (big|small): |required \(|unknown field )/;
const UNITS: Record<string, string> = { ms: "ms", seconds: "seconds", mb: "MB", bytes: "bytes" };
const UNIT_SUFFIX = new RegExp(`_(${Object.keys(UNITS).join("|")})$`);
const ACRONYM = /\b(api|cdp|id|ide|pid|url)\b/g;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of names with values",
  record: "a set of names with values",
};

export function plainSentenceOf(issue: Issue): string {
  const names = issue.path.filter((step) => typeof step === "string");
  const [first, last] = [names[0], names.at(-1)];
  const field = first === undefined ? "this" : `the ${wordsOf(first.replace(UNIT_SUFFIX, ""))}`;
  const subject = last === first ? field : `${JSON.stringify(last?.slice(0, 64))} in ${field}`;
  const sentence = sentenceAbout(subject, issue, UNITS[UNIT_SUFFIX.exec(last ?? "")?.[1] ?? ""]);
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1).replace(/\.$/, "")}.`;
}

function sentenceAbout(subject: string, issue: Issue, unit?: string): string {
  const [ofKey] = issue.code === "invalid_key" ? issue.issues : [];
  if (ofKey) return sentenceAbout(`the name ${subject}`, ofKey);
  if (STOCK_MESSAGE.test(issue.message)) return `${subject} ${demandOf(issue, unit)}`;

  const own = issue.message.replaceAll(/\b[a-z]+(_[a-z]+)+\b/g, wordsOf);
  if (own.startsWith("must ")) return `${subject} ${own}`;
  if (own.startsWith("expected ")) return `${subject} must be ${own.slice("expected ".length)}`;
  if (own.startsWith("over ")) return `${subject} is ${own}`;
  return issue.path.length === 0 ? own : `${subject} cannot be used: ${own}`;
}

function demandOf(issue: Issue, unit?: string): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.message.startsWith("required")
        ? "is missing"
        : `must be ${KINDS[issue.expected] ?? "another kind of value"}`;
    case "too_small":
      if (issue.minimum === 1 && ["string", "array"].includes(issue.origin)) return "must not be empty";
      return boundOf(issue.inclusive ? "at least" : "more than", issue.minimum, issue.origin, unit);
    case "too_big":
      return boundOf(issue.inclusive ? "at most" : "less than", issue.maximum, issue.origin, unit);
    case "invalid_value":
      return `must be one of these: ${issue.values.map((value) => wordsOf(String(value))).join(", ")}`;
    case "invalid_format":
      return issue.format === "url"
        ? "must be a whole address, such as https://example.com"
        : "is not in the right form";
    case "unrecognized_keys":
      return `has no setting ${issue.keys
        .slice(0, 5)
        .map((key) => JSON.stringify(key.slice(0, 64)))
        .join(" or ")}`;
    default:
      return "is not valid";
  }
}

function boundOf(relation: string, limit: number | bigint, origin: string, unit?: string): string {
  const amount = `${relation} ${limit.toLocaleString("en-US")}`;
  if (origin === "string") return `must have ${amount} characters`;
  if (origin === "array") return `must have ${amount} entries`;
  return `must be ${amount}${unit ? ` ${unit}` : ""}`;
}

/** "base_url" and "baseUrl" are both "base URL". */
function wordsOf(name: string): string {
  return name
    .replaceAll(/_|(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .replaceAll(ACRONYM, (letters) => letters.toUpperCase());
}
