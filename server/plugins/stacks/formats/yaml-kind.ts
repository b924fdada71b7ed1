import { basename, join } from "node:path";
import { looseTextOf } from "../../../store/text-file";
import type { StackFormat } from "../definition";

export type YamlKind = "process-compose" | "pm2" | "docker-compose";

const topKey = (names: string): RegExp => new RegExp(`^(?:\\{\\s*)?["']?(?:${names})["']?[ \\t]*:`, "m");

/** The first that a file has tells its kind. An override file may have none of its tool's main keys. */
const SIGNS: [RegExp, YamlKind][] = [
  [topKey("[Pp]rocesses|PROCESSES"), "process-compose"],
  [topKey("services|include"), "docker-compose"],
  [topKey("apps|pm2|script|- +(?:script|name)"), "pm2"],
  [topKey("environment|env_cmds|vars|shell|extends|is_strict|log_\\w+"), "process-compose"],
  [topKey("volumes|networks|secrets|configs"), "docker-compose"],
];

/** Whose YAML file this is. Three tools read YAML, and two of them look for the same names. */
export function yamlKind(file: string): YamlKind | undefined {
  const name = basename(file).toLowerCase();
  if (!/\.ya?ml$/.test(name)) return undefined;
  if (name.includes("process-compose")) return "process-compose";
  if (name.includes("docker-compose")) return "docker-compose";
  const text = looseTextOf(file);
  const [, kind] = SIGNS.find(([sign]) => sign.test(text)) ?? [];
  if (kind) return kind;
  if (/^(ecosystem|pm2)\b/.test(name)) return "pm2";
  return /^compose\b/.test(name) ? "docker-compose" : "process-compose";
}

/** Each of a tool's usual files, with the first of its override files. Both lists are in its order of preference. */
export function discoverer(kind: YamlKind, usual: string[], overriding: string[]): StackFormat["discover"] {
  return (directory, names) => {
    const present = (wanted: string[]): string[] =>
      wanted
        .flatMap((one) => names.filter((name) => name.toLowerCase() === one))
        .map((name) => join(directory, name))
        .filter((file) => yamlKind(file) === kind);
    const overrides = present(overriding).slice(0, 1);
    return present(usual).map((file) => ({ file, overrides }));
  };
}
