import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import pLimit from "p-limit";
import { messageOf, PortholeError } from "../../kernel/errors";
import { checkoutOf } from "../../system/checkout";
import { loginEnvironmentIn, overInherited } from "../processes/plugin";
import { GENERATED_FOLDERS } from "./files";
import { git, GitRefusal, unlessRefused } from "./git";
import type { Worktree } from "./schemas";

/** Git can trip over a worktree that another git is still making. */
const oneAtATime = pLimit(1);

/** Git as the user has it, since a checkout may need their filters, such as Git LFS. */
async function gitIn(cwd: string): Promise<(...args: string[]) => Promise<string>> {
  const inherited = overInherited((await loginEnvironmentIn(cwd)).variables, {});
  // These would lead it to another repository.
  const env = { ...inherited, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  return async (...args) => (await git(args, { cwd, env })).toString().replace(/\n$/, "");
}

/** Checks out the HEAD of `source`'s repository on a new branch, in `parent`. `directory` is its twin of `source`. */
export async function addWorktree(
  source: string,
  { parent, id, branch = `chat-${id}` }: { parent: string; id: string; branch?: string },
): Promise<{ worktree: Worktree; directory: string }> {
  const real = await realpath(source);
  const checkout = checkoutOf(real);
  if (!checkout)
    throw new PortholeError(
      "invalid_input",
      `${source} is not in a git repository, so it can have no worktree.`,
    );
  const run = await gitIn(checkout.root);
  const succeeds = async (...args: string[]): Promise<boolean> =>
    (await run(...args).catch(unlessRefused)) !== undefined;
  await mkdir(parent, { recursive: true, mode: 0o700 });
  // Compose names its project after the folder, so no two may share a name.
  const path = join(await realpath(parent), `${checkout.name}-${id}`);
  try {
    await run("rev-parse", "--git-dir");
    if (!(await succeeds("rev-parse", "--verify", "HEAD^{commit}")))
      throw new PortholeError(
        "invalid_input",
        `${checkout.root} has no commits yet. A worktree starts from one.`,
      );
    if (branch.startsWith("-") || !(await succeeds("check-ref-format", `refs/heads/${branch}`)))
      throw new PortholeError("invalid_input", `${JSON.stringify(branch)} is not a valid name for a branch.`);
    if (await succeeds("show-ref", "--verify", `refs/heads/${branch}`))
      throw new PortholeError("conflict", `There is a branch ${branch} already. Choose another name.`);
    await oneAtATime(() => run("worktree", "add", "--quiet", "-b", branch, path, "HEAD"));
  } catch (error) {
    if (!(error instanceof GitRefusal)) throw error;
    throw new PortholeError("invalid_input", `Git could not make the worktree: ${error.message}`);
  }
  const directory = join(path, relative(checkout.root, real));
  await mkdir(directory, { recursive: true });
  return { worktree: { path, branch }, directory };
}

/** Removes a worktree and its branch if nothing would be lost. Otherwise it resolves with the reason to keep them. */
export async function removeWorktree(worktree: Worktree): Promise<string | undefined> {
  const { path, branch } = worktree;
  if (!existsSync(path)) return undefined;
  try {
    const run = await gitIn(path);
    const reason = await workIn(worktree, run);
    if (reason) return reason;
    const inRepository = await gitIn(resolve(path, await run("rev-parse", "--git-common-dir")));
    await oneAtATime(() => inRepository("worktree", "remove", path));
    // It is refused if someone has checked it out elsewhere, and is then theirs.
    await inRepository("branch", "-D", branch).catch(unlessRefused);
    return undefined;
  } catch (error) {
    return `Git could not remove it: ${messageOf(error)}`;
  }
}

async function workIn(
  { path, branch }: Worktree,
  run: Awaited<ReturnType<typeof gitIn>>,
): Promise<string | undefined> {
  const checkout = checkoutOf(path);
  if (checkout?.root !== path || checkout.branch !== branch) return `It is no longer on ${branch}.`;
  const status = await run(
    "status",
    "--porcelain",
    "-z",
    "-unormal",
    "--ignored=matching",
    "--ignore-submodules=none",
  );
  const entries = status.split("\0").filter(Boolean);
  if (entries.some((entry) => !entry.startsWith("!! "))) return "It has changes that are not committed.";
  if (await run("rev-list", "-1", "HEAD", "--not", `--exclude=${branch}`, "--branches", "--remotes"))
    return "It has commits that are on no other branch.";
  const ignored = entries
    .map((entry) => entry.slice(3))
    .find((one) => !GENERATED_FOLDERS.includes(basename(one)));
  if (ignored) return `It has ignored files, such as ${ignored}.`;
  // Those that are marked assume-unchanged or skip-worktree.
  if (/^[a-zS] /m.test(await run("ls-files", "-v"))) return "It has files whose changes git does not report.";
  return undefined;
}
