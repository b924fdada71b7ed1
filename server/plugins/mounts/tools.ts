import { isDeepStrictEqual } from "node:util";
import { join as joinWords } from "shlex";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { defineTool } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import { isSameRecipient, keptSecrets, withStored } from "../../store/command-settings";
import type { ConfigEdit, ConfigFile } from "../../store/config-file";
import { mountPluginId, type Mounts } from "./mounts";
import {
  DEFAULT_SETTINGS,
  MCP_TRANSPORTS,
  type McpServerSettings,
  mcpServerSetting,
  type MountEntry,
  mountSettings,
  SECTIONS,
  SETTING_KEYS,
} from "./settings";

const forAdmins = { toolset: "admin", role: "admin", peopleOnly: true } as const;
const mountName = z.string().min(1).max(200);
const NEW_NAME = /^[a-z\d][\w-]{0,31}$/i;

const mountInfo = z.object({
  name: z.string(),
  plugin_id: z.string(),
  state: z.enum(["connecting", "connected", "failed", "disabled"]),
  problem: z.string().optional(),
  server: z.string().optional().describe("The name and version that the server gave."),
  transport: z.enum(MCP_TRANSPORTS).optional().describe("The one in use."),
  tools: z.array(z.string()),
  stderr: z.string().describe("Its last 16 KB."),
  command: z.string().optional(),
  args: z.string().describe("One line, with shell quoting."),
  cwd: z.string().optional(),
  url: z.string().optional(),
  type: z.enum(MCP_TRANSPORTS).optional(),
  env_names: z.array(z.string()).describe("Values are never served."),
  header_names: z.array(z.string()),
  timeout_ms: z.number(),
});

export function mountTools(mounts: Mounts, config: ConfigFile) {
  const settingsOf = (name: string): MountEntry => {
    const settings = mounts.entries.get(name)?.settings;
    if (settings) return settings;
    throw new PortholeError("not_found", `No MCP server is mounted as ${JSON.stringify(name)}.`, {
      hint: "See mount_list.",
    });
  };

  const describe = (name: string): z.infer<typeof mountInfo> => {
    const { command, args, cwd, url, type, env, headers, timeout, disabled } = settingsOf(name);
    const mount = mounts.entries.get(name)?.mount;
    const connection = mount?.state === "connected" ? mount.connection : undefined;
    return {
      name,
      plugin_id: mountPluginId(name),
      state: disabled ? "disabled" : (mount?.state ?? "connecting"),
      problem: mount?.problem,
      server: connection?.serverName,
      transport: connection?.transportName,
      tools: mounts.served.namesOf(name),
      stderr: mount?.stderr ?? "",
      command,
      args: joinWords(args),
      cwd,
      url,
      type,
      env_names: Object.keys(env),
      header_names: Object.keys(headers ?? {}),
      timeout_ms: timeout,
    };
  };

  const sectionsWith = (name: string): string[] =>
    SECTIONS.filter((section) => Object.hasOwn(config.of(mountSettings)[section], name));
  const pathOf = (name: string): string[] => [sectionsWith(name)[0] ?? SECTIONS[0], name];

  const save = async (edits: ConfigEdit[]): Promise<void> => {
    config.edit(edits);
    await mounts.sync();
  };

  return {
    mount_list: defineTool({
      ...forAdmins,
      name: "mount_list",
      description: "List the mounted MCP servers, with their settings, states and stderr.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({
        mounts: z.array(mountInfo),
        config_problem: z.string().optional().describe("Why the latest edit of config.yaml is not in force."),
      }),
      run: () => ({ mounts: [...mounts.entries.keys()].map(describe), config_problem: config.problem }),
    }),

    mount_save: defineTool({
      ...forAdmins,
      name: "mount_save",
      description: "Mount an MCP server, or replace a mount's settings. Give a command or a url.",
      effect: "write",
      openWorld: true,
      secretFields: ["args", "env", "url", "headers"],
      input: z.strictObject({
        name: mountName.describe("Its tools are served as NAME__TOOL."),
        command: z.string().trim().optional(),
        args: z
          .union([z.array(z.string()), z.string()])
          .optional()
          .describe("A list, or a line with shell quoting."),
        cwd: z.string().optional().describe("Absolute, or relative to the account's home (the default)."),
        env: keptSecrets,
        url: z.string().trim().optional(),
        type: z.enum(MCP_TRANSPORTS).optional().describe("For a url. By default http is tried, then sse."),
        headers: keptSecrets,
        timeout_ms: z.number().optional().describe("For connecting, and for each call. By default a minute."),
        disabled: z.boolean().optional().describe("By default it stays as it is."),
      }),
      output: mountInfo,
      async run({ name, timeout_ms: timeout, env, headers, ...plain }) {
        const old = mounts.entries.get(name)?.settings;
        if (!old && !NEW_NAME.test(name)) {
          throw new PortholeError("invalid_input", "A mount's name is up to 32 letters, digits, - and _.");
        }
        const draft = { ...plain, timeout, disabled: plain.disabled ?? old?.disabled };
        const next = validate(mcpServerSetting, draft, "mount");
        const isMoved = !isSameRecipient(old, next);
        next.env = withStored(env, old?.env, { isMoved }) ?? {};
        next.headers = withStored(headers, old?.headers, { isMoved });
        await save(editsFor(pathOf(name), old, next));
        return describe(name);
      },
    }),

    mount_set_enabled: defineTool({
      ...forAdmins,
      name: "mount_set_enabled",
      description: "Connect a mounted MCP server, or disconnect it and keep its settings.",
      effect: "write",
      input: z.strictObject({ name: mountName, enabled: z.boolean() }),
      output: mountInfo,
      async run({ name, enabled }) {
        settingsOf(name);
        await save(enabled ? editsToEnable(pathOf(name)) : [[[...pathOf(name), "disabled"], true]]);
        return describe(name);
      },
    }),

    mount_reconnect: defineTool({
      ...forAdmins,
      name: "mount_reconnect",
      description: "Drop a mounted MCP server's connection, and make a new one at once.",
      effect: "write",
      input: z.strictObject({ name: mountName }),
      output: mountInfo,
      async run({ name }) {
        await mounts.start(name, settingsOf(name));
        return describe(name);
      },
    }),

    mount_remove: defineTool({
      ...forAdmins,
      name: "mount_remove",
      description: "Disconnect a mounted MCP server, and take it out of config.yaml.",
      effect: "write",
      input: z.strictObject({ name: mountName }),
      output: z.object({}),
      async run({ name }) {
        settingsOf(name);
        await save(sectionsWith(name).map((section) => [[section, name], undefined]));
        return {};
      },
    }),
  };
}

/** Only the keys that change or were wrong are written, so comments and other programs' keys stay. */
function editsFor(path: string[], old: MountEntry | undefined, next: McpServerSettings): ConfigEdit[] {
  const edits = SETTING_KEYS.filter(
    (key) =>
      old?.mistake?.keys.includes(key) || !isDeepStrictEqual(next[key], (old ?? DEFAULT_SETTINGS)[key]),
  ).map((key): ConfigEdit => [
    [...path, key],
    isDeepStrictEqual(next[key], DEFAULT_SETTINGS[key]) ? undefined : next[key],
  ]);
  return old?.disabled && !next.disabled ? [...edits, ...editsToEnable(path)] : edits;
}

function editsToEnable(path: string[]): ConfigEdit[] {
  return ["disabled", "enabled"].map((key) => [[...path, key], undefined]);
}
