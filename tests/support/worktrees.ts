import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

const SETTINGS = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"];

export function git(cwd: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const flags = SETTINGS.flatMap((setting) => ["-c", setting]);
  return execFileSync("git", [...flags, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A real repository on the branch main. Gives its folder, and that of a worktree for each other branch. */
export function makeWorktrees(
  parent: string,
  name: string,
  files: Record<string, string>,
  branches: string[] = [],
) {
  const main = join(mkdtempSync(join(parent, "code-")), name);
  mkdirSync(main);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(main, file), content);
  git(main, "init", "-b", "main");
  git(main, "add", ".");
  git(main, "commit", "--allow-empty", "-m", "Start");
  const linked = branches.map((branch, place) => {
    const folder = `${main}-${place + 2}`;
    git(main, "worktree", "add", "-b", branch, folder);
    return folder;
  });
  return [main, ...linked];
}

/** A program that Porthole does not know, on a port. */
export async function strangerOn(port: number) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  return server;
}
