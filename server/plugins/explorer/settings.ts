import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const explorerSettings = {
  keys: { explorer: { paths: z.array(z.string().min(1)).default([]) } },
} satisfies Settings;
