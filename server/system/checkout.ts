import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { reftableHead, tableListIn } from "./reftable";

/** The file HEAD of a repository that keeps its references in a reftable. */
const REFTABLE_HEAD = "ref: refs/heads/.invalid";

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
  const found = gitFolderOf(folder);
  if (!found) return undefined;
  const { root, gitFolder, head } = found;
  const common = firstLineOf(join(gitFolder, "commondir"));
  return {
    root,
    name: common ? repositoryName(resolve(gitFolder, common)) : basename(root),
    branch: branchOf(gitFolder, head === REFTABLE_HEAD ? reftableHead(gitFolder) : head),
    isLinked: common !== "",
  };
}

/** The file that changes when a folder's branch does. */
export function headFileOf(folder: string): string | undefined {
  const found = gitFolderOf(folder);
  return (
    found && (found.head === REFTABLE_HEAD ? tableListIn(found.gitFolder) : join(found.gitFolder, "HEAD"))
  );
}

/** The files that say what the checkout around a folder tracks, and what it ignores besides its `.gitignore`s. */
export function gitFilesOf(folder: string): { root: string; index: string; exclude: string } | undefined {
  const found = gitFolderOf(folder);
  if (!found) return undefined;
  const { root, gitFolder } = found;
  const common = resolve(gitFolder, firstLineOf(join(gitFolder, "commondir")));
  return { root, index: join(gitFolder, "index"), exclude: join(common, "info", "exclude") };
}

function gitFolderOf(folder: string): { root: string; gitFolder: string; head: string } | undefined {
  // People keep their dotfiles in git, which says nothing of the projects below.
  if (folder === dirname(folder) || folder === homedir()) return undefined;
  const mark = join(folder, ".git");
  const pointer = /^gitdir: (.+)/.exec(firstLineOf(mark))?.[1];
  const gitFolder = pointer ? resolve(folder, pointer) : mark;
  const head = firstLineOf(join(gitFolder, "HEAD"));
  if (head) return { root: folder, gitFolder, head };
  // A worktree that git has pruned is no part of the checkout around it.
  return pointer ? undefined : gitFolderOf(dirname(folder));
}

function branchOf(gitFolder: string, head: string): string | undefined {
  const commit = /^[\da-f]{7}/.exec(head)?.[0];
  // A rebase detaches HEAD until it ends.
  const rebased = commit
    ? ["rebase-merge", "rebase-apply"].map((one) => firstLineOf(join(gitFolder, one, "head-name")))
    : [];
  return /^(?:ref: )?refs\/heads\/(.+)/.exec(rebased.find(Boolean) ?? head)?.[1] ?? commit;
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
