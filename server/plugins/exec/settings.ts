import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const scriptTimeout = z.int().min(1).max(3_600_000);
export const deniedText = z.string().trim().min(1).max(200);

const DENIED_IN_KOTLIN = [
  "Runtime.exec",
  "getRuntime().exec",
  ".exec(",
  "ProcessBuilder",
  "setAccessible(true)",
  "isAccessible = true",
  "trySetAccessible",
  "System.exit",
  "getRuntime().exit",
  "exitProcess",
  ".halt(",
  'Class.forName("sun.',
];

export const execSettings = {
  keys: {
    exec: {
      enabled: z.boolean().default(false),
      max_timeout_ms: scriptTimeout.default(120_000),
      deny: z.array(deniedText).default(["rm -rf", "mkfs", "shutdown_server", "token_create"]),
      // A key of its own, so that it holds for someone who has already set `deny`.
      deny_kotlin: z.array(deniedText).default(DENIED_IN_KOTLIN),
    },
  },
} satisfies Settings;
