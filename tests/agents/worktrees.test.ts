import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedAgent, TestChat } from "../support/chats";
import { sharedPorthole } from "../support/system";
import { git, makeWorktrees } from "../support/worktrees";

const porthole = sharedPorthole({
  config: JSON.stringify({ acpAgents: { plain: scriptedAgent("traceless") } }),
});
const FILES = {
  ".gitignore": ".env\nnode_modules/\n",
  name: "main",
  "web.cjs": `require("http").createServer((_, answer) => answer.end(require("fs").readFileSync("name")))
    .listen(process.env.PORTHOLE_PORT_WEB, "127.0.0.1", () => console.log("ready"));`,
  "process-compose.yaml":
    "processes:\n  web:\n    command: node web.cjs ${PORTHOLE_PORT_WEB}\n    ready_log_line: ready\n",
};
const COMMIT = "git -c user.name=A -c user.email=a@b commit -q --allow-empty -m Work";

async function chatApart(working_directory: string, more = {}) {
  const made = await porthole.call("agent_new_chat", {
    engine_id: "acp:plain",
    working_directory,
    worktree: true,
    ...more,
  });
  return Object.assign(new TestChat(porthole, made.chat_id, made.working_directory), made.worktree);
}

test("two chats work at once, each with its own branch, files, ports and preview", async () => {
  const [main] = makeWorktrees(porthole.project, "shop", FILES);
  const chats = await Promise.all([chatApart(main), chatApart(main, { branch: "fix/cart" })]);
  expect(chats.map(({ branch }) => branch)).toEqual([expect.stringMatching(/^chat-\w{6}$/), "fix/cart"]);
  await Promise.all(chats.map((chat) => chat.ask("shell", { command: "git branch --show-current > name" })));

  const previews = new Set();
  for (const chat of chats) {
    const { stack_id } = await porthole.call("stack_up", { file: chat.directory, wait: true });
    const { ports, services, ...stack } = await porthole.call("stack_status", { stack_id });
    expect(stack).toMatchObject({ project_name: "shop", branch: chat.branch });
    const [port] = Object.values(ports);
    expect(await (await fetch(`http://127.0.0.1:${Number(port)}`)).text()).toBe(`${chat.branch}\n`);
    previews.add((await porthole.call("preview_open", { process_id: services[0].process_id })).url);
    expect(await chat.call("agent_get_changes")).toEqual({
      turn: 1,
      turns_with_changes: [1],
      files: [expect.anything()],
    });
  }
  expect(previews.size).toBe(2);
  expect([git(main, "status", "--short"), git(main, "branch", "--show-current")]).toEqual(["", "main"]);
  await chats[0].call("agent_revert_changes");
  expect((await chats[0].call("agent_delete_chat")).kept_worktree.reason).toBe("Something still runs in it.");
});

test("a chat in a subfolder gets that folder of its worktree, and no hook runs", async () => {
  const [main] = makeWorktrees(porthole.project, "shop", FILES);
  mkdirSync(join(main, "web"));
  writeFileSync(join(main, ".git", "hooks", "post-checkout"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const chat = await chatApart(join(main, "web"));
  expect((await chat.ask("inspect")).cwd).toBe(join(chat.path, "web"));
  expect(readFileSync(join(chat.path, "name"), "utf8")).toBe("main");
});

test("what cannot have a worktree is refused, and leaves nothing", async () => {
  const [main] = makeWorktrees(porthole.project, "shop", FILES);
  const folder = mkdtempSync(join(porthole.project, "plain-"));
  await expect(chatApart(folder)).rejects.toThrow("is not in a git repository");
  git(folder, "init");
  await expect(chatApart(folder)).rejects.toThrow("has no commits yet");
  await expect(chatApart(main, { branch: "main" })).rejects.toThrow("There is a branch main already");
  for (const branch of ["--force", "a b", "a..b"])
    await expect(chatApart(main, { branch })).rejects.toThrow("not a valid name");
  await expect(chatApart(main, { branch: "main/sub" })).rejects.toThrow("Git could not make the worktree");
  await expect(chatApart(main, { branch: "x", worktree: false })).rejects.toThrow("Set worktree too");
  expect([git(main, "branch"), git(main, "worktree", "list").split("\n").length]).toEqual(["* main", 1]);
});

test.each([
  ["echo edit > name", "not committed"],
  ["echo new > file", "not committed"],
  [COMMIT, "on no other branch"],
  [`git checkout -q --detach && ${COMMIT}`, "no longer on"],
  ["echo KEY=1 > .env", "such as .env"],
  ["git update-index --assume-unchanged name && echo edit > name", "does not report"],
])("deleting a chat keeps its worktree after `%s`", async (command, reason) => {
  const [main] = makeWorktrees(porthole.project, "shop", FILES);
  const chat = await chatApart(main);
  execSync(command, { cwd: chat.path });
  const { path, branch } = chat;
  const kept_worktree = { path, branch, reason: expect.stringContaining(reason) };
  expect(await chat.call("agent_delete_chat")).toEqual({ kept_worktree });
  expect([existsSync(join(path, "name")), git(main, "branch", "--list", branch)]).toEqual([
    true,
    expect.stringContaining(branch),
  ]);
});

test("a worktree whose work is merged goes with its chat, and so does its branch", async () => {
  const [main] = makeWorktrees(porthole.project, "shop", FILES);
  const chat = await chatApart(main);
  await chat.ask("shell", { command: `mkdir node_modules; : > node_modules/a; ${COMMIT}` });
  git(main, "merge", chat.branch);
  expect(await chat.call("agent_delete_chat")).toEqual({});
  expect([existsSync(chat.path), git(main, "branch")]).toEqual([false, "* main"]);
});
