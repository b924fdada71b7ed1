import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const auditSettings = {
  keys: { retention: { audit_days: z.number().min(0).default(365) } },
} satisfies Settings;
