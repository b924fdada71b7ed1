import type { z } from "zod";
import { PortholeError } from "./errors";
import { plainSentenceOf } from "./plain-issues";

const MAX_REPORTED_ISSUES = 5;

/** Parses `value`, or throws an `invalid_input` that names each wrong field and quotes no value. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject: string,
): z.output<Schema> {
  const result = schema.safeParse(value, { error: explainIssue });
  if (result.success) return result.data;

  const issues = result.error.issues.slice(0, MAX_REPORTED_ISSUES);
  const problems = issues.map((issue) => {
    const message = issue.message.replace(/^Invalid input: /, "");
    return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
  });
  throw new PortholeError("invalid_input", `Invalid ${subject}. ${problems.join("; ")}.`, {
    forPeople: [...new Set(issues.map(plainSentenceOf))].join(" "),
  });
}

function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" && issue.input === undefined) return `required (${issue.expected})`;
  if (issue.code !== "unrecognized_keys") return undefined;

  const unknown = issue.keys.slice(0, MAX_REPORTED_ISSUES).map((key) => JSON.stringify(key.slice(0, 64)));
  const known = issue.inst && "shape" in issue.inst ? Object.keys(issue.inst.shape as object) : [];
  const advice = known.length > 0 ? `the fields are ${known.join(", ")}` : "it takes no fields";
  return `unknown field ${unknown.join(", ")} (${advice})`;
}
