import { once } from "node:events";
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { eventually, StackFolder, untilFile } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson } from "../support/team";

const porthole = sharedPorthole();
const get = (process_id: string) => porthole.call("get_process", { process_id });
const kill = (process_id: string) => porthole.call("kill_process", { process_id });
const newFolder = () => new StackFolder(porthole, { "src/a.ts": "" });

/** Waits until the latest of a run and its successors matches. */
const untilLatest = (id: string, shape: object) =>
  eventually(async () => {
    const latest = await get((await get(id)).latest_process_id ?? id);
    expect(latest).toMatchObject(shape);
    return latest;
  });

describe.concurrent("a plain run with a policy", () => {
  test("is run again until it succeeds, as it was launched, and is then forgotten", async () => {
    const folder = newFolder();
    const first = await porthole.run('echo "$WORD $(stty size)" >> ran; test $(wc -l < ran) = 2', {
      working_directory: folder.directory,
      environment: { WORD: "hello" },
      show_in_terminal: true,
      cols: 91,
      rows: 17,
      memory_limit_mb: 500,
      restart: "on_failure",
    });
    expect(first).toMatchObject({ status: "FAILED", exit_code: 1 });
    const last = await untilLatest(first.process_id, { status: "COMPLETED", memory_limit_mb: 500 });
    expect(folder.lines("ran")).toEqual(["hello 17 91", "hello 17 91"]);
    expect((await get(first.process_id)).next_process_id).toBe(last.process_id);
    await eventually(async () => expect((await get(last.process_id)).supervision).toBeUndefined());
    expect((await kill(first.process_id)).success).toBe(false);
    expect((await porthole.call("stack_list")).stacks).toEqual([]);

    const again = await porthole.call("restart_process", { process_id: last.process_id });
    await untilLatest(again.process_id, { restart: "on_failure", supervision: { restarts: 1 } });
    expect(await kill(again.process_id)).toEqual({ success: true });
  });

  test("keeps its name and its place in the list between runs, and any of its ids ends it", async () => {
    const folder = newFolder();
    const launch = { command: "exit 4", name: "build", working_directory: folder.directory, watch: ["src"] };
    const { process_id: first } = await porthole.call("launch_process", launch);
    await untilLatest(first, { supervision: { standby: true, reason: "Exited with code 4." } });
    folder.write("src/a.ts", "edited");
    const second = await untilLatest(first, { supervision: { standby: true, changed_file: "src/a.ts" } });
    const listed = async () => (await porthole.call("list_processes", { query: "build" })).processes;
    expect(await listed()).toMatchObject([{ process_id: second.process_id, watch: ["src"] }]);
    expect((await porthole.tryCall("remove_process", { process_id: second.process_id })).status).toBe(409);

    expect((await porthole.tryCall("launch_process", { command: "true", name: "build" })).status).toBe(409);
    const third = await porthole.call("launch_process", { ...launch, restart: "always" });
    expect(third).toMatchObject({ reused: true, warning: expect.stringContaining("keeps the restart") });
    await untilLatest(first, { process_id: third.process_id, supervision: { standby: true } });

    expect(await kill(first)).toEqual({ success: true });
    expect(await listed()).toEqual([]);
    expect(await porthole.run("true", { name: "build" })).toMatchObject({ reused: false });
  });

  test("keeps its policy through restart_process, and counts a timeout as a failure", async () => {
    const first = await porthole.launch("trap 'exit 0' TERM; sleep 300 & wait", {
      restart: "on_failure",
      timeout_seconds: 0.3,
    });
    await untilLatest(first, {
      status: "TIMED_OUT",
      supervision: { reason: expect.stringMatching(/lifetime/) },
    });
    const { process_id } = await porthole.call("restart_process", { process_id: first });
    expect(await get(process_id)).toMatchObject({ managed_by: (await get(first)).managed_by });
    await kill(process_id);
  });

  test("runs again for a save that came while its timeout was stopping it", async () => {
    const folder = newFolder();
    const command = `trap '' TERM; ${untilFile("release")}`;
    const input = { working_directory: folder.directory, watch: ["src"], timeout_seconds: 2 };
    const witness = await porthole.launch("true", input);
    const id = await porthole.launch(command, input);
    await untilLatest(id, { stopping: true });
    folder.write("src/a.ts", "edited");
    await untilLatest(witness, { supervision: { changed_file: "src/a.ts" } });
    folder.write("release", "");
    const latest = await untilLatest(id, { status: "COMPLETED", supervision: { changed_file: "src/a.ts" } });
    expect(latest.process_id).not.toBe(id);
    await Promise.all([kill(id), kill(witness)]);
  });

  test("stays its agent's, with its secrets, and another agent must ask even between runs", async () => {
    const folder = newFolder();
    const [author, rival] = [await addAgent(porthole, "author"), await addAgent(porthole, "rival")];
    const command = "API_TOKEN=hunter2hunter2 true";
    const input = { command, working_directory: folder.directory, watch: ["src/**/*.ts"] };
    const { process_id } = await author.call("launch_process", input);
    folder.write("src/deep/b.ts", "");
    const latest = await untilLatest(process_id, {
      started_by: { name: "author" },
      supervision: { standby: true, changed_file: "src/deep/b.ts" },
    });
    const viewer = await addPerson(porthole, "onlooker", "viewer");
    const shownTo = async (caller) =>
      (await caller.call("get_process", { process_id: latest.process_id })).command;
    expect(await shownTo(author)).toBe(command);
    expect(await shownTo(viewer)).not.toContain("hunter2");

    const { token } = await porthole.call("share_create", { process_ids: [process_id] });
    const shared = await porthole.call("get_process", { process_id }, { authorization: `Bearer ${token}` });
    expect(JSON.stringify(shared)).not.toContain(latest.process_id);

    const refusal = rival.statusOf("kill_process", { process_id });
    const { approval_id } = await eventually(async () => {
      const { approvals } = await porthole.call("approval_list");
      expect(approvals).toHaveLength(1);
      return approvals[0];
    });
    await porthole.call("approval_decide", { approval_id, option_id: "reject_once" });
    expect(await refusal).toBe(403);
    expect(await author.call("kill_process", { process_id })).toEqual({ success: true });
  });

  test("runs again when an earlier run of its name is restarted, and that is reported as a start", async () => {
    const folder = newFolder();
    const input = { name: "rebuilt", working_directory: folder.directory };
    const plain = await porthole.run("echo ran >> ran", input);
    const watching = await porthole.run("echo ran >> ran", { ...input, watch: ["src"] });
    const next = await porthole.call("restart_process", { process_id: plain.process_id });
    await eventually(() => expect(folder.lines("ran")).toHaveLength(3));
    expect(next).toEqual({ process_id: (await get(watching.process_id)).next_process_id });
    await kill(next.process_id);
  });

  test("is refused or warned at its launch, and says when its directory has gone", async () => {
    const folder = newFolder();
    const input = { command: "sleep 300", restart: "always", watch: ["scr"] };
    const refused = await porthole.tryCall("launch_process", { ...input, working_directory: "nowhere" });
    expect(refused.status).toBe(400);
    const run = await porthole.call("launch_process", { ...input, working_directory: folder.directory });
    expect(run.warning).toBe("The watched path scr does not exist yet.");
    rmSync(folder.directory, { recursive: true });
    expect((await porthole.tryCall("restart_process", { process_id: run.process_id })).status).toBe(400);
    expect(await get(run.process_id)).toMatchObject({ status: "RUNNING" });
    await kill(run.process_id);
  });

  test("is followed by porthole run across restarts, to its last exit code", async () => {
    const folder = newFolder();
    const script = "cat; echo >> ran; echo run $(wc -l < ran); test $(wc -l < ran) = 2";
    const result = await porthole.cli(["run", "--restart", "on_failure", script], {
      cwd: folder.directory,
      input: "typed\n",
    });
    expect(result).toMatchObject({ stdout: "typed\nrun 1\nrun 2\n", code: 0 });
  });

  test("is watched by porthole run until Ctrl-C", async () => {
    const folder = newFolder();
    const args = ["run", "-w", "src", `cat src/a.ts; ${untilFile("crash")}; exit 5`];
    const child = porthole.spawnCli(args, {}, folder.directory);
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (printed += chunk));
    folder.write("crash", "");
    await eventually(() =>
      expect(printed).toContain("Exited with code 5. It runs again when a watched file"),
    );
    folder.write("src/a.ts", "edited\n");
    await eventually(() => expect(printed).toMatch(/because src\/a.ts changed[^]*It runs again/));
    expect(printed).toContain("edited\n");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([5, null]);
  });
});
