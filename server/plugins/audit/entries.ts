/** What the trail keeps of a call, or of another activity. */
import { type Activity, type Call, outcomeOf, recordedInput } from "../../kernel/activity";
import type { JournalEntry } from "./journal";

const MAX_VALUE_LENGTH = 500;
const MAX_FIELDS = 30;

export interface Audited extends Omit<Activity, "outcome"> {
  outcome: Activity["outcome"] | "interrupted";
  /** The details that must not be cut short. */
  whole?: readonly string[];
}

export function activityOf(call: Call): Audited {
  const { tool, context, subject } = call;
  const { caller, door, request_id, session_id } = context;
  const details = { ...subject, ...recordedInput(call), ...idsIn(call) };
  const outcome = outcomeOf(call);
  return {
    action: tool.name,
    door,
    caller,
    request_id,
    session_id,
    outcome,
    details,
    whole: tool.wholeFields,
  };
}

/** The ids of what a built-in tool made or acted on. */
function idsIn({ tool, output }: Call): Record<string, unknown> {
  const fields = tool.published ? [] : Object.entries(output ?? {});
  return Object.fromEntries(
    fields.filter(([field]) => field.endsWith("_id")).map(([field, id]) => [`result_${field}`, id]),
  );
}

export function entryOf(key: string, activity: Audited): JournalEntry {
  const { action, door, caller, outcome, details, whole, request_id, session_id } = activity;
  const via = caller?.keeper?.name;
  return {
    key,
    time: Date.now(),
    userName: caller?.name ?? "nobody",
    userId: caller?.user_id || null,
    kind: caller?.kind,
    credentialId: caller?.credential_id,
    action,
    door,
    outcome,
    details: JSON.stringify(shortened({ via, request_id, session_id, ...details }, whole)),
  };
}

function shortened(details: Record<string, unknown>, whole: readonly string[] = []): Record<string, unknown> {
  const fields = Object.entries(details)
    .filter(([, value]) => value !== undefined)
    .slice(0, MAX_FIELDS);
  return Object.fromEntries(
    fields.map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return [
        name.slice(0, MAX_VALUE_LENGTH),
        text.length > MAX_VALUE_LENGTH && !whole.includes(name)
          ? `${text.slice(0, MAX_VALUE_LENGTH)}…`
          : value,
      ];
    }),
  );
}
