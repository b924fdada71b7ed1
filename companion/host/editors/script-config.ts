/** Which files a tsconfig.json or jsconfig.json takes in. TypeScript's server cannot be asked through the editor. */
import { basename, dirname, join, resolve } from "node:path";
import { textOf } from "./documents";

export type Membership = (path: string) => boolean;

interface Config {
  files?: unknown;
  include?: unknown;
  exclude?: unknown;
  references?: { path?: unknown }[];
  compilerOptions?: { allowJs?: boolean; checkJs?: boolean };
}

const STRING = String.raw`("(?:[^"\\]|\\.)*")`;
const COMMENT = new RegExp(String.raw`${STRING}|//.*|/\*[^]*?\*/`, "g");
const LAST_COMMA = new RegExp(String.raw`${STRING}|,(?=\s*[\]}])`, "g");
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]" };

/** The config's own project, and those that it refers to in the same folder, such as tsconfig.node.json. */
export async function projectsIn(path: string): Promise<Membership[]> {
  const config = await read(path);
  const references = Array.isArray(config.references) ? config.references : [];
  const beside = references
    .map((reference) => resolve(dirname(path), String(reference?.path)))
    .filter((other) => other.endsWith(".json") && dirname(other) === dirname(path));
  const others = await Promise.all(beside.map(async (other) => membershipOf(other, await read(other))));
  return [membershipOf(path, config), ...others];
}

/** TypeScript takes a config that it cannot read for an empty one, too. */
async function read(path: string): Promise<Config> {
  try {
    const text = (await textOf(path)).replaceAll(COMMENT, "$1").replaceAll(LAST_COMMA, "$1");
    return (JSON.parse(text) as Config | null) ?? {};
  } catch {
    return {};
  }
}

/** It does not follow `extends`. */
function membershipOf(path: string, { files, include, exclude, compilerOptions }: Config): Membership {
  const matcher = (patterns: unknown): Membership => {
    const expressions = (Array.isArray(patterns) ? patterns : []).map((one) =>
      expressionOf(dirname(path), one),
    );
    return (file) => expressions.some((expression) => expression.test(`${file}/`));
  };
  const isListed = matcher(files);
  const isIncluded = matcher(include ?? (files ? [] : ["."]));
  const isExcluded = matcher(exclude);
  const takesJs = compilerOptions?.allowJs ?? compilerOptions?.checkJs ?? basename(path) === "jsconfig.json";
  return (file) =>
    isListed(file) || ((takesJs || /tsx?$/.test(file)) && isIncluded(file) && !isExcluded(file));
}

/** A pattern that matches a folder matches all that is in it. */
function expressionOf(folder: string, pattern: unknown): RegExp {
  const source = join(resolve(folder, String(pattern).replace("${configDir}", ".")), "/").replaceAll(
    /\*\*\/|[*?\\^$.+()[\]{}|]/g,
    (special) => WILDCARDS[special] ?? `\\${special}`,
  );
  return new RegExp(`^${source}`);
}
