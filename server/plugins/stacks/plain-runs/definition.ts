import { existsSync } from "node:fs";
import picomatch from "picomatch";
import { PortholeError } from "../../../kernel/errors";
import { resolveTyped } from "../../../store/typed-path";
import type { LaunchRequest } from "../../processes/plugin";
import { plainService, type ServiceDefinition, type WatchRoot } from "../definition";
import { isGlob } from "../triggers/path-filter";
import { DEFAULT_DEBOUNCE_MS } from "../triggers/watched-files";

/** Only what supervision needs. How to launch it stays in the request. */
export function definitionOf({ name = "", policy }: LaunchRequest, directory: string): ServiceDefinition {
  const roots = policy?.watch.map((typed) => rootOf(typed, directory)) ?? [];
  const watch = { roots, debounceMs: DEFAULT_DEBOUNCE_MS, cascade: false, defaultExcludes: true };
  return {
    ...plainService(name, "", directory),
    restart: { when: policy?.restart ?? "no" },
    ...(roots.length > 0 && { watch }),
  };
}

/** A path with a star is a folder and a glob. Brackets alone are not, since folders such as pages/[id] have them. */
function rootOf(typed: string, directory: string): WatchRoot {
  const path = resolveTyped(directory, typed);
  if (!typed.includes("*") || existsSync(path)) return { path, include: [], exclude: [] };
  const { base, glob } = picomatch.scan(typed, { nonegate: true });
  if (!isGlob(glob))
    throw new PortholeError("invalid_input", `watch: ${typed} is not a path or a glob. Close its brackets.`);
  return { path: resolveTyped(directory, base), include: [glob], exclude: [] };
}
