import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ProjectFiles } from "./project-files";

/** In the order in which VS Code prefers them. */
const MARKS = {
  npm: ["package-lock.json"],
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml", "shrinkwrap.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

const known = (name: unknown): string | undefined => Object.keys(MARKS).find((manager) => manager === name);

/** The command that runs a script of the package in `directory`. */
export function scriptWords(project: ProjectFiles, directory: string, script: string): string[] {
  const runner = script === "install" ? undefined : project.setting("npm.scriptRunner");
  if (runner === "node") return ["node", "--run", script];
  const manager = known(runner) ?? known(project.setting("npm.packageManager")) ?? detect(project, directory);
  const flags = project.setting("npm.runSilent") === true ? ["--silent"] : [];
  return script === "install" ? [manager, script, ...flags] : [manager, "run", ...flags, script];
}

/** The project's folder decides, as in VS Code. Failing that, the package's own does, or a workspace around it. */
function detect(project: ProjectFiles, directory: string): string {
  const manifestOf = (folder: string) => project.fieldsOf(join(folder, "package.json"));
  const managerOf = (folder: string): string | undefined => {
    const { packageManager } = manifestOf(folder);
    const marked = Object.entries(MARKS).find(([, files]) =>
      files.some((file) => existsSync(join(folder, file))),
    );
    return known(typeof packageManager === "string" && packageManager.split("@")[0]) ?? marked?.[0];
  };
  let manager = managerOf(project.folder) ?? managerOf(directory);
  for (let folder = directory; !manager && folder !== dirname(folder);) {
    folder = dirname(folder);
    const around = managerOf(folder);
    // pnpm lists its workspaces in a file of its own.
    if (around === "pnpm" || manifestOf(folder).workspaces) manager = around;
  }
  return manager ?? "npm";
}
