import { spawnSync } from "node:child_process";
import { register } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import pTimeout from "p-timeout";
import { PACKAGE_ROOT } from "../../store/installation";
import type { Load } from "./crashes";
import { entryOf, type PluginSource } from "./discovery";

const IMPORT_PATIENCE_MS = 10_000;

const imported = new Set<string>();
let hooked = false;

/** The default export of a plugin's module, as its files are now. */
export async function importPlugin(source: PluginSource, load: Load): Promise<unknown> {
  const entry = entryOf(source);
  // The hook costs a thread, so only a second load pays for it.
  if (imported.has(entry) && !hooked) {
    register(pathToFileURL(join(PACKAGE_ROOT, "dist", "server", "reload-hook.js")));
    hooked = true;
  }
  imported.add(entry);

  // Node never forgets a module, so each load needs a URL of its own.
  const module = load.run(
    () => import(`${pathToFileURL(entry).href}?porthole-load=${load.number}`),
  ) as Promise<{
    default?: unknown;
  }>;
  const loaded = await pTimeout(module.catch(withPlace(entry)), {
    milliseconds: IMPORT_PATIENCE_MS,
    message: `Importing it took more than ${IMPORT_PATIENCE_MS / 1000} s.`,
  });
  return loaded.default;
}

/** A failed import does not say where a syntax error is, but Node's own check does. */
function withPlace(entry: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof SyntaxError)) throw error;
    const { stderr } = spawnSync(process.execPath, ["--check", entry], { encoding: "utf8", timeout: 5000 });
    const line = /:(\d+)\n/.exec(stderr)?.[1];
    throw line ? new Error(`${entry}, line ${line}: ${error.message}`) : error;
  };
}
