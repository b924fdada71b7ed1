import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { processTable } from "../../server/system/process-table";
import { LsofSockets, ProcSockets } from "../../server/system/sockets";
import { connectOverHttp } from "../support/mcp";
import { eventually } from "../support/stacks";
import { freePort, isAlive, sharedPorthole } from "../support/system";
import { listenOn } from "../support/workloads";

const porthole = sharedPorthole();

/** A listener that Porthole did not start. */
async function outsider(port: number, title: string) {
  const child = spawn("bash", ["-c", `exec ${listenOn(port, { title })}`]);
  await once(child.stdout, "data");
  return { pid: child.pid, [Symbol.dispose]: () => void child.kill() };
}

async function agent(label: string) {
  const { token } = await porthole.call("token_create", { label, agent: true });
  return connectOverHttp(porthole, { token });
}

describe.concurrent("waiting for a port", () => {
  test("two agents share one named server, and a clash names its holder and stops nothing", async () => {
    await using one = await agent("one");
    await using two = await agent("two");
    const port = await freePort();
    const launch = { command: listenOn(port), name: "web", wait_for_port: port };
    const pair = await Promise.all([one, two].map((client) => client.call("launch_process", launch)));
    const { process_id } = pair[0];
    expect(pair).toMatchObject([0, 1].map(() => ({ process_id, outcome: "listening" })));
    expect(pair.filter(({ reused }) => reused)).toHaveLength(1);
    expect(pair.map(({ port_holder }) => port_holder)).toEqual([undefined, undefined]);

    const starter = pair[0].reused ? "two" : "one";
    const clash = await two.call("launch_process", { ...launch, name: "other" });
    expect(clash.outcome).not.toBe("listening");
    expect(clash.port_holder).toMatchObject({
      process_id,
      name: "web",
      started_by: { name: starter, kind: "agent" },
    });
    expect(clash.port_holder.message).toContain(
      `held by "web" (process ${process_id}), started by ${starter} (agent)`,
    );
    expect((await porthole.call("get_process", { process_id })).status).toBe("RUNNING");
  });

  test("an outsider's port is never the run's, and the wait for it ends early", async () => {
    const port = await freePort();
    const process_id = await porthole.launch("sleep 300");
    using holder = await outsider(port, "postgres");
    const answer = await porthole.call("wait_for_process", { process_id, port, max_wait_seconds: 3600 });
    expect(answer).toMatchObject({
      outcome: "still_running",
      port_holder: { pid: holder.pid, name: "postgres" },
    });
    expect(answer.port_holder.started_by).toBeUndefined();
    expect(isAlive(holder.pid)).toBe(true);
  });

  test("a run that takes over a port from its last holder is listening", async () => {
    const port = await freePort();
    using holder = await outsider(port, "old");
    const command = `sleep 0.3; kill ${holder.pid}; sleep 0.2; (setsid ${listenOn(port)} &); sleep 300`;
    const answer = await porthole.call("launch_process", {
      command,
      wait_for_port: port,
      wait_for_completion: true,
    });
    expect(answer.outcome).toBe("listening");
    expect(answer.port_holder).toBeUndefined();
  });

  test.each(["docker-proxy", "rootlesskit"])(
    "%s serves a run only with a port that it opens after the launch",
    async (name) => {
      const port = await freePort();
      const waiting = porthole.call("launch_process", { command: "sleep 300", name, wait_for_port: port });
      await eventually(async () =>
        expect((await porthole.call("list_processes", { query: name })).processes).toHaveLength(1),
      );
      using proxy = await outsider(port, name);
      expect(await waiting).toMatchObject({ outcome: "listening", port_holder: { pid: proxy.pid, name } });

      const late = await porthole.call("launch_process", {
        command: "sleep 300",
        wait_for_port: port,
        max_wait_seconds: 0.5,
      });
      expect(late).toMatchObject({ outcome: "still_running", port_holder: { pid: proxy.pid } });
    },
  );
});

const hasLsof = !spawnSync("lsof", ["-v"]).error;

test.each([ProcSockets, ...(hasLsof ? [LsofSockets] : [])])(
  "%o finds a socket and its holder",
  async (Table) => {
    await using server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const table = new Table();
    const sockets = table.list().filter(({ port }) => port === server.address().port);
    expect(sockets).toMatchObject([{ address: "127.0.0.1" }]);
    expect(table.holders(sockets, processTable.list()).get(sockets[0].id)).toBe(process.pid);
  },
);
