import type { ToolInputs } from "../api/client";

export type Selection = Omit<ToolInputs["log_count"], "max_buckets">;

/** Whose records a view shows. */
export interface LogSubject {
  input: Pick<Selection, "process_id" | "stack_id" | "services">;
  /** More may be printed. */
  isLive: boolean;
  /** For a stack, all its services, whose order gives their colours. */
  services?: string[];
  /** The stack across which a value is sought, if the caller may see one. */
  stackId?: string;
}
