import { join } from "node:path";
import { join as joinWords } from "shlex";
import { z } from "zod";
import { validate } from "../../kernel/validate";
import { readTextFile } from "../../store/text-file";
import { scriptWords } from "./package-manager";
import { ProjectFiles } from "./project-files";

const manifest = z.object({ scripts: z.record(z.string(), z.unknown()).nullish() });

export interface PackageScript {
  name: string;
  command: string;
  script: string;
}

/** The scripts of a directory's package.json, less the hooks that run by themselves. */
export function packageScripts(directory: string): PackageScript[] {
  const content: unknown = JSON.parse(readTextFile(join(directory, "package.json")) ?? "{}");
  const scripts = validate(manifest, content, "package.json").scripts ?? {};
  const project = new ProjectFiles(directory);
  const isHook = (name: string): boolean => {
    const [, main] = /^(?:pre|post)(.+)$/.exec(name) ?? [];
    return (
      main !== undefined && (Object.hasOwn(scripts, main) || /^(install|pack|publish(Only)?)$/.test(main))
    );
  };
  // JSON has no comments, so people write them under a key such as "//", as text or as a list.
  return Object.entries(scripts).flatMap(([name, script]) =>
    typeof script !== "string" || name.startsWith("//") || isHook(name)
      ? []
      : [{ name, command: joinWords(scriptWords(project, directory, name)), script }],
  );
}
