import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const loaderSettings = {
  keys: { plugins: { disabled: z.array(z.string()).default([]) } },
} satisfies Settings;
