import type { Caller } from "./caller";
import type { ErrorCode, PortholeError } from "./errors";
import type { CallContext, Tool } from "./tool";

/** What is known of a tool call so far. */
export interface Call {
  tool: Tool;
  context: CallContext;
  /** Present once it has been validated. */
  input?: unknown;
  subject?: object;
  output?: unknown;
  error?: PortholeError;
}

/** Something else that changed the box or was refused: a sign-in, say, or a knock at a door. */
export interface Activity {
  /** A short name, such as "sign_in". */
  action: string;
  door: string;
  /** Absent if nobody could be identified. */
  caller?: Caller;
  outcome: Outcome;
  /** Never a secret, or typed input. */
  details: Record<string, unknown>;
  request_id?: string;
  session_id?: string;
}

/** `failed` is a call that was answered, and whose answer says that it did not work. */
export type Outcome = "ok" | "failed" | ErrorCode;

export function outcomeOf({ tool, output, error }: Call): Outcome {
  const { ok, success } = (tool.published ? {} : (output ?? {})) as { ok?: boolean; success?: boolean };
  return error?.code ?? (ok === false || success === false ? "failed" : "ok");
}

/** The input, without the fields that are never recorded. */
export function recordedInput({ tool, input }: Call): Record<string, unknown> {
  if (tool.secretFields === "all") return {};
  const fields = Object.entries(input ?? {});
  return Object.fromEntries(fields.filter(([field]) => !tool.secretFields?.includes(field)));
}

export interface Auditor {
  name: string;
  /** Notes a change that is about to be made. It refuses the change by throwing. */
  begin(call: Call): void;
  /** For each call that was to change something or was refused, whether or not it began. */
  end(call: Call): void;
  record(activity: Activity): void;
  /** Resolves once all that is recorded, and the changes that it tells of, would outlast a power cut. */
  sync(): Promise<void>;
}
