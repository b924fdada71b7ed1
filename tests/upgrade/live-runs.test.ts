import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, startPorthole } from "../support/porthole";
import { untilFile, upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { isAlive, runnerPid } from "../support/system";
import { buildRelease, hasCommit, RELEASES } from "./released-build";

const STACK =
  "processes:\n  web:\n    command: echo up; sleep 600\n    availability: {restart: always, backoff_seconds: 0}";
const TASKS = [
  { label: "web", type: "shell", command: "sleep 600" },
  { label: "all", dependsOn: "web", group: { kind: "build", isDefault: true } },
];
const OTHER_FORMATS: Record<string, string>[] = [
  { Procfile: "first: sleep 600\nweb: sleep 600", ".env": 'A="b c"' },
  { ".vscode/tasks.json": JSON.stringify({ tasks: TASKS }) },
];

test.for(RELEASES)(
  "the runner of %s keeps its runs under this server, and is then replaced",
  async (commit, { skip }) => {
    skip(!hasCommit(commit), "This checkout lacks the release's commit.");
    const options = { cli: buildRelease(commit) };
    await using porthole = await startPorthole(options);
    const signal = (name: string) => writeFileSync(join(porthole.project, name), "");
    const outputOf = async (id: string) => (await porthole.download(id)).toString();

    const terminal = await porthole.launch(
      'echo ready; while read line; do echo "got $line at $(stty size)"; done',
      {
        show_in_terminal: true,
        wait_for_pattern: "ready",
      },
    );
    const counter = await porthole.launch(
      `seq 1 3; ${untilFile("away")}; seq 4 6; ${untilFile("back")}; seq 7 9; exit 3`,
    );
    const brief = await porthole.launch(`${untilFile("away")}; echo unseen; exit 4`);
    const stack = await upStack(porthole, STACK);
    const { web } = await stack.until({ web: "running" });
    const others = await Promise.all(OTHER_FORMATS.map((files) => upStack(porthole, files)));
    const before = await Promise.all(others.map((other) => other.until({ web: "running" })));
    const pidsOf = async (...ids: string[]) =>
      Promise.all(ids.map(async (process_id) => (await porthole.call("get_process", { process_id })).pid));
    const [briefPid, ...pids] = await pidsOf(brief, terminal, counter, web.process_id);
    const releasedRunner = runnerPid(porthole);

    await porthole.stop();
    signal("away");
    await expect.poll(() => isAlive(briefPid)).toBe(false);
    options.cli = CLI;
    await porthole.start();

    expect(runnerPid(porthole)).toBe(releasedRunner);
    expect(await pidsOf(terminal, counter, web.process_id)).toEqual(pids);
    for (const [index, other] of others.entries()) {
      expect(await other.status()).toMatchObject({ pending: false });
      await other.up();
      expect((await other.services()).web.process_id).toBe(before[index].web.process_id);
      await other.down();
    }
    expect(pids.map(isAlive)).toEqual([true, true, true]);
    await expect
      .poll(() => porthole.call("get_process", { process_id: brief }))
      .toMatchObject({ exit_code: 4 });
    expect(await outputOf(brief)).toBe("unseen\n");

    using viewer = await openStream(porthole, terminal);
    expect((await viewer.frame("snapshot")).data).toContain("ready");
    viewer.send({ type: "resize", cols: 100, rows: 30 });
    for (const key of "hi\r") viewer.type(key);
    await viewer.untilText("got hi at 30 100");

    signal("back");
    await expect
      .poll(() => porthole.call("get_process", { process_id: counter }))
      .toMatchObject({ exit_code: 3 });
    expect(await outputOf(counter)).toBe("1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    expect(await porthole.cli(["run", "echo new; exit 5"])).toMatchObject({ stdout: "new\n", code: 5 });

    process.kill(pids[2], "SIGKILL");
    await stack.until({ web: { state: "running", process_id: expect.not.stringMatching(web.process_id) } });
    expect(runnerPid(porthole)).toBe(releasedRunner);

    await stack.down();
    expect(await porthole.call("kill_process", { process_id: terminal })).toEqual({ success: true });
    await expect.poll(() => runnerPid(porthole)).not.toBe(releasedRunner);
    await expect.poll(() => isAlive(releasedRunner)).toBe(false);
    expect(await porthole.run("echo after")).toMatchObject({ exit_code: 0 });
  },
);
