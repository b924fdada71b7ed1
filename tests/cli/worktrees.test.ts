import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, StackFolder } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";
import { git, makeWorktrees } from "../support/worktrees";

const porthole = sharedPorthole();
const FILES = {
  "process-compose.yaml": "name: shop\nprocesses: {web: {command: 'sleep 300 # $PORTHOLE_PORT_WEB'}}",
};
const up = (file: string) => porthole.call("stack_up", { file, wait: true });
const branchesOf = (listed) => listed.map(({ branch }) => branch);

test("runs and stacks show their project and branch, and a list can be narrowed to one", async () => {
  const [main, linked] = makeWorktrees(porthole.project, "shop", FILES, ["fix/cart"]);
  const { stack_id } = await up(main);
  const { ports } = await up(linked);
  await porthole.launch("sleep 300");

  const [all, narrowed, status] = await Promise.all([
    porthole.cli(["ps"]),
    porthole.cli(["ps", "--project", "shop", "--branch", "main"]),
    porthole.cli(["status"], { cwd: linked }),
  ]);
  expect(all.stdout).toMatch(/PROJECT.*\n.* project .*\n.* shop@fix\/cart .*\n.* shop@main /);
  expect(narrowed.stdout).toMatch(/^ID.*\n.* shop@main .*\n$/);
  expect((await porthole.cli(["ps", "--project", "."], { cwd: linked })).stdout).toMatch(
    /^ID.*\n.* shop@fix\/cart .*\n$/,
  );
  expect(status.stdout).toContain(`shop@fix/cart: ${linked}/`);
  expect(status.stdout).toContain(`Ports: WEB ${ports.WEB}\n`);

  git(main, "checkout", "-b", "next");
  const runs = async (filter: object) =>
    branchesOf((await porthole.call("list_processes", filter)).processes);
  const stacks = async (filter: object) => branchesOf((await porthole.call("stack_list", filter)).stacks);
  expect(await stacks({ project_name: "shop" })).toEqual(["next", "fix/cart"]);
  expect(await stacks({ branch: "next" })).toEqual(["next"]);
  expect(await runs({ query: "fix/CART" })).toEqual(["fix/cart"]);
  await porthole.call("stack_control", { stack_id, action: "restart", wait: true });
  expect(await runs({ project_name: "shop", include_terminated: true })).toEqual([
    "next",
    "fix/cart",
    "main",
  ]);

  expect((await porthole.cli(["down", "--remove"], { cwd: linked })).code).toBe(0);
  expect(await stacks({ project_name: "shop" })).toEqual(["next"]);
});

test("a stack whose folder has gone says so, keeps its branch, and is cleared in one step", async () => {
  const [main] = makeWorktrees(porthole.project, "blog", FILES);
  const inner = join(main, ".worktrees", "draft");
  git(main, "worktree", "add", "-b", "draft", inner);
  await up(main);
  const { stack_id, services } = await up(inner);
  rmSync(inner, { recursive: true });

  expect(await porthole.call("stack_status", { stack_id })).toMatchObject({
    folder_gone: true,
    branch: "draft",
  });
  for (const service of [undefined, "web"])
    await expect(porthole.call("stack_control", { stack_id, service, action: "restart" })).rejects.toThrow(
      `${inner} has gone`,
    );
  const advice = "The folder of shop@draft has gone. `porthole down --gone`";
  const [status, ps] = await Promise.all([porthole.cli(["status", "-a"]), porthole.cli(["ps"])]);
  expect([status.stdout, ps.stderr]).toEqual([
    expect.stringContaining(advice),
    expect.stringContaining(advice),
  ]);

  expect((await porthole.cli(["down", "--gone"])).stdout).toBe(
    `${inner}/process-compose.yaml is down, and removed.\n`,
  );
  expect(branchesOf((await porthole.call("stack_list", { project_name: "blog" })).stacks)).toEqual(["main"]);
  const { process_id } = services[0];
  expect(await porthole.call("get_process", { process_id })).toMatchObject({ end_reason: "stopped" });
});

test("up restarts what still runs in a worktree that was deleted and made again", async () => {
  const Procfile = "release: touch built\nweb: exec sleep 300";
  const [main, linked] = makeWorktrees(porthole.project, "wiki", { Procfile }, ["fix"]);
  const { stack_id, name } = await up(linked);
  const status = () => porthole.call("stack_status", { stack_id });
  expect(name).toBe("wiki");

  git(main, "worktree", "remove", "--force", linked);
  mkdirSync(join(linked, "node_modules", ".vite"), { recursive: true });
  expect(await status()).toMatchObject({ folder_gone: true, project_name: "wiki", branch: "fix" });
  rmSync(linked, { recursive: true });
  git(main, "worktree", "add", linked, "fix");
  const before = await status();
  expect(before.changes).toEqual([{ service: "web", action: "restart" }]);
  expect(before.services[1].reason).toContain("deleted and made again");

  const { services, pending } = await up(linked);
  const { pid } = await porthole.call("get_process", { process_id: services[1].process_id });
  expect([pending, readlinkSync(`/proc/${pid}/cwd`)]).toEqual([false, linked]);
  expect(git(linked, "status", "--short")).toBe("?? built");

  // A branch without the file is no deleted worktree.
  rmSync(join(linked, "Procfile"));
  expect((await status()).folder_gone).toBeUndefined();
  await porthole.call("stack_remove", { stack_id });
});

