import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatIn, scriptedAgent, type TestChat } from "../support/chats";
import { type Porthole, startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";
import { git, makeWorktrees } from "../support/worktrees";

const config = JSON.stringify({ acpAgents: { plain: scriptedAgent("traceless", "resume") } });
const porthole = sharedPorthole({ config });

const sh = (cwd: string, command: string) =>
  execFileSync("sh", ["-ec", command], { cwd, encoding: "latin1" });
/** Each entry's type, mode, name, target and bytes. */
const contentsOf = (folder: string) =>
  sh(folder, `find . -printf '%y %m %p %l\\n' -type f -exec cksum {} \\;`).split("\n").toSorted();
const read = (chat: TestChat, path: string) => readFileSync(join(chat.directory, path), "utf8");
const run = (chat: TestChat, command: string) => chat.ask("shell", { command });
const write = (chat: TestChat, path: string, content: string) =>
  chat.ask("call", { method: "fs/write_text_file", params: { path: join(chat.directory, path), content } });
const changed = async (chat: TestChat, input = {}) =>
  (await chat.call("agent_get_changes", input)).files.map(({ change, path }) => `${change} ${path}`);
const revert = (chat: TestChat, input = {}) => chat.call("agent_revert_changes", input);

function inFolder(setUp: string, server: Porthole = porthole) {
  const folder = mkdtempSync(join(server.project, "plain-"));
  sh(folder, setUp);
  return chatIn(server, "acp:plain", folder);
}

function inCheckout(files: Record<string, string>, setUp = "true", below = "") {
  const [root] = makeWorktrees(porthole.project, "shop", files);
  sh(root, setUp);
  return chatIn(porthole, "acp:plain", join(root, below));
}

test("a deleted folder comes back with its permissions", async () => {
  const chat = await inFolder(
    "mkdir -p keys/team; echo a > keys/team/a; chmod 700 keys; chmod 775 keys/team",
  );
  const before = contentsOf(chat.directory);
  await run(chat, "rm -r keys");
  await revert(chat);
  expect(contentsOf(chat.directory)).toEqual(before);
});

test("each turn has its own files and diffs, and is reverted by file or whole", async () => {
  const chat = await inFolder("printf 'one\\ntwo\\n' > a.txt; echo old > gone.txt");
  await run(chat, "sed -i s/two/2/ a.txt; rm gone.txt; mkdir -p new/deep; printf hi > new/deep/b.txt");
  await chat.ask("inspect");
  expect(await chat.call("agent_get_changes")).toEqual({ turn: 2, turns_with_changes: [1], files: [] });
  await expect(revert(chat)).rejects.toThrow("Turn 2 changed no files. The turns with changes are: 1.");
  await expect(changed(chat, { turn: 3 })).rejects.toThrow("There is no turn 3");
  expect((await chat.call("agent_get_changes", { turn: 1 })).files).toMatchObject([
    {
      path: "a.txt",
      change: "modified",
      diff: "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n",
    },
    { path: "gone.txt", change: "deleted", diff: "--- a/gone.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-old\n" },
    { path: "new/deep/b.txt", change: "added", diff: expect.stringContaining("+hi\n\\ No newline") },
  ]);

  expect(await revert(chat, { turn: 1, paths: ["./a.txt"] })).toEqual({
    turn: 1,
    reverted: ["a.txt"],
    skipped: [],
  });
  expect([read(chat, "a.txt"), read(chat, "new/deep/b.txt")]).toEqual(["one\ntwo\n", "hi"]);
  const { changes } = (await chat.timeline()).items[0];
  expect(changes).toEqual({ turn: 1, files: 3, added_lines: 2, removed_lines: 2, reverted_files: 1 });
  expect((await revert(chat, { turn: 1 })).reverted).toEqual(["gone.txt", "new/deep/b.txt"]);
  expect(readdirSync(chat.directory)).toEqual(["a.txt", "gone.txt"]);

  const told = (await chat.ask("inspect")).prompt.map(({ text }) => text);
  expect(told).toEqual([expect.stringContaining("a.txt"), expect.stringContaining("gone.txt"), "inspect {}"]);
  expect((await chat.ask("inspect")).prompt).toHaveLength(1);
  const { entries } = await porthole.call("audit_list", { tool: "chat_revert" });
  expect(entries[0]).toMatchObject({
    user: "owner",
    details: { turn: 1, files: "gone.txt, new/deep/b.txt" },
  });
});

test("files of every kind come back exactly, whatever git is told to do with them", async () => {
  const chat = await inCheckout(
    { ".gitattributes": "* text=auto eol=lf ident filter=spy\n" },
    String.raw`git config core.autocrlf true
    for key in filter.spy.clean filter.spy.smudge core.fsmonitor; do git config $key "touch $PWD/ran; cat"; done
    printf 'a\r\n$Id$\r\n' > crlf; printf '\357\273\277bom\n' > bom; printf 'caf\351\n' > latin; printf '\0\1' > binary
    echo x > tool; chmod 755 tool; echo key > secret; chmod 600 secret; ln -s crlf link; : > empty; echo r > named
    echo 1 > "$(printf 'bad\377')"; echo 1 > "$(printf 'new\nline')"; echo 1 > '-é *"'; mkfifo pipe
    mkdir folder was-empty; echo 1 > folder/inner; echo 1 > file
    git init -q nested; echo 1 > nested/a`,
  );
  const before = contentsOf(chat.directory);
  await run(
    chat,
    String.raw`printf 'a\n' > crlf; echo > bom; printf 'caf\350\n' > latin; printf '\0\2' > binary; chmod 644 tool
    rm secret empty; ln -sf bom link; mv named renamed; for f in bad* new* ./-*; do echo 2 > "$f"; done
    rm -r folder file; ln -s nested folder; mkdir file; echo 1 > file/inner; echo 1 > was-empty/a; echo 2 > nested/a`,
  );
  const { files } = await chat.call("agent_get_changes");
  const diffs = Object.fromEntries(files.map(({ path, diff }) => [path, diff]));
  expect(files).toHaveLength(19);
  expect(diffs).toMatchObject({
    binary: expect.stringContaining("Binary files differ"),
    latin: expect.stringContaining("-café\n+cafè"),
    tool: expect.stringContaining("old mode 100755\nnew mode 100644"),
    "nested/a": expect.stringContaining("-1\n+2"),
  });
  await revert(chat, { paths: ["bad\\xff"] });
  await revert(chat);
  expect(contentsOf(chat.directory)).toEqual(before);
});

test("the user's own work and repository stay as they are, even if the agent commits", async () => {
  const chat = await inCheckout(
    { a: "1\n", b: "1\n" },
    "echo staged >> a; git add a; echo dirty >> a; echo mine > untracked; echo dirty >> b",
  );
  await run(
    chat,
    "echo agent >> a; echo agent >> untracked; git -c user.name=A -c user.email=a@b commit -qam Work",
  );
  const repository = contentsOf(join(chat.directory, ".git"));
  expect(await changed(chat)).toEqual(["modified a", "modified untracked"]);
  await revert(chat);
  expect([read(chat, "a"), read(chat, "untracked")]).toEqual(["1\nstaged\ndirty\n", "mine\n"]);
  expect(contentsOf(join(chat.directory, ".git"))).toEqual(repository);
});

test("ignored files are left out, unless they are tracked or written through Porthole", async () => {
  const chat = await inCheckout(
    { ".gitignore": "\uFEFF.env\r\n# Built\r\n\r\ndist/\r\n*.log\r\n" },
    `mkdir -p web/dist web/node_modules web/logs; echo local > .git/info/exclude; cd web
    echo KEY=1 > .env; echo 1 > dist/kept; git add -f dist/kept; echo planted > node_modules/big; : > logs/a.log`,
    "web",
  );
  await run(
    chat,
    "for f in dist/kept dist/new node_modules/new local b.log logs/README ../above; do echo 2 > $f; done",
  );
  expect(await changed(chat)).toEqual(["modified dist/kept", "added logs/README"]);
  expect(sh(porthole.home, `grep -rl planted chats/${chat.id} || true`)).toBe("");
  await write(chat, ".env", "KEY=2\n");
  expect(await changed(chat)).toEqual(["modified .env"]);
  await revert(chat);
  expect(read(chat, ".env")).toBe("KEY=1\n");

  const scratch = await chatIn(porthole, "acp:plain", join(chat.directory, "dist"));
  await run(scratch, "echo 3 > new");
  expect(await changed(scratch)).toEqual(["modified new"]);
});

test("a turn that changes the ignore rules, or moves an ignored file, cannot get that file deleted", async () => {
  const chat = await inCheckout(
    { ".gitignore": ".env\ndata/\n", notes: "" },
    "echo 1 > .env; mkdir data; : > data/db",
  );
  await run(chat, "echo notes > .gitignore");
  expect(await changed(chat)).toEqual(["modified .gitignore"]);
  await revert(chat);
  await run(chat, "mv .env settings");
  await expect(revert(chat)).rejects.toThrow("The turn moved settings here");
});

test.each([
  ["mv big moved", "The turn moved moved here"],
  ["mv big a", "The turn moved a here"],
  ["mv .env a", "The turn moved a here"],
  ["gzip big", "removed big, of which there is no copy. What is left of that may be in big.gz"],
  ["mv .env conf; sed -i s/1/2/ conf", "removed .env, of which there is no copy."],
  ["git checkout -q other", "The branch changed during the turn"],
])("reverting asks first after `%s`", async (command, reason) => {
  const chat = await inCheckout(
    { ".gitignore": ".env\n", a: "1" },
    `git checkout -qb other; git rm -q a; git -c user.name=A -c user.email=a@b commit -qm Other
    git checkout -q main; echo 1 > .env; truncate -s 11M big`,
  );
  await run(chat, command);
  const before = contentsOf(chat.directory);
  await expect(revert(chat)).rejects.toThrow(reason);
  expect(contentsOf(chat.directory)).toEqual(before);
});

test("the changes name the ignored files that the turn removed, other than generated folders", async () => {
  const chat = await inCheckout({ ".gitignore": ".env\n", a: "1" }, ": > .env; mkdir .next; : > .next/a");
  await run(chat, "git clean -qfdx; echo 2 > a");
  const { note } = await chat.call("agent_get_changes");
  expect(note).toBe("The turn removed .env, of which there is no copy.");
  expect((await revert(chat)).reverted).toEqual(["a"]);
});

test("a later edit is overwritten only with force, and a refusal changes nothing", async () => {
  const chat = await inFolder("echo 1 > a; echo 1 > b; echo 1 > c");
  await run(chat, "echo 2 > a; echo 2 > b; rm c; echo 2 > d");
  sh(chat.directory, "echo 3 > b; echo 3 > c; echo 3 > d");
  const before = contentsOf(chat.directory);
  await expect(revert(chat)).rejects.toThrow(/409.*Later edits would be lost in b, c, d\./);
  expect(contentsOf(chat.directory)).toEqual(before);
  await revert(chat, { force: true });
  expect(sh(chat.directory, "grep -r . * ")).toBe("a:1\nb:1\nc:1\n");
});

test("no path leads out of the directory or through a link, even with force", async () => {
  const chat = await inFolder("mkdir src; echo 1 > src/a");
  await run(chat, "echo 2 > src/a");
  const outside = mkdtempSync(join(porthole.project, "outside-"));
  sh(chat.directory, `mv src/a ${outside}; rmdir src; ln -s ${outside} src`);
  await expect(revert(chat, { force: true })).rejects.toThrow("src is in the way of src/a");
  for (const path of ["../a", join(outside, "a")])
    await expect(revert(chat, { paths: [path], force: true })).rejects.toThrow(
      "outside the chat's directory",
    );
  await expect(revert(chat, { paths: ["other"] })).rejects.toThrow("did not change other");
  expect(readFileSync(join(outside, "a"), "utf8")).toBe("2\n");
});

test("a file over the limit is listed, and the rest of its turn is reverted", async () => {
  const chat = await inFolder("truncate -s 11M big; echo 1 > a");
  await run(chat, "echo more >> big; echo 2 > a; truncate -s 11M new");
  expect(await revert(chat)).toMatchObject({ reverted: ["a", "new"], skipped: ["big"] });
  await expect(revert(chat)).rejects.toThrow("no copy of big");
});

test("a turn shows its changes while it lasts, and keeps them if it is stopped or fails", async () => {
  const chat = await inFolder("true");
  await chat.send("shell", { command: "echo 1 > a", stall: true });
  await expect.poll(() => changed(chat)).toEqual(["added a"]);
  await expect(revert(chat)).rejects.toThrow("still working");
  await chat.call("agent_cancel");
  await chat.send("shell", { command: "echo 1 > b; exit 1" });
  await chat.until("error");
  expect([await changed(chat, { turn: 1 }), await changed(chat)]).toEqual([["added a"], ["added b"]]);
});

test("reverting asks first if another chat worked in the directory at the same time", async () => {
  const one = await inFolder("true");
  const other = await chatIn(porthole, "acp:plain", one.directory);
  await one.send("shell", { command: "echo 1 > a", stall: true });
  await expect.poll(() => changed(one)).toEqual(["added a"]);
  await run(other, "echo 1 > b");
  await one.call("agent_cancel");
  await expect(revert(one)).rejects.toThrow("Another chat worked in this directory");
  await run(other, "echo 1 > c");
  expect((await revert(other)).reverted).toEqual(["c"]);
});

test("changes are as private as their chat, a viewer gets no diffs, and the copies go with the chat", async () => {
  const chat = await inFolder("true");
  await run(chat, "echo hunter2 > a");
  const [operator, viewer] = [
    await addPerson(porthole, "op", "operator"),
    await addPerson(porthole, "vi", "viewer"),
  ];
  const input = { chat_id: chat.id };
  for (const tool of ["agent_get_changes", "agent_revert_changes"])
    expect((await operator.tryCall(tool, input)).status).toBe(404);
  await chat.call("agent_update_chat", { shared: true });
  expect((await viewer.call("agent_get_changes", input)).files).toMatchObject([{ path: "a", diff: "" }]);
  expect((await operator.call("agent_revert_changes", input)).reverted).toEqual(["a"]);
  await chat.send("tour");
  await chat.until("idle");
  const editAs = async (person: typeof viewer) =>
    (await person.call("agent_get_timeline", input)).items.find(({ tool_kind }) => tool_kind === "edit");
  expect((await editAs(operator)).diffs).toHaveLength(1);
  expect(await editAs(viewer)).not.toHaveProperty("diffs");

  expect(sh(porthole.home, "find chats -perm /077")).toBe("");
  await chat.call("agent_delete_chat");
  expect(existsSync(join(porthole.home, "chats", chat.id))).toBe(false);
});

test("changes outlast the server, with those of a turn that a crash cut off", async () => {
  await using server = await startPorthole({ config });
  const chat = await inFolder("echo 1 > a; echo 1 > b; echo untouched > c", server);
  await run(chat, "echo 2 > a");
  await chat.send("shell", { command: "echo 2 > b", stall: true });
  await expect.poll(() => read(chat, "b")).toBe("2\n");
  await server.crash();
  await server.start();
  expect(await changed(chat)).toEqual(["modified b"]);
  await expect(revert(chat)).rejects.toThrow("The server stopped during the turn");
  await revert(chat, { force: true });
  await revert(chat, { turn: 1 });
  expect([read(chat, "a"), read(chat, "b")]).toEqual(["1\n", "1\n"]);
  await expect
    .poll(() => readdirSync(join(server.home, "chats", chat.id, "changes")))
    .toEqual(["kept", "turns"]);
});

test("Porthole's home and other worktrees are no part of a directory that holds them", async () => {
  await using server = await startPorthole({ config, homeName: "project/.porthole" });
  const [main] = makeWorktrees(server.project, "shop", { a: "1" });
  git(main, "worktree", "add", join(server.project, "linked"));
  const chat = await chatIn(server, "acp:plain", server.project);
  await run(chat, "echo 1 > mine; echo 2 > linked/a");
  expect(await changed(chat)).toEqual(["added mine"]);
});

async function expectOnlyWritesCovered(chat: TestChat, reason: string) {
  await write(chat, "a", "2");
  await write(chat, "a", "3");
  const notices = (await chat.timeline()).items.filter(({ kind }) => kind === "notice");
  expect(notices).toMatchObject([{ text: expect.stringContaining(reason) }]);
  await revert(chat);
  expect(read(chat, "a")).toBe("2");
}

test("past the limits a chat says so once, and still covers what is written through Porthole", async () => {
  await expectOnlyWritesCovered(await inFolder("seq 50001 | xargs touch"), "over 50,000 files");
  await expectOnlyWritesCovered(await inFolder("seq 51 | xargs truncate -s 10M"), "over 500 MB");
});

test("so it does without git", async () => {
  const empty = join(porthole.directory, "no-programs");
  mkdirSync(empty);
  await using server = await startPorthole({ config, env: { PATH: empty } });
  await expectOnlyWritesCovered(await inFolder("true", server), "Git is not installed");
});
