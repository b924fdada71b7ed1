import { z } from "zod";
import type { Settings } from "../kernel/settings";

export const gatewaySettings = {
  keys: { server: { allowed_hosts: z.array(z.string()).default([]) } },
} satisfies Settings;