test("ps takes a directory for its checkout, whatever the branch, and a project as it prints it", async () => {
  const [main, linked] = makeWorktrees(porthole.project, "docs", FILES, ["fix/a"]);
  const inner = join(main, "inner");
  git(main, "worktree", "add", "--detach", inner);
  mkdirSync(join(linked, "src"));
  const ids = [];
  for (const folder of [main, linked, inner]) ids.push((await up(folder)).services[0].process_id);
  git(main, "checkout", "--detach");
  const listed = async (args: string[], cwd?: string) => {
    const { stdout } = await porthole.cli(["ps", "--json", "--project", ...args], { cwd });
    return JSON.parse(stdout).processes.map(({ process_id }) => process_id);
  };
  expect(
    await Promise.all([
      listed(["."], main),
      listed([join(linked, "src"), "--url", porthole.url, "--token", porthole.token]),
      listed([inner]),
      listed(["docs@fix/a"]),
    ]),
  ).toEqual([[ids[0]], [ids[1]], [ids[2]], [ids[1]]]);
  for (const filter of [{ folder: linked }, { project_name: "docs@fix/a" }])
    expect(branchesOf((await porthole.call("stack_list", filter)).stacks)).toEqual(["fix/a"]);
});

test("a project may be named through a link, and a missing one is called missing", async () => {
  const [main] = makeWorktrees(porthole.project, "news", FILES);
  const [link, missing] = [`${main}-link`, `${main}-missing`];
  symlinkSync(main, link);
  await up(main);
  const url = ["--url", porthole.url, "--token", porthole.token];
  const [gone, ...found] = await Promise.all([
    porthole.cli(["up", "--project", missing]),
    porthole.cli(["status", "--project", link]),
    porthole.cli(["status", "--project", link, ...url]),
    porthole.cli(["status", "-f", link, ...url]),
  ]);
  for (const { stdout } of found)
    expect(stdout.match(/\S+\.yaml/g)).toEqual([`${main}/process-compose.yaml`]);
  expect(gone.stderr).toContain(`The folder or file ${missing} does not exist.`);
});

test("with an agent's token, a command does not ask in the agent's own worktree", async () => {
  const [cwd] = makeWorktrees(porthole.project, "mail", FILES);
  const { token } = await addAgent(porthole, "bot");
  await up(cwd);
  for (const words of ["restart web", "kill web", "start web", "stop web", "down --remove"])
    expect(await porthole.cli([...words.split(" "), "--token", token], { cwd })).toMatchObject({ code: 0 });
});

test("a shell that is left in a deleted folder is told so", async () => {
  const script = `mkdir left; cd left; rmdir ../left; '${porthole.nodePath}' '${porthole.cliPath}' status`;
  const { process_id, exit_code } = await porthole.run(script);
  expect(exit_code).toBe(1);
  expect(String(await porthole.download(process_id))).toContain("porthole: this directory has been deleted.");
});

test("up names the variables that .env overrides, and never their values", async () => {
  const folder = new StackFolder(porthole, {
    Procfile: "web: echo $KEY $KEPT > told",
    ".env": "\ufeffKEY=theirs\r\nSAME=1\r\nMORE=a:$MORE\r\nKEPT=${KEPT:-default}\r\nHOME=/nowhere\r\n",
  });
  const env = { KEY: "mine", SAME: "1", MORE: "b", KEPT: "kept" };
  const { stderr } = await porthole.cli(["up"], { cwd: folder.directory, env });
  expect(stderr.split("\n").filter((line) => line.includes(".env"))).toEqual([
    `Warning: ${folder.directory}/.env: its KEY overrides the one that you set. To let yours win, write KEY=\${KEY:-default} there.`,
  ]);
  await eventually(() => expect(folder.lines("told")).toEqual(["theirs kept"]));
});

test("with process-compose, only what the file fills in or an env_file sets is overridden", async () => {
  const folder = new StackFolder(porthole, {
    "process-compose.yaml": "processes: {web: {command: 'echo ${FILLED} $${PASSED}', env_file: web.env}}",
    ".env": "FILLED=1\nPASSED=1",
    "web.env": "OWN=1",
  });
  expect((await folder.inspect({ environment: { FILLED: "2", PASSED: "2", OWN: "2" } })).warnings).toEqual([
    expect.stringContaining(
      "/.env: its FILLED overrides the one that you set, where the stack's file fills it in.",
    ),
    expect.stringContaining("/web.env: its OWN overrides"),
  ]);
});
