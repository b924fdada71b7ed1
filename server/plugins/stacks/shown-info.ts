import { causeFor, commandFor } from "../../access/masking";
import type { Caller } from "../../kernel/caller";
import type { StackInfo } from "./schemas";

/** Ends the reason of a service whose directory is shown without its variables filled in. */
export const UNUSABLE_DIRECTORY = "does not exist, or cannot be used.";

/** A stack as one caller is shown it. */
export function stackFor(caller: Caller, stack: StackInfo): StackInfo {
  const services = stack.services.map((service) => ({
    ...service,
    command: commandFor(caller, service.command),
    reason: service.reason && reasonFor(caller, service.reason),
  }));
  if (caller.role !== "viewer") return { ...stack, services };

  // These quote the files with their variables filled in, so they are for those who may read the files.
  const { warnings, file_error: error } = stack;
  return {
    ...stack,
    services,
    warnings: warnings.length > 0 ? ["Its files gave warnings, which an operator can see."] : [],
    file_error:
      error === undefined || stack.folder_gone
        ? error
        : "The edited file has a mistake. An operator can see why.",
  };
}

function reasonFor(caller: Caller, reason: string): string {
  const hasHint = caller.kind === "agent" && reason.endsWith(UNUSABLE_DIRECTORY);
  return causeFor(caller, reason) + (hasHint ? " stack_inspect shows it filled in." : "");
}
