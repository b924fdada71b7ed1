import { z } from "zod";
import type { Settings } from "../../kernel/settings";
import { optionalText } from "../../store/optional-settings";

const HOST = /^(?<wildcard>\*\.)?(?<name>[\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(?<port>:[1-9]\d{0,4})?$/iu;

/** Spelt as a browser spells it. The entries become Chromium's proxy rules, so nothing else may pass. */
export const allowedHost = z.string().transform((text, context) => {
  const { wildcard = "", name = "", port = "" } = HOST.exec(text.trim())?.groups ?? {};
  const address = `http://${name}${port}`;
  if (!name.startsWith(".") && URL.canParse(address)) return wildcard + new URL(address).hostname + port;
  const examples = 'dev.example.com, "*.example.com" or 10.0.0.5:3000';
  context.addIssue({
    code: "custom",
    message: `Expected a host with no scheme or path, such as ${examples}`,
  });
  return z.NEVER;
});

export const inspectorSettings = {
  keys: {
    inspector: {
      allowed_hosts: z.preprocess((value) => value ?? [], z.array(allowedHost)),
      chromium: optionalText,
      idle_minutes: z.number().positive().default(10),
      timeout_seconds: z.number().positive().max(600).default(10),
      screenshot_minutes: z.number().positive().max(1440).default(30),
    },
  },
} satisfies Settings;
