import { z } from "zod";
import type { Settings } from "../../kernel/settings";
import { argumentsSetting, programText, variablesSetting } from "../../store/command-settings";

export const MCP_TRANSPORTS = ["stdio", "http", "sse"] as const;

export type McpTransport = (typeof MCP_TRANSPORTS)[number];

export const mcpServerSetting = z
  .object({
    command: z.string().min(1).optional(),
    args: argumentsSetting,
    env: variablesSetting,
    cwd: z.string().optional(),
    url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional(),
    headers: z.record(z.string(), programText).nullish(),
    type: z
      .string()
      .toLowerCase()
      .transform((type) => type.replace(/^streamable[-_]?/, ""))
      .pipe(z.enum(MCP_TRANSPORTS))
      .optional(),
    disabled: z.boolean().default(false),
    timeout: z.number().positive().max(3_600_000).default(60_000),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), "give a command or a url");

export type McpServerSettings = z.infer<typeof mcpServerSetting>;

export const mountSettings = {
  keys: { mcpServers: z.preprocess((value) => value ?? {}, z.record(z.string(), mcpServerSetting)) },
  textKeys: ["args", "env", "headers"],
} satisfies Settings;
