/** Agents and models, under AutoDev's keys, so that its config can be copied. Its other keys are let be. */
import { z } from "zod";
import type { Settings } from "../../kernel/settings";
import { argumentsSetting, variablesSetting } from "../../store/command-settings";
import { optional, optionalText, text } from "../../store/optional-settings";

export const acpAgentSetting = z.object({
  name: optionalText,
  command: z.string().trim().min(1),
  args: argumentsSetting,
  env: variablesSetting,
});

/** AutoDev's default for `maxTokens`, by which it means the context size. In a copied file, this or more is read so. */
export const AUTODEV_CONTEXT_SIZE = 128_000;

export const modelSetting = z.object({
  name: text,
  provider: z
    .string()
    .trim()
    .toLowerCase()
    .transform((name) => name.replaceAll("_", "-")),
  model: text,
  apiKey: optionalText,
  baseUrl: optional(z.url({ protocol: /^https?$/, error: "expected an http or https URL" })),
  temperature: optional(z.number().min(0).max(2)),
  maxTokens: optional(z.int().positive()),
  contextSize: optional(z.int().min(2048)),
});

export type AcpAgentSettings = z.infer<typeof acpAgentSetting>;
export type ModelSettings = z.infer<typeof modelSetting>;

export const agentSettings = {
  keys: {
    agents: {
      idle_minutes: z.number().positive().default(15),
      start_timeout_seconds: z.number().positive().max(3600).default(30),
      max_steps: z.int().positive().default(40),
    },
    acpAgents: z.preprocess((value) => value ?? {}, z.record(z.string(), acpAgentSetting)),
    activeAcpAgent: optionalText,
    configs: z.preprocess((value) => value ?? [], z.array(modelSetting)),
    active: optionalText,
  },
  textKeys: ["args", "env", "name", "model", "apiKey", "active", "activeAcpAgent"],
} satisfies Settings;
