/** Fills in the `${NAME}` references of a mount's settings. */
import { homedir } from "node:os";
import { loginEnvironmentIn } from "../processes/plugin";
import { mapValues } from "./json";
import type { Secrets } from "./secrets";
import { type McpServerSettings, webUrl } from "./settings";

const REFERENCE = /\$(\$?)\{([^{}]*)\}/g;
const VARIABLE = /^(?:env:)?([a-z_]\w*)(?::-(.*))?$/is;
/** VS Code asks its user or an extension for these. */
const EDITOR_ONLY = /^((input|command|config):[^-=?+]|workspaceFolder)/;

type Variables = Record<string, string | undefined>;

/** Each value that is filled in is added to `secrets`. */
export async function withVariables(
  settings: McpServerSettings,
  secrets: Secrets,
): Promise<McpServerSettings> {
  const hasReferences = JSON.stringify(settings).includes("${");
  const profile = hasReferences ? (await loginEnvironmentIn(homedir())).variables : {};
  const inherited: Variables = { userHome: homedir(), ...profile, ...process.env };

  const env = mapValues(settings.env, (value, name) => expand(value, `env.${name}`, inherited, secrets));
  const known = { ...inherited, ...env };
  const fill = (text: string, key: string): string => expand(text, key, known, secrets);
  const filled = {
    ...settings,
    env,
    command: settings.command && fill(settings.command, "command"),
    args: settings.args.map((word) => fill(word, "args")),
    cwd: settings.cwd && fill(settings.cwd, "cwd"),
    url: settings.url && fill(settings.url, "url"),
    headers: mapValues(settings.headers ?? {}, (value, name) => fill(value, `headers.${name}`)),
  };
  if (filled.url !== undefined) {
    if (!webUrl.safeParse(filled.url).success)
      throw new Error("With its variables filled in, its url is not an http or https URL.");
    secrets.addUrl(new URL(filled.url));
  }
  for (const [name, value] of [...Object.entries(env), ...Object.entries(filled.headers)])
    secrets.addSetting(name, value);
  secrets.addArguments(filled.args);
  return filled;
}

function expand(text: string, key: string, variables: Variables, secrets: Secrets): string {
  return text.replaceAll(REFERENCE, (reference, escape: string, inside: string) => {
    if (escape) return reference.slice(1);
    const [, name, fallback] = VARIABLE.exec(inside) ?? [];
    const value = name && Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (name && value) secrets.addVariable(name, value);
    const result = value || (fallback ?? value);
    if (result !== undefined) return result;

    if (EDITOR_ONLY.test(inside)) {
      const fix = "Write the value there, or ${NAME} for an environment variable.";
      throw new Error(`Its ${key} has ${reference}, which only an editor can fill in. ${fix}`);
    }
    // Such as a shell's ${file%.txt}, in a script that the mount runs.
    if (!name) return reference;
    const fix = `Export it in your login profile, give a default with \${${name}:-default}, or write $${reference} to keep the text.`;
    throw new Error(`Its ${key} needs the variable ${name}, which is not set. ${fix}`);
  });
}
