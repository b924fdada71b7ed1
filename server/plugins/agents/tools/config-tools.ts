import { join as joinWords } from "shlex";
import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import { validate } from "../../../kernel/validate";
import { isSameRecipient, keptSecrets, withStored } from "../../../store/command-settings";
import { changedKeys, type ConfigEdit, type ConfigFile } from "../../../store/config-file";
import { findProgram } from "../../../system/find-program";
import { autodevFile, planImport } from "../autodev";
import type { Chats } from "../chats";
import type { Engines } from "../engines";
import { PRESETS, PROVIDER_URLS } from "../presets";
import { engineId, engineTest } from "../schemas";
import { acpAgentSetting, agentSettings, modelSetting, type ModelSettings } from "../settings";
import { forAdmins } from "./common";

const key = z.string().trim().min(1).max(100);
const makeDefault = z.boolean().default(false).describe("Make it the engine that new chats start with.");
const thenTest = z.boolean().default(false).describe("Then test it as agent_test_engine does.");
const dryRun = z.boolean().default(false).describe("Save nothing. With `test`, these settings are tested.");
const saved = z.object({ engine_id: z.string(), test: engineTest.optional() });
const command = {
  key: z.string(),
  name: z.string(),
  command: z.string(),
  args: z.string().describe("One line, with shell quoting."),
};
const modelFields = {
  provider: z.string(),
  model: z.string().trim().min(1),
  base_url: z.string().trim().optional(),
  temperature: z.number().optional(),
  max_tokens: z.number().optional().describe("The most that one answer may have."),
  context_size: z
    .number()
    .optional()
    .describe("The tokens that the model holds. A chat is summarised to fit."),
};

const addressOf = ({ provider, baseUrl }: ModelSettings): string =>
  `${provider} ${baseUrl ?? PROVIDER_URLS.get(provider)}`;

function replacedModel(
  configs: ModelSettings[],
  name: string,
  previousName?: string,
): ModelSettings | undefined {
  const [namesake, previous] = [name, previousName].map((wanted) =>
    configs.find((model) => model.name === wanted),
  );
  if (previousName === undefined) return namesake;
  if (!previous) throw new PortholeError("not_found", `There is no model named ${previousName}.`);
  if (namesake && namesake !== previous)
    throw new PortholeError("conflict", `There is already a model named ${name}.`);
  return previous;
}

