import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { z } from "zod";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Settings } from "../../kernel/settings";
import { validate } from "../../kernel/validate";
import type { ConfigEdit, ConfigFile } from "../../store/config-file";
import { parseConfig } from "../../store/config-parser";
import { optionalText } from "../../store/optional-settings";
import { readTextFile } from "../../store/text-file";
import { mountSettings } from "../mounts/plugin";
import { PRESETS, PROVIDER_URLS } from "./presets";
import { acpAgentSetting, agentSettings, modelSetting } from "./settings";

/** AutoDev runs these with `--acp`, a flag that they do not have, or in a protocol of their own. Each has an adapter. */
const WITH_ADAPTERS = ["codex", "claude"];
/** Below this, `maxTokens` is more likely the default of an older AutoDev than the size of a model's context. */
const SMALLEST_CONTEXT_SIZE = 16_000;

/** Each entry is checked by itself, so that an unfinished one does not keep the rest out. */
const entries = z.record(z.string(), z.unknown()).nullish();
const theirKeys = z.object({
  acpAgents: entries,
  activeAcpAgent: optionalText,
  configs: z.array(z.unknown()).nullish(),
  active: optionalText,
  mcpServers: entries,
});
const theirSettings: Settings = {
  keys: theirKeys.shape,
  textKeys: [...agentSettings.textKeys, ...mountSettings.textKeys],
};

type Entry = Record<string, unknown>;
/** Gives an entry as it is to be stored, and notes what it changed. It throws if the entry cannot work. */
type Conversion = (entry: Entry, note: (correction: string) => void) => Entry;

export interface Import {
  edits: ConfigEdit[];
  imported: string[];
  skipped: string[];
  corrections: string[];
}

export function autodevFile(): string | undefined {
  const file = join(homedir(), ".autodev", "config.yaml");
  return existsSync(file) ? file : undefined;
}

/** What AutoDev's config has that ours lacks. Nothing of ours is replaced. */
export function planImport(config: ConfigFile): Import {
  const file = autodevFile();
  if (!file) throw new PortholeError("not_found", "There is no ~/.autodev/config.yaml to import.");
  const theirs = parseConfig(readTextFile(file) ?? "", file, [theirSettings]).config as z.infer<
    typeof theirKeys
  >;
  const ours = config.of(agentSettings);
  const { mcpServers, servers } = config.of(mountSettings);
  const known = new Set([
    ...Object.keys(ours.acpAgents).map((key) => `acp:${key}`),
    ...ours.configs.map(({ name }) => `llm:${name}`),
    ...Object.keys({ ...mcpServers, ...servers }).map((name) => `mcp:${name}`),
  ]);
  const plan: Import = { edits: [], imported: [], skipped: [], corrections: [] };
  const take = (
    kind: string,
    name: string,
    path: ConfigEdit[0],
    written: unknown,
    convert: Conversion,
  ): boolean => {
    const id = `${kind}:${name}`;
    const note = (correction: string): void => void plan.corrections.push(`${name}: ${correction}`);
    try {
      if (!known.has(id)) {
        plan.edits.push([path, convert(withoutBlanks(written), note)]);
        plan.imported.push(id);
        known.add(id);
        return true;
      }
    } catch (error) {
      note(`left out. ${messageOf(error)}`);
    }
    plan.skipped.push(id);
    return false;
  };

  for (const [key, agent] of Object.entries(theirs.acpAgents ?? {}))
    take("acp", key, ["acpAgents", key], agent, convertAgent);
  let position = ours.configs.length;
  for (const model of theirs.configs ?? []) {
    const name = optionalText.safeParse(withoutBlanks(model).name).data ?? "(no name)";
    if (take("llm", name, ["configs", position], model, convertModel)) position += 1;
  }
  for (const [name, server] of Object.entries(theirs.mcpServers ?? {}))
    take("mcp", name, ["mcpServers", name], server, convertMount);
  for (const [key, kind] of [
    ["active", "llm"],
    ["activeAcpAgent", "acp"],
  ] as const)
    if (!ours[key] && known.has(`${kind}:${theirs[key]}`)) plan.edits.push([[key], theirs[key]]);
  return plan;
}

/** AutoDev writes every key, with a null or an empty text where it has no value. */
function withoutBlanks(written: unknown): Entry {
  return Object.fromEntries(
    Object.entries(written ?? {}).filter(([, value]) => value !== null && value !== ""),
  );
}

const convertAgent: Conversion = (entry, note) => {
  const { command, args } = validate(acpAgentSetting, entry, "agent");
  const preset = PRESETS.find(({ key }) => key === basename(command));
  const others = args.filter((word) => word !== "--acp");
  if (preset?.key === "kimi" && args.includes("--acp")) {
    note(`\`${command} --acp\` is now \`${command} acp\`.`);
    return { ...entry, args: [...others, "acp"] };
  }
  if (!preset || !WITH_ADAPTERS.includes(preset.key)) return entry;
  note(`\`${command}\` does not speak ACP, so it now runs ${preset.command} (${preset.install}).`);
  return { ...entry, command: preset.command, args: args.includes("--acp") ? others : [] };
};

const convertMount: Conversion = (entry) => {
  const mistake = mountSettings.keys.mcpServers.parse({ entry }).entry?.mistake;
  if (mistake) throw new Error(mistake.message);
  return entry;
};

const convertModel: Conversion = ({ maxTokens, ...entry }, note) => {
  const { provider } = validate(modelSetting, entry, "model");
  if (!PROVIDER_URLS.has(provider)) throw new Error(`Porthole does not have the provider ${provider}.`);
  // Ollama has the size that it was started with, whatever AutoDev was told.
  if (provider === "ollama" || !Number.isInteger(maxTokens) || Number(maxTokens) < SMALLEST_CONTEXT_SIZE)
    return entry;
  note("maxTokens is AutoDev's name for the context size, so it is now contextSize.");
  return { ...entry, contextSize: maxTokens };
};
