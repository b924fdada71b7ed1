import type { Caller } from "./caller";
import type { ErrorCode } from "./errors";
import type { Door, Tool } from "./tool";

/** Something that changed the box or was refused: a call, a sign-in, or a knock at a door. */
export interface Activity {
  /** A tool's name, or another short name such as "sign_in". */
  action: string;
  door: Door;
  /** Absent if nobody could be identified. */
  caller?: Caller;
  /** `failed` is a call that was answered, and whose answer says that it did not work. */
  outcome: "ok" | "failed" | ErrorCode;
  /** Never a secret, or typed input. */
  details: Record<string, unknown>;
  /** The details that must not be cut short. */
  whole?: readonly string[];
  request_id?: string;
  session_id?: string;
}

export interface Auditor {
  name: string;
  /** Notes a change that is about to be made, and returns what records its end. It refuses the change by throwing. */
  begin(tool: Tool, activity: Omit<Activity, "outcome">): (ended: Activity) => void;
  record(activity: Activity): void;
  /** Resolves once all that is recorded, and the changes that it tells of, would outlast a power cut. */
  sync(): Promise<void>;
}
