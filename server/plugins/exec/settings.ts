import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const scriptTimeout = z.int().min(1).max(3_600_000);
export const deniedText = z.string().trim().min(1).max(200);

export const execSettings = {
  keys: {
    exec: {
      enabled: z.boolean().default(false),
      max_timeout_ms: scriptTimeout.default(120_000),
      deny: z.array(deniedText).default(["rm -rf", "mkfs", "shutdown_server", "token_create"]),
    },
  },
} satisfies Settings;
