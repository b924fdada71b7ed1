import { z } from "zod";
import { isObject } from "../../../shared/json";
import { warningOfUnreadKeys } from "../../../shared/unread-mount-keys";
import { messageOf } from "../../kernel/errors";
import type { Settings } from "../../kernel/settings";
import { validate } from "../../kernel/validate";
import { argumentsSetting, programText, variablesSetting } from "../../store/command-settings";
import { optional } from "../../store/optional-settings";
import { withoutNulls } from "./json";

export const MCP_TRANSPORTS = ["stdio", "http", "sse"] as const;

export type McpTransport = (typeof MCP_TRANSPORTS)[number];

export const webUrl = z.url({ protocol: /^https?$/ });

const fields = z.object({
  command: optional(z.string()),
  args: argumentsSetting,
  env: variablesSetting,
  cwd: optional(z.string()),
  url: optional(
    z
      .string()
      .trim()
      // One with variables is checked once they are filled in.
      .refine((url) => url.includes("${") || webUrl.safeParse(url).success, "expected an http or https URL"),
  ),
  headers: optional(z.record(z.string(), programText)),
  type: optional(
    z
      .string()
      .toLowerCase()
      .transform((type) => type.replace(/^streamable[-_]?/, ""))
      .pipe(z.enum(MCP_TRANSPORTS)),
  ),
  disabled: z.boolean().default(false),
  timeout: z.number().positive().max(3_600_000).default(60_000),
});

export const mcpServerSetting = fields.refine(
  ({ command, url }) => (command === undefined) !== (url === undefined),
  "give a command or a url",
);

export type McpServerSettings = z.infer<typeof mcpServerSetting>;
export type SettingKey = keyof McpServerSettings;

export const SETTING_KEYS = fields.keyof().options;
export const DEFAULT_SETTINGS = fields.parse({});

/** A mount as config.yaml has it. With a mistake, the keys that are wrong have their defaults. */
export type MountEntry = McpServerSettings & {
  mistake?: { message: string; keys: SettingKey[] };
  warning?: string;
};

function readEntry(written: unknown): MountEntry {
  const entry = withoutNulls(written ?? {});
  const given = isObject(entry) ? entry : {};
  // As Codex and OpenCode write it.
  if (given.enabled === false) given.disabled = true;
  try {
    return {
      ...validate(mcpServerSetting, entry, "settings in config.yaml"),
      warning: warningOfUnreadKeys(given),
    };
  } catch (error) {
    const keys = SETTING_KEYS.filter((key) => !fields.shape[key].safeParse(given[key]).success);
    const rest = fields.parse({ ...given, ...Object.fromEntries(keys.map((key) => [key, undefined])) });
    return { ...rest, mistake: { message: messageOf(error), keys } };
  }
}

const entries = z.record(z.string(), z.unknown().transform(readEntry));

export const mountSettings = {
  keys: {
    mcpServers: z.preprocess((value) => value ?? {}, entries),
    // VS Code's name for the same. So common a word may also be the key of another program that shares the file.
    servers: z.preprocess((value) => (isObject(value) ? value : {}), entries),
  },
  textKeys: ["args", "env", "headers"],
} satisfies Settings;

/** The keys of config.yaml that hold mounts. A name that is in both is taken from the first. */
export const SECTIONS = ["mcpServers", "servers"] as const;
