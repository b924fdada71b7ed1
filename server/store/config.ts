import { z } from "zod";
import { acpAgentSetting, modelSetting, optionalText } from "./agent-settings";
import { mcpServersSetting } from "./command-settings";
import { allowedHost } from "./inspector-settings";

export const MEGABYTE = 1024 * 1024;

/** A section that is absent, or whose keys are all commented out, has its defaults. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape));
}

export const scriptTimeout = z.int().min(1).max(3_600_000);
export const deniedText = z.string().trim().min(1).max(200);

export const configSchema = z.object({
  retention: section({
    run_mb: z.number().positive().default(256),
    total_mb: z.number().positive().default(5120),
    days: z.number().min(0).default(30),
    service_runs: z.int().min(1).default(100),
    audit_days: z.number().min(0).default(365),
  }),
  processes: section({
    spare: z.array(z.string()).default(["tmux", "screen", "ssh-agent", "gpg-agent", "GradleDaemon"]),
  }),
  server: section({
    allowed_hosts: z.array(z.string()).default([]),
  }),
  approvals: section({
    timeout_seconds: z.number().positive().max(3600).default(45),
  }),
  exec: section({
    enabled: z.boolean().default(false),
    max_timeout_ms: scriptTimeout.default(120_000),
    deny: z.array(deniedText).default(["rm -rf", "mkfs", "shutdown_server", "token_create"]),
  }),
  plugins: section({
    disabled: z.array(z.string()).default([]),
  }),
  explorer: section({
    paths: z.array(z.string().min(1)).default([]),
  }),
  inspector: section({
    allowed_hosts: z.preprocess((value) => value ?? [], z.array(allowedHost)),
    chromium: optionalText,
    idle_minutes: z.number().positive().default(10),
    timeout_seconds: z.number().positive().max(600).default(10),
    screenshot_minutes: z.number().positive().max(1440).default(30),
  }),
  mcpServers: mcpServersSetting,
  agents: section({
    idle_minutes: z.number().positive().default(15),
    start_timeout_seconds: z.number().positive().max(3600).default(30),
    max_steps: z.int().positive().default(40),
  }),
  acpAgents: z.preprocess((value) => value ?? {}, z.record(z.string(), acpAgentSetting)),
  activeAcpAgent: optionalText,
  configs: z.preprocess((value) => value ?? [], z.array(modelSetting)),
  active: optionalText,
});

export type Config = z.infer<typeof configSchema>;
