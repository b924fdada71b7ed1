import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostsWithoutClient } from "../../server/plugins/vscode-live/health-connections";
import { isAlive, processTable } from "../../server/system/process-table";
import { writeFiles } from "../support/ides";
import { Porthole } from "../support/porthole";

/** It is laid out as a VS Code server, and has two children: a shell that runs its arguments, and a sleeper. */
const EDITOR = {
  "product.json": JSON.stringify({ nameLong: "Editor" }),
  "extensions/.keep": "",
  "out/server-main.js": `
    const { spawn } = require("child_process");
    const sleeper = spawn("sleep", ["600"]);
    spawn("sh", ["-c", '"$@"; exit', "sh", ...process.argv.slice(2)], { stdio: "inherit" }).on("exit", (code) => {
      sleeper.kill();
      process.exit(code);
    });`,
};

class PortholeInEditor extends Porthole {
  protected override wrapper = [
    process.execPath,
    join(writeFiles(join(this.directory, "editor"), EDITOR), "out/server-main.js"),
  ];
}

test("a stop reaches only the IDE's own processes, and never a Porthole that was started in it", async () => {
  await using porthole = new PortholeInEditor();
  await porthole.start();
  const { pid } = porthole.server;
  const run = await porthole.call("launch_process", { command: "exec tail -f /dev/null" });
  const list = async () => (await porthole.call("ide_list_processes", { pid })).processes;
  const stop = (member_id: string) => porthole.tryCall("ide_stop_process", { pid, member_id });
  await expect.poll(list).toContainEqual(expect.objectContaining({ name: "tail" }));

  const all = await list();
  const sleeper = all.find(({ name }) => name === "sleep");
  for (const { member_id } of all.filter((row) => row !== sleeper))
    expect(JSON.stringify(await stop(member_id))).toMatch(/409.*left alone.*Porthole/);
  const outsider = processTable.find(process.pid);
  for (const member_id of [`${outsider.pid}-${outsider.start}`, `${sleeper.pid}-1`, String(sleeper.pid)])
    expect((await stop(member_id)).status).toBe(404);

  const identity = processTable.find(sleeper.pid);
  expect((await stop(sleeper.member_id)).body).toMatchObject({ stopped_pids: [sleeper.pid], forced: false });
  expect(isAlive(identity)).toBe(false);
  expect(all.length - (await list()).length).toBe(1);
  await porthole.call("kill_process", { process_id: run.process_id });
});

test.each(["port", "unix socket"])(
  "a host has a client while it holds a connection to the server's %s",
  async (kind) => {
    const address =
      kind === "port" ? { host: "127.0.0.1", port: 0 } : { path: `\0porthole test ${process.pid}` };
    await using server = createServer({ pauseOnConnect: true }).listen(address);
    await once(server, "listening");
    const client = connect({
      ...address,
      ...(kind === "port" && { port: (server.address() as { port: number }).port }),
    });
    const [accepted] = await once(server, "connection");
    const children = [accepted, "ignore"].map((input) =>
      spawn("sleep", ["600"], { stdio: [input, "ignore", "ignore"] }),
    );
    try {
      // As old as the box, since a young host is given time to get its connection.
      const hosts = children.map(({ pid }) => ({ ...processTable.find(pid), start: "0" }));
      expect(hostsWithoutClient([processTable.find(process.pid)], hosts)).toEqual([hosts[1]]);
    } finally {
      for (const end of [client, accepted]) end.destroy();
      for (const child of children) child.kill();
    }
  },
);
