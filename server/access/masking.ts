/** Who is shown the secrets that a command or a probe's output may hold. */
import type { Caller } from "../kernel/caller";
import { maskSecrets } from "./secret-values";

/** What a probe printed, or why it could not start, follows its first colon or bracket. */
const PROBE_DETAIL = /(The \w+ probe [^:(]*?)(?:: | \((?!failure \d)).*/s;

/** A command is whole for people who may run commands themselves, and for the agent that gave it. */
export function commandFor(caller: Caller, command: string, authorId?: string): string {
  const isTrusted = caller.kind === "agent" ? caller.credential_id === authorId : caller.role !== "viewer";
  return isTrusted ? command : maskSecrets(command);
}

/** Why a run was stopped, or why a service is in its state. */
export function causeFor(caller: Caller, cause: string): string {
  return caller.role === "viewer" ? withoutProbeOutput(cause) : cause;
}

export function withoutProbeOutput(cause: string): string {
  return cause.replace(PROBE_DETAIL, "$1. An operator can see more.");
}
