import { basename } from "node:path";
import picomatch from "picomatch";
import type { WatchRoot } from "../definition";

// Both lists are process-compose's, so that a file means the same here.
const USUAL_FOLDERS = new Set(
  [
    ".git .hg .svn .idea .vscode .direnv .terraform .gradle .next .nuxt",
    "node_modules vendor .venv venv __pycache__ .mypy_cache .pytest_cache",
    "target dist build bin result",
  ].flatMap((line) => line.split(" ")),
);
const USUAL_FILES = /(\.(log|log\.gz|swp|swx|tmp)|~)$|^(\.#.*|#.*#|4913|\.DS_Store)$/s;
const GLOB_OPTIONS = { dot: true, posix: true, nonegate: true, noextglob: true, strictBrackets: true };
const MAX_GLOB_LENGTH = 1000;

/** Both take a path from the root. */
export interface PathFilter {
  entersFolder(path: string): boolean;
  takesFile(path: string): boolean;
}

export function pathFilter({ include, exclude }: WatchRoot, defaultExcludes = false): PathFilter {
  const [isIncluded, isExcluded] = [anyOf(include), anyOf(exclude)];
  return {
    entersFolder: (path) => !(defaultExcludes && USUAL_FOLDERS.has(basename(path))) && !isExcluded(path),
    takesFile: (path) =>
      !(defaultExcludes && USUAL_FILES.test(basename(path))) &&
      !isExcluded(path) &&
      (include.length === 0 || isIncluded(path)),
  };
}

export function isGlob(glob: string): boolean {
  try {
    return glob.length <= MAX_GLOB_LENGTH && Boolean(compile(glob));
  } catch {
    return false;
  }
}

function anyOf(globs: string[]): (path: string) => boolean {
  const tests = globs.filter(isGlob).map((glob) => {
    const matches = compile(glob);
    return glob.includes("/") ? matches : (path: string) => matches(basename(path));
  });
  return (path) => tests.some((matches) => matches(path));
}

function compile(glob: string): (path: string) => boolean {
  // picomatch would read these as in a regular expression, and folders such as app/(shop) have them.
  const literal = glob.replaceAll(/\\.|[()|]/g, (sign) => (sign.length === 1 ? `\\${sign}` : sign));
  return picomatch(literal.replace(/(?<=.)\/$/, ""), GLOB_OPTIONS);
}
