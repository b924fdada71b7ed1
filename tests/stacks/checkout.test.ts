import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { checkoutOf } from "../../server/system/checkout";
import { ROOT } from "../support/porthole";
import { git, makeWorktrees } from "../support/worktrees";

const root = realpathSync(mkdtempSync(join(tmpdir(), "porthole-checkouts-")));
afterAll(() => rmSync(root, { recursive: true }));

test("worktrees share their repository's name, and each has its branch, from a subfolder too", () => {
  const [main, linked] = makeWorktrees(root, "shop", {}, ["fix/çart"]);
  mkdirSync(join(linked, "src"));
  expect(checkoutOf(main)).toEqual({ root: main, name: "shop", branch: "main", isLinked: false });
  const expected = { root: linked, name: "shop", branch: "fix/çart", isLinked: true };
  expect(checkoutOf(join(linked, "src"))).toEqual(expected);

  writeFileSync(join(linked, ".git"), "gitdir: ../shop/.git/worktrees/shop-2\r\n");
  expect(checkoutOf(linked)).toEqual(expected);
  expect(checkoutOf(root)).toBeUndefined();
});

test("a detached HEAD gives its commit, unless a branch is being rebased", () => {
  const [main] = makeWorktrees(root, "shop", {});
  git(main, "commit", "--allow-empty", "-m", "More");
  expect(() => git(main, "rebase", "--keep-empty", "--exec", "false", "HEAD~")).toThrow("false");
  expect(readFileSync(join(main, ".git", "HEAD"), "utf8")).toMatch(/^[\da-f]{40}/);
  expect(checkoutOf(main).branch).toBe("main");
  git(main, "rebase", "--abort");
  git(main, "checkout", "--detach");
  expect(checkoutOf(main).branch).toBe(git(main, "rev-parse", "HEAD").slice(0, 7));
});

test.each(["blog.git", "blog/.bare"])("a worktree of the bare repository %s is named after it", (bare) => {
  const [origin] = makeWorktrees(root, "origin", {});
  const [repository, worktree] = [join(origin, "..", bare), join(origin, "..", "draft")];
  git(root, "clone", "--bare", origin, repository);
  git(repository, "worktree", "add", "-b", "draft", worktree);
  expect(checkoutOf(worktree)).toEqual({ root: worktree, name: "blog", branch: "draft", isLinked: true });
  expect(checkoutOf(repository)).toBeUndefined();
});

test("a submodule is a checkout of its own, and so is a worktree within another", () => {
  const [[main], [library]] = [makeWorktrees(root, "shop", {}), makeWorktrees(root, "library", {})];
  git(main, "submodule", "add", library, "vendor/cart");
  git(main, "worktree", "add", "-b", "inner", ".worktrees/inner");
  const cart = join(main, "vendor", "cart");
  expect(checkoutOf(cart)).toEqual({ root: cart, name: "cart", branch: "main", isLinked: false });
  expect(checkoutOf(join(main, ".worktrees", "inner"))).toMatchObject({ name: "shop", branch: "inner" });
});

test("a worktree that git has forgotten does not pass for the checkout around it", () => {
  const [main] = makeWorktrees(root, "shop", {});
  git(main, "worktree", "add", "-b", "inner", "inner");
  rmSync(join(main, ".git", "worktrees"), { recursive: true });
  expect(checkoutOf(join(main, "inner"))).toBeUndefined();
});

// Git 2.56 wrote these, since the one on the PATH may be too old to.
test.each([
  ["sha1-branch", "fix/cart"],
  ["sha256-detached", "ad2476a"],
])("the reftable %s gives %s, and nothing once it is cut short", (fixture, branch) => {
  const folder = join(root, fixture);
  const tables = join(folder, ".git", "reftable");
  cpSync(join(ROOT, "tests", "fixtures", "reftables", fixture), tables, { recursive: true });
  writeFileSync(join(folder, ".git", "HEAD"), "ref: refs/heads/.invalid\n");
  expect(checkoutOf(folder).branch).toBe(branch);
  for (const name of readFileSync(join(tables, "tables.list"), "utf8").trim().split("\n"))
    truncateSync(join(tables, name), 30);
  expect(checkoutOf(folder)).toEqual({ root: folder, name: fixture, branch: undefined, isLinked: false });
});
