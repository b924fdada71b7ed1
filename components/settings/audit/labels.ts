import type { ErrorCode } from "@/server/kernel/errors";

export const DOORS: Record<string, string> = {
  trpc: "Dashboard",
  http: "HTTP",
  mcp: "MCP",
  stream: "Stream",
  chat: "Chat",
  script: "Script",
};

export const REFUSALS: Record<string, string> = {
  forbidden: "Forbidden",
  unauthenticated: "Not recognised",
  rate_limited: "Rate limited",
} satisfies Partial<Record<ErrorCode, string>>;

export const OUTCOMES: Record<string, string> = {
  ok: "Done",
  failed: "Failed",
  interrupted: "Interrupted",
  refused: "Any refusal",
  ...REFUSALS,
  invalid_input: "Invalid input",
  not_found: "Not found",
  conflict: "Conflict",
  too_large: "Too large",
  unavailable: "Unavailable",
  internal: "Internal error",
};
