/** Which of a workspace's folders hold source, as against dependencies and what a build writes. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const NEVER_SOURCE = /^(\.(?!storybook$).*|node_modules|bower_components|venv|__pycache__)$/;
const OFTEN_WRITTEN = /^(dist|out|build|target|coverage|vendor)$/;
const SCRIPT_CONFIGS = ["tsconfig.json", "jsconfig.json"];
const MANIFESTS = [
  ...SCRIPT_CONFIGS,
  ..."package.json Cargo.toml go.mod pom.xml build.gradle build.gradle.kts CMakeLists.txt".split(" "),
  ..."pyproject.toml setup.py composer.json Gemfile".split(" "),
];

const hasAny = (folder: string, names: string[]): boolean =>
  names.some((name) => existsSync(join(folder, name)));

/** A build writes to the top of its project. So `src/build` is source, and so is a package that is named `build`. */
export function holdsSource(folder: string, roots: string[]): boolean {
  const [name, parent] = [basename(folder), dirname(folder)];
  if (NEVER_SOURCE.test(name)) return false;
  if (!OFTEN_WRITTEN.test(name) || hasAny(folder, SCRIPT_CONFIGS)) return true;
  return !roots.includes(parent) && !hasAny(parent, MANIFESTS);
}
