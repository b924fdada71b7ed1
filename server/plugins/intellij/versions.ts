import type { PluginModel } from "../explorer/plugin";

const PLACEHOLDER = /^(SNAPSHOT|__BUILD_NUMBER__|__BUILD__)$/;
const WILDCARD = Number.MAX_SAFE_INTEGER;
const LAST_BRANCH = 2000;

const byNumbers = new Intl.Collator("en", { numeric: true });

/** Plugins' versions follow no scheme, so runs of digits are compared as numbers and the rest as text. */
export function isNewer(plugin: PluginModel, than: PluginModel): boolean {
  return byNumbers.compare(plugin.version ?? "", than.version ?? "") > 0;
}

type Range = Pick<PluginModel, "since_build" | "until_build">;

/** Why a plugin's range excludes a build, by the rules of the IDE's BuildNumber. Nothing excludes an unknown build. */
export function buildConflict({ since_build, until_build }: Range, build = ""): string | undefined {
  const own = parseBuild(build);
  if (!own) return undefined;
  // The IDE passes over a since-build that it cannot read, but not an until-build.
  const since = since_build && parseBuild(since_build, own);
  if (since && compareBuilds(since, own) > 0)
    return `needs build ${since_build} or later, and the IDE is build ${build}`;
  if (!until_build) return undefined;
  const until = parseBuild(until_build, own);
  if (!until) return `has the until-build "${until_build}", which is not a build number`;
  if (compareBuilds(until, own) >= 0) return undefined;
  return `is made for builds up to ${until_build}, and the IDE is build ${build}`;
}

/** A product's code, as in `IC-242.1`, counts for nothing. A wildcard is above every number, and ends the build. */
function parseBuild(text: string, own?: number[]): number[] | undefined {
  const code = text.replace(/^[^-]+-/, "");
  if (PLACEHOLDER.test(code)) return own;
  const parts: number[] = [];
  for (const part of code.split(".").filter(Boolean)) {
    const isWildcard = part === "*" || PLACEHOLDER.test(part);
    if (!isWildcard && !/^\d+$/.test(part)) return undefined;
    parts.push(isWildcard ? WILDCARD : Number(part));
    if (isWildcard) break;
  }
  const [first] = parts;
  if (first === undefined) return undefined;
  if (code.includes(".")) return parts;
  // A number alone is the start of a branch, unless it is so large that it is from before there were branches.
  return first <= LAST_BRANCH ? [first, 0] : [0, first];
}

/** Of two builds that start alike, the longer is the later. */
function compareBuilds(a: number[], b: number[]): number {
  const differences = a.map((part, place) => part - (b[place] ?? part));
  return differences.find(Boolean) ?? a.length - b.length;
}
