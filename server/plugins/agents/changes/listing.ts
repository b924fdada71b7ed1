import { existsSync } from "node:fs";
import { basename } from "node:path";
import { gitFilesOf } from "../../../system/checkout";
import { GENERATED_FOLDERS } from "../files";
import { git, unlessRefused } from "../git";
import { foldersAbove, type RawPath } from "./tree";

export interface Listing {
  /** Some may be missing, and a nested repository is listed as one entry. */
  paths: RawPath[];
  /** Files, and folders that are ignored whole. */
  ignored: RawPath[];
}

/**
 * What git tracks in a folder or would offer to add, whether or not the folder is in a checkout. Git runs on
 * `emptyRepository`, so it only reads the checkout's index and ignore rules, and never its config.
 */
export async function listFolder(
  folder: string,
  emptyRepository: string,
  signal: AbortSignal,
): Promise<Listing> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const run = (args: string[], root: string, GIT_INDEX_FILE?: string): Promise<Buffer> => {
    const env = {
      PATH,
      HOME,
      XDG_CONFIG_HOME,
      GIT_DIR: emptyRepository,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE,
    };
    return git(args, { cwd: folder, env, signal });
  };

  const around = gitFilesOf(folder);
  // Whoever works in an ignored folder, such as tmp/, means its files.
  const isIgnored =
    around &&
    around.root !== folder &&
    (await run(["check-ignore", "--quiet", `../${basename(folder)}`], around.root).catch(unlessRefused));
  const checkout = isIgnored ? undefined : around;
  const rules = [
    "--exclude-standard",
    ...GENERATED_FOLDERS.map((name) => `--exclude=${name}`),
    ...(checkout && existsSync(checkout.exclude) ? [`--exclude-from=${checkout.exclude}`] : []),
  ];
  const list = async (...flags: string[]): Promise<RawPath[]> => {
    const [args, root] = [["ls-files", "-z", "--others", ...rules, ...flags], checkout?.root ?? folder];
    // A split or sparse index cannot be read apart from its repository.
    const output = (await run(args, root, checkout?.index).catch(unlessRefused)) ?? (await run(args, root));
    return output
      .toString("latin1")
      .split("\0")
      .filter(Boolean)
      .map((path) => path.replace(/\/$/, ""));
  };

  const [paths, ignored] = await Promise.all([list("--cached"), list("--ignored", "--directory")]);
  // Git also lists a folder that merely has nothing but ignored files so far.
  const holders = new Set(ignored.flatMap(foldersAbove));
  return { paths, ignored: ignored.filter((path) => !holders.has(path)) };
}
