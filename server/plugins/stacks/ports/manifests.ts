/** A command such as `cd web && npm run dev` leaves it to a script in some package.json to name a port. */
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { looseTextOf } from "../../../store/text-file";
import type { ServiceDefinition } from "../definition";

/** Each file is watched, and each look asks the disk. */
const MAX_PACKAGES = 200;
const MAX_LOOKS = 5000;

const patterns = z.array(z.string());
const packageList = z.object({ packages: patterns }).transform(({ packages }) => packages);
const manifest = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  workspaces: patterns.or(packageList).catch([]),
});

/** Those of the services' directories, of the folders that their commands and scripts name, and of workspaces. */
export function manifestsOf(services: ServiceDefinition[]): string[] {
  const folders = new Set(services.map(({ directory }) => directory));
  const most = folders.size + MAX_PACKAGES;
  const seen = new Set<string>();
  const consider = (candidates: Iterable<string>): void => {
    for (const folder of candidates) {
      if (folders.size >= most || seen.size >= MAX_LOOKS) return;
      if (!seen.has(folder) && existsSync(join(folder, "package.json"))) folders.add(folder);
      seen.add(folder);
    }
  };
  for (const { script, directory } of services) consider(pathsIn(script, directory));
  // The loop goes on to the folders that it adds.
  for (const folder of folders) {
    const own = contentOf(join(folder, "package.json"), JSON.parse, manifest);
    if (!own) continue;
    for (const script of Object.values(own.scripts)) consider(pathsIn(script, folder));
    const ofPnpm = contentOf(
      join(folder, "pnpm-workspace.yaml"),
      (text) => parse(text, { logLevel: "error" }),
      packageList,
    );
    for (const pattern of [...own.workspaces, ...(ofPnpm ?? [])]) consider(matchesOf(pattern, folder));
  }
  return Array.from(folders, (folder) => join(folder, "package.json"));
}

/** Every word counts, since each package manager has its own flags for a folder. */
function* pathsIn(script: string, directory: string): Generator<string> {
  let [current, previous] = [directory, ""];
  for (const [, , quoted, bare] of script.matchAll(/(["'])([^"'\n]*)\1|([^\s"'=;&|()<>]+)/g)) {
    const word = quoted ?? bare ?? "";
    // Quotes hold either a path with spaces or another command.
    if (quoted) yield* pathsIn(quoted, current);
    yield resolve(directory, word);
    yield resolve(current, word);
    if (previous === "cd") current = resolve(current, word);
    previous = word;
  }
}

/** For `web`, or `packages/*`. */
function matchesOf(pattern: string, folder: string): string[] {
  const parent = /^(.*?)\*+\/?$/.exec(pattern)?.[1];
  if (parent === undefined) return [resolve(folder, pattern)];
  try {
    return readdirSync(resolve(folder, parent))
      .toSorted()
      .map((name) => resolve(folder, parent, name));
  } catch {
    return [];
  }
}

/** A broken file is for its package manager to report. */
function contentOf<Content>(
  file: string,
  read: (text: string) => unknown,
  schema: z.ZodType<Content>,
): Content | undefined {
  try {
    return schema.parse(read(looseTextOf(file)));
  } catch {
    return undefined;
  }
}
