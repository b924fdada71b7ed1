import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import picomatch from "picomatch";
import { isWithin } from "../../../../system/paths";
import type { FileWatch, WatchRoot } from "../../definition";
import { type App, wordsOf } from "./schema";

/** pm2 has none, and would restart in the middle of a save. */
const DEBOUNCE_MS = 50;
const NEVER_WATCHED = ["*node_modules*", ".git"];
const DOTFILES = ".*";
/** A greater `depth` is written to mean no limit. */
const MAX_DEPTH = 50;

/** pm2's paths and patterns all start from the app's folder. */
export function watchOf(
  app: App,
  directory: string,
  shownPath: (path: string) => string | undefined,
): FileWatch | undefined {
  if (!app.watch) return undefined;
  const given = app.watch === true ? [] : [app.watch].flat();
  const wanted = given.filter((path) => !path.startsWith("!"));
  const ignore = app.watch_options?.ignored ?? app.ignore_watch;
  const ignored = [
    ...wordsOf(ignore),
    ...given.filter((path) => path.startsWith("!")).map((path) => path.slice(1)),
  ];
  const depth = Math.floor(Number(app.watch_options?.depth ?? Infinity));
  const tooDeep = depth >= 0 && depth < MAX_DEPTH ? [`.${"/*".repeat(depth + 2)}`] : [];

  const roots = (wanted.length > 0 ? wanted : ["."]).map((written): WatchRoot => {
    // A folder's own name may have brackets.
    const { base, glob } = existsSync(resolve(directory, written))
      ? { base: written, glob: "" }
      : picomatch.scan(written);
    const path = resolve(directory, base);
    return {
      path,
      shownPath: shownPath(written),
      include: glob ? [`./${glob}`] : [],
      exclude: [
        ...NEVER_WATCHED,
        ...tooDeep,
        ...(ignore === undefined ? [DOTFILES] : []),
        ...ignored.flatMap((pattern) => fromRoot(path, directory, pattern)),
      ],
    };
  });
  return { roots, debounceMs: app.watch_delay || DEBOUNCE_MS, cascade: false };
}

/** Nothing, if it concerns some other folder. */
function fromRoot(root: string, directory: string, pattern: string): string[] {
  if (pattern.startsWith("**/")) return [pattern];
  const path = resolve(directory, pattern);
  return path !== root && isWithin(path, root) ? [`./${relative(root, path)}`] : [];
}
