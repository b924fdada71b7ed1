import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectOverStdio } from "../support/mcp";
import { Porthole, startPorthole } from "../support/porthole";
import { untilFile, upStack } from "../support/stacks";
import { addAgent } from "../support/team";

const env = { SHELL: "/bin/bash" };

/** For a server that a command has started in the background. */
function adopt(porthole: Porthole) {
  porthole.url = JSON.parse(porthole.read("server.json")).url;
  porthole.token = porthole.read("owner.token").trim();
}

test("a server that `up` starts has none of that shell's variables, and its services have them", async () => {
  await using porthole = new Porthole();
  writeFileSync(join(porthole.project, "Procfile"), "job: echo key=$SHELL_SECRET; sleep 300\n");
  expect((await porthole.cli(["up"], { env: { SHELL_SECRET: "abc123" } })).code).toBe(0);
  adopt(porthole);
  expect((await porthole.cli(["logs", "job"])).stdout).toBe("key=abc123\n");
  const { pid } = JSON.parse(porthole.read("server.json"));
  const { stdout } = await porthole.run(`env; cat /proc/${pid}/environ /proc/$PPID/environ`);
  expect(stdout).toContain("PATH=");
  expect(stdout).not.toContain("abc123");
});

test("`mcp` gives its client's variables to that client's launches only", async () => {
  await using porthole = new Porthole();
  await using agent = await connectOverStdio(porthole, { env: { SHELL_SECRET: "abc123" } });
  const launch = { command: 'echo "key=$SHELL_SECRET"', wait_for_completion: true };
  expect((await agent.call("launch_process", launch)).stdout).toBe("key=abc123\n");
  adopt(porthole);
  expect((await porthole.call("launch_process", launch)).stdout).toBe("key=\n");
});

test("a run has the login environment of its directory, and the server's PATH entries too", async () => {
  await using porthole = await startPorthole({
    env: { ...env, PATH: `/from/the/server:${process.env.PATH}` },
  });
  const [tools, app] = [join(porthole.userHome, "tools"), join(porthole.project, "app")];
  for (const folder of [tools, app]) mkdirSync(folder);
  writeFileSync(join(tools, "mytool"), "#!/bin/sh\necho found\n");
  chmodSync(join(tools, "mytool"), 0o755);
  writeFileSync(join(app, ".envrc"), "export STAGE=app\n");
  // As nvm and direnv set themselves up: in an interactive shell alone, and in a hook before the prompt.
  const profile = `echo Welcome; [[ $- == *i* ]] && PATH=${tools}:$PATH; PROMPT_COMMAND='test -f .envrc && . ./.envrc'`;
  writeFileSync(join(porthole.userHome, ".bash_profile"), profile);

  const report = async (input = {}) => (await porthole.run('mytool; echo "[$STAGE]"', input)).stdout;
  expect(await report()).toBe("found\n[]\n");
  expect(await report({ working_directory: app })).toBe("found\n[app]\n");
  expect(await report({ working_directory: app, environment: { STAGE: "given" } })).toBe("found\n[given]\n");
  writeFileSync(join(app, ".envrc"), "export STAGE=edited\n");
  expect(await report({ working_directory: app })).toBe("found\n[edited]\n");
  expect((await porthole.run("echo $PATH")).stdout).toContain("/from/the/server");

  const files = {
    "process-compose.yaml": "processes: {job: {command: 'mytool; echo ${STAGE}'}}",
    ".envrc": "export STAGE=stack",
  };
  await using stack = await upStack(porthole, files, { wait: true });
  await stack.until({ job: "completed" });
  expect(await stack.outputOf("job")).toBe("found\nstack\n");
});

test("a profile that hangs is given up, and the run says so", async () => {
  await using porthole = await startPorthole({ env });
  writeFileSync(join(porthole.userHome, ".bash_profile"), "sleep 600");
  const { stdout, process_id, warning } = await porthole.run("echo ran");
  expect([stdout, warning]).toEqual(["ran\n", expect.stringContaining("did not finish within 10 s")]);
  expect((await porthole.call("get_process", { process_id })).warning).toBe(warning);
  expect((await porthole.cli(["run", "true"])).stderr).toContain(warning);
});

test("an agent's `stack_up` over `mcp` leaves the stack the variables that someone gave it", async () => {
  await using porthole = await startPorthole();
  await using stack = await upStack(
    porthole,
    { Procfile: "job: echo $KEY" },
    { environment: { KEY: "mine" }, wait: true },
  );
  await using agent = await connectOverStdio(porthole, { env: { KEY: "the agent's" } });
  await agent.call("stack_up", { file: stack.file, wait: true });
  expect(await stack.outputOf("job")).toBe("mine\n");
});

test("a launch whose token is revoked while it waits for the profile does not start", async () => {
  await using porthole = await startPorthole({ env });
  writeFileSync(join(porthole.userHome, ".bash_profile"), `touch asked; ${untilFile("go")}`);
  const agent = await addAgent(porthole, "revoked");
  const launching = agent.statusOf("launch_process", { command: "true" });
  await expect.poll(() => existsSync(join(porthole.project, "asked"))).toBe(true);
  await porthole.call("token_revoke", { token_id: agent.token_id });
  writeFileSync(join(porthole.project, "go"), "");
  expect(await launching).toBe(503);
  expect((await porthole.call("list_processes", { include_terminated: true })).processes).toEqual([]);
});

test.each(["start", "restart"])(
  "a stack that is stopped while its %s waits for the profile stays down",
  async (action) => {
    await using porthole = await startPorthole({ env });
    await using stack = await upStack(porthole, "processes: {web: {command: sleep 300}}", { wait: true });
    writeFileSync(join(porthole.userHome, ".bash_profile"), `echo >> asked; ${untilFile("go")}`);
    const ordered = porthole.call("stack_control", { stack_id: stack.id, action });
    await expect.poll(() => stack.lines("asked")).toHaveLength(1);
    await stack.down();
    stack.write("go", "");
    expect((await ordered).services).toMatchObject([{ name: "web", state: "stopped" }]);
  },
);