export const configTools = (config: ConfigFile, engines: Engines, chats: Chats) => ({
  agent_get_config: defineTool({
    ...forAdmins,
    name: "agent_get_config",
    description:
      "Get the configured agents and models without their secrets, and the presets, those on PATH first.",
    effect: "read",
    input: z.strictObject({}),
    output: z.object({
      agents: z.array(z.object({ ...command, env_names: z.array(z.string()) })),
      models: z.array(z.object({ name: z.string(), ...modelFields, has_key: z.boolean() })),
      presets: z.array(
        z.object({
          ...command,
          found: z.boolean(),
          install: z.string(),
          node: z.string().optional().describe("The oldest Node that it runs on, if that is after 20."),
        }),
      ),
      providers: z.array(z.object({ provider: z.string(), base_url: z.string() })),
      autodev_file: z.string().optional().describe("Present if there is one to import."),
    }),
    run() {
      const { acpAgents, configs } = config.of(agentSettings);
      const presets = PRESETS.map((preset) => ({
        ...preset,
        args: joinWords(preset.args),
        found: findProgram(preset.command) !== undefined,
      }));
      return {
        agents: Object.entries(acpAgents).map(([id, agent]) => ({
          key: id,
          name: agent.name ?? id,
          command: agent.command,
          args: joinWords(agent.args),
          env_names: Object.keys(agent.env),
        })),
        models: configs.map(
          ({ name, provider, model, baseUrl, temperature, maxTokens, contextSize, apiKey }) => ({
            name,
            provider,
            model,
            base_url: baseUrl,
            temperature,
            max_tokens: maxTokens,
            context_size: contextSize,
            has_key: Boolean(apiKey),
          }),
        ),
        presets: presets.toSorted((a, b) => Number(b.found) - Number(a.found)),
        providers: [...PROVIDER_URLS].map(([provider, base_url]) => ({ provider, base_url })),
        autodev_file: autodevFile(),
      };
    },
  }),

  agent_save_acp: defineTool({
    ...forAdmins,
    name: "agent_save_acp",
    description: "Add an ACP agent to config.yaml, or replace the one with this key.",
    openWorld: true,
    secretFields: ["args", "env"],
    input: z.strictObject({
      key,
      name: key.optional(),
      command: z.string().trim(),
      args: z
        .union([z.array(z.string()), z.string()])
        .optional()
        .describe("A list, or a line with shell quoting."),
      env: keptSecrets,
      make_default: makeDefault,
      test: thenTest,
      dry_run: dryRun,
    }),
    output: saved,
    async run({ key: id, env, make_default, test, dry_run, ...plain }, { signal }) {
      const old = Object.hasOwn(config.of(agentSettings).acpAgents, id)
        ? config.of(agentSettings).acpAgents[id]
        : undefined;
      const next = validate(acpAgentSetting, plain, "agent");
      next.env = withStored(env, old?.env, { isMoved: !isSameRecipient(old, next) }) ?? {};
      // AutoDev reads both as text.
      const asText = (agent: typeof next): object => ({
        ...agent,
        args: joinWords(agent.args) || undefined,
        env:
          Object.entries(agent.env)
            .map(([name, value]) => `${name}=${/^["'\s]|\s$/.test(value) ? `"${value}"` : value}`)
            .join("\n") || undefined,
      });
      if (Object.entries(next.env).some(([name, value]) => /[\s=]/.test(name) || /[\r\n]/.test(value))) {
        throw new PortholeError("invalid_input", "Each variable must fit a KEY=VALUE line.");
      }
      const engine_id = `acp:${id}`;
      if (dry_run)
        return { engine_id, test: test ? await engines.testSettings("acp", next, signal) : undefined };
      const edits = changedKeys(["acpAgents", id], old ? asText(old) : {}, asText(next));
      config.edit(make_default ? [...edits, [["activeAcpAgent"], id]] : edits);
      return { engine_id, test: test ? await engines.test(engine_id, signal) : undefined };
    },
  }),

  agent_save_model: defineTool({
    ...forAdmins,
    name: "agent_save_model",
    description: "Add a model for the built-in engine to config.yaml, or replace the one with this name.",
    openWorld: true,
    secretFields: ["api_key", "base_url"],
    input: z.strictObject({
      name: key,
      previous_name: z.string().optional().describe("The model to rename. Its key and its chats go with it."),
      ...modelFields,
      provider: z
        .string()
        .toLowerCase()
        .refine((name) => PROVIDER_URLS.has(name), `expected one of ${[...PROVIDER_URLS.keys()].join(", ")}`),
      api_key: z
        .string()
        .trim()
        .optional()
        .describe(
          "Empty for none. By default the stored one is kept, unless the provider or base URL changes.",
        ),
      make_default: makeDefault,
      test: thenTest,
      dry_run: dryRun,
    }),
    output: saved,
    async run({ previous_name, api_key, make_default, test, dry_run, ...fields }, { signal }) {
      const { base_url: baseUrl, max_tokens: maxTokens, context_size: contextSize, ...plain } = fields;
      const { configs, active } = config.of(agentSettings);
      const old = replacedModel(configs, plain.name, previous_name);
      const next = validate(
        modelSetting,
        { ...plain, baseUrl, maxTokens, contextSize, apiKey: api_key ?? old?.apiKey },
        "model",
      );
      if (api_key === undefined && old?.apiKey && addressOf(old) !== addressOf(next)) {
        const cause = "The stored API key is not sent to another provider or base URL.";
        throw new PortholeError(
          "invalid_input",
          `${cause} Enter it again, or clear it with an empty api_key.`,
          { forPeople: `${cause} Enter it again, or clear the stored key.` },
        );
      }
      const engine_id = `llm:${next.name}`;
      if (dry_run)
        return { engine_id, test: test ? await engines.testSettings("llm", next, signal) : undefined };
      const edits = changedKeys(["configs", old ? configs.indexOf(old) : configs.length], old ?? {}, next);
      const isRenamed = old !== undefined && old.name !== next.name;
      if (isRenamed && active === old.name) edits.push([["active"], next.name]);
      const asDefault: ConfigEdit[] = [
        [["active"], next.name],
        [["activeAcpAgent"], undefined],
      ];
      config.edit(make_default ? [...edits, ...asDefault] : edits);
      const moved = chats.all().filter(({ record }) => isRenamed && record.engineId === `llm:${old.name}`);
      await Promise.all(moved.map((chat) => chat.set({ engineId: engine_id })));
      return { engine_id, test: test ? await engines.test(engine_id, signal) : undefined };
    },
  }),

  agent_remove_engine: defineTool({
    ...forAdmins,
    name: "agent_remove_engine",
    description: "Take an agent or a model out of config.yaml. Its chats stay, and can switch to another.",
    input: z.strictObject({ engine_id: engineId }),
    output: z.object({}),
    run({ engine_id }) {
      const { acpAgents, configs, active, activeAcpAgent } = config.of(agentSettings);
      const agent = Object.keys(acpAgents).find((id) => `acp:${id}` === engine_id);
      const position = configs.findIndex(({ name }) => `llm:${name}` === engine_id);
      if (agent === undefined && position === -1)
        throw new PortholeError("not_found", `No engine ${JSON.stringify(engine_id)} is configured.`);
      const edits: ConfigEdit[] = [
        [agent === undefined ? ["configs", position] : ["acpAgents", agent], undefined],
      ];
      if (engine_id === `acp:${activeAcpAgent}`) edits.push([["activeAcpAgent"], undefined]);
      if (engine_id === `llm:${active}`) edits.push([["active"], undefined]);
      config.edit(edits);
      return {};
    },
  }),

  agent_import_autodev: defineTool({
    ...forAdmins,
    name: "agent_import_autodev",
    description:
      "Copy the agents, models and MCP servers of ~/.autodev/config.yaml that are not configured here.",
    additive: true,
    input: z.strictObject({ dry_run: z.boolean().default(false).describe("Only say what would be copied.") }),
    output: z.object({
      imported: z.array(z.string()),
      skipped: z.array(z.string()),
      corrections: z.array(z.string()),
    }),
    run({ dry_run }) {
      const { edits, ...outcome } = planImport(config);
      if (!dry_run && edits.length > 0) config.edit(edits);
      return outcome;
    },
  }),
});
