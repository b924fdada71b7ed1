import type { CallContext, Tool } from "../../kernel/tool";
import type { ApprovalContent } from "./schemas";

/** A call, for the person who is asked to allow it. Text to type is what they must judge, but variables are not. */
export function callContent({ name }: Tool, input: unknown, { door }: CallContext): ApprovalContent {
  const withoutVariables = (key: string, value: unknown): unknown =>
    key === "environment" ? undefined : value;
  return {
    kind: "code",
    label: door === "stream" ? "Any keys, while it stays attached" : name,
    text: JSON.stringify(input, withoutVariables, 2),
  };
}
