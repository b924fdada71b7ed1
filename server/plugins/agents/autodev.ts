import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { PortholeError } from "../../kernel/errors";
import type { ValuesOf } from "../../kernel/settings";
import type { ConfigEdit, ConfigFile } from "../../store/config-file";
import { parseConfig } from "../../store/config-parser";
import { readTextFile } from "../../store/text-file";
import { mountSettings } from "../mounts/plugin";
import { PRESETS } from "./presets";
import { agentSettings } from "./settings";

/** AutoDev's presets run these with `--acp`, a flag that they do not have. Each has an adapter instead. */
const WITH_ADAPTERS = ["codex", "claude"];

type Config = ValuesOf<typeof agentSettings> & ValuesOf<typeof mountSettings>;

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
  const parsed = parseConfig(readTextFile(file) ?? "", file, [agentSettings, mountSettings]);
  const theirs = parsed.config as Config;
  const ours: Config = { ...config.of(agentSettings), ...config.of(mountSettings) };
  const written = parsed.document.toJS() as Partial<Record<keyof Config, Record<string, object>>> | null;
  const plan: Import = { edits: [], imported: [], skipped: [], corrections: [] };
  const take = (id: string, isKnown: boolean, edit: ConfigEdit): void => {
    (isKnown ? plan.skipped : plan.imported).push(id);
    if (!isKnown) plan.edits.push(edit);
  };

  for (const [key, { command, args }] of Object.entries(theirs.acpAgents)) {
    const isKnown = Object.hasOwn(ours.acpAgents, key);
    const isBroken = WITH_ADAPTERS.includes(basename(command)) && args.includes("--acp");
    const preset = isBroken && !isKnown ? PRESETS.find((one) => one.key === basename(command)) : undefined;
    if (preset)
      plan.corrections.push(
        `${key}: \`${command} --acp\` does not exist, so it now runs ${preset.command} (${preset.install}).`,
      );
    const corrected = preset && { command: preset.command, args: args.filter((word) => word !== "--acp") };
    take(`acp:${key}`, isKnown, [["acpAgents", key], { ...written?.acpAgents?.[key], ...corrected }]);
  }
  let position = ours.configs.length;
  for (const [index, { name }] of theirs.configs.entries()) {
    const isKnown =
      ours.configs.some((model) => model.name === name) || plan.imported.includes(`llm:${name}`);
    take(`llm:${name}`, isKnown, [["configs", isKnown ? position : position++], written?.configs?.[index]]);
  }
  for (const name of Object.keys(theirs.mcpServers)) {
    take(`mcp:${name}`, Object.hasOwn(ours.mcpServers, name), [
      ["mcpServers", name],
      written?.mcpServers?.[name],
    ]);
  }
  for (const key of ["active", "activeAcpAgent"] as const)
    if (theirs[key] && !ours[key]) plan.edits.push([[key], theirs[key]]);
  return plan;
}
