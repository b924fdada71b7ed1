import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const approvalSettings = {
  keys: { approvals: { timeout_seconds: z.number().positive().max(3600).default(45) } },
} satisfies Settings;
