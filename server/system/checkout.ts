import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

export interface Checkout {
  /** The folder that has the `.git`. */
  root: string;
  /** What the repository is called: the name of its first checkout's folder, which all its worktrees share. */
  name: string;
  /** With a detached HEAD, the start of the commit's id. */
  branch?: string;
  /** It was made by `git worktree add`. */
  isLinked: boolean;
}

/** The git checkout that a folder is in. Git's files are read, since running git would run a stranger's config too. */
export function checkoutOf(folder: string): Checkout | undefined {
  // People keep their dotfiles in git, which says nothing of the projects below.
  if (folder === dirname(folder) || folder === homedir()) return undefined;
  const mark = join(folder, ".git");
  const pointer = /^gitdir: (.+)/.exec(firstLineOf(mark))?.[1];
  const gitFolder = pointer ? resolve(folder, pointer) : mark;
  const head = firstLineOf(join(gitFolder, "HEAD"));
  if (!head) return checkoutOf(dirname(folder));

  const common = firstLineOf(join(gitFolder, "commondir"));
  return {
    root: folder,
    name: common ? repositoryName(resolve(gitFolder, common)) : basename(folder),
    // A repository that keeps its references in a reftable has a HEAD of ".invalid".
    branch: /^ref: refs\/heads\/([^.].*)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0],
    isLinked: common !== "",
  };
}

/** From `shop/.git`, `shop/.bare` or `shop.git`. */
function repositoryName(gitFolder: string): string {
  const name = basename(gitFolder);
  return name.startsWith(".") ? basename(dirname(gitFolder)) : name.replace(/\.git$/, "");
}

/** Empty for anything but a small file that can be read. */
function firstLineOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > 4096) return "";
    return readFileSync(file, "utf8").split(/\r?\n/)[0] ?? "";
  } catch {
    return "";
  }
}
