import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { CpuMeter } from "../../server/system/cpu-use";
import { DiskReader } from "../../server/system/disks";
import { memoryUse } from "../../server/system/memory-use";
import { readMounts } from "../../server/system/mounts";
import { subscribe } from "../support/events";
import { type Porthole, startPorthole } from "../support/porthole";
import { eventually } from "../support/stacks";
import { freePort, isAlive, pidsIn, sharedPorthole } from "../support/system";
import { addLink, addPerson, bearer } from "../support/team";
import { burnCpu, holdMemory, listenOn, MEGABYTE } from "../support/workloads";

const porthole = sharedPorthole();
const READY = { wait_for_pattern: "ready" };

const metricsOf = (process_id: string, on = porthole) =>
  on.call("get_process_metrics", { process_id, max_samples: 300 });

function query(server: Porthole, sql: string) {
  const database = new Database(join(server.home, "porthole.db"), { timeout: 5000 });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

describe.concurrent("a run's tree", () => {
  test("a wrapper shows its child's memory and port, and keeps the peak after its end", async () => {
    const port = await freePort();
    const id = await porthole.launch(`${listenOn(port)} >&2 & ${holdMemory(200)}; echo ended`, {
      wait_for_port: port,
    });
    await eventually(async () => expect((await metricsOf(id)).memory_bytes).toBeGreaterThan(230 * MEGABYTE));
    const live = await metricsOf(id);
    expect(live).toMatchObject({ child_count: 2, ports: [port] });
    expect(live.memory_bytes).toBeLessThan(400 * MEGABYTE);
    expect(live.processes[0].command).toContain("Buffer.alloc(200");

    await porthole.call("kill_process", { process_id: id });
    const past = await metricsOf(id);
    expect(past).toMatchObject({
      memory_bytes: 0,
      cpu_percent: 0,
      ports: [],
      seen_ports: [port],
      processes: [],
    });
    expect(past.peak_memory_bytes).toBeGreaterThanOrEqual(live.memory_bytes);
    expect(past.samples).not.toEqual([]);
  });

  test("a child that detached counts, and a shared daemon does not", async () => {
    const detach = (line: string) => `(setsid ${line} & echo "pid $!")`;
    const command = `ln -s "$(command -v sleep)" ssh-agent; ${detach("sleep 300")}; ${detach("./ssh-agent 300")}; echo ready; exec sleep 300`;
    const { process_id, stdout } = await porthole.call("launch_process", { command, ...READY });
    const [stray, daemon] = pidsIn(stdout);
    try {
      const { pid: leader } = await porthole.call("get_process", { process_id });
      await eventually(async () => {
        const { processes } = await metricsOf(process_id);
        expect(new Set(processes.map(({ pid }) => pid))).toEqual(new Set([leader, stray]));
      });
    } finally {
      process.kill(daemon);
    }
  });

  test("CPU time is counted once, for children that were sampled and those that were not", async () => {
    // The first lives through a sample, and the others mostly fall between two.
    const command = `{ ${burnCpu(500)}; sleep 2.2; } & wait; for n in 1 2 3; do ${burnCpu(200)}; done; times; echo ready; sleep 300`;
    const { process_id, stdout } = await porthole.call("launch_process", { command, ...READY });
    const readyAt = Date.now();
    const reportedMs = [...stdout.matchAll(/0m([\d.]+)s/g)].reduce(
      (sum, [, seconds]) => sum + seconds * 1000,
      0,
    );
    // The box is sampled on the same beat as the runs.
    await eventually(async () => {
      expect((await porthole.call("host_get_metrics", { max_processes: 0 })).time).toBeGreaterThan(
        readyAt + 100,
      );
    });
    const { samples } = await metricsOf(process_id);
    const sampledMs = samples.reduce(
      (sum, sample) => sum + (sample.cpu_percent * sample.duration_ms) / 100,
      0,
    );
    expect(reportedMs).toBeGreaterThan(1090);
    expect(Math.abs(sampledMs - reportedMs)).toBeLessThan(150);
  });

  test("an unknown run is not found, and one that has ended uses nothing", async () => {
    expect((await porthole.tryCall("get_process_metrics", { process_id: "nope" })).status).toBe(404);
    const { process_id } = await porthole.run("true");
    expect(await metricsOf(process_id)).toMatchObject({ memory_bytes: 0, ports: [] });
  });
});

describe.concurrent("limits", () => {
  test("a run over its memory limit is stopped and told why, and one under it runs on", async () => {
    const under = await porthole.launch(holdMemory(20), { memory_limit_mb: 150, ...READY });
    const over = await porthole.run(`${holdMemory(200)} & echo "pid $!"; wait`, { memory_limit_mb: 150 });
    expect(over).toMatchObject({ status: "FAILED", end_reason: "stopped" });
    expect(over.stop_cause).toMatch(/^It used \d+ MB of memory, over its limit of 150 MB\.$/);
    expect(pidsIn(over.stdout).map(isAlive)).toEqual([false]);
    expect((await metricsOf(over.process_id)).peak_memory_bytes).toBeGreaterThan(150 * MEGABYTE);
    expect((await porthole.call("get_process", { process_id: under })).status).toBe("RUNNING");
  });

  test("memory that forked workers share is held against the limit only once", async () => {
    const command =
      'printf -v held "%020000000d" 0; for n in {1..12}; do (sleep 300; :) & done; echo ready; wait';
    const id = await porthole.launch(command, { memory_limit_mb: 150, ...READY });
    await eventually(async () => {
      const { samples } = await metricsOf(id);
      expect(samples.filter(({ memory_bytes }) => memory_bytes > 150 * MEGABYTE).length).toBeGreaterThan(2);
    });
    expect(await porthole.call("get_process", { process_id: id })).toMatchObject({
      status: "RUNNING",
      stopping: false,
    });
  });

  test("a run at its lifetime limit is told why, and a negative limit is refused", async () => {
    expect(await porthole.run("sleep 300", { timeout_seconds: 0.2 })).toMatchObject({
      status: "TIMED_OUT",
      stop_cause: "It reached its lifetime limit of 0.2 s.",
    });
    expect((await porthole.tryCall("launch_process", { command: "true", memory_limit_mb: -1 })).status).toBe(
      400,
    );
  });

  test("limits and history outlive the server, limits carry over to a restart, and history goes with its run", async () => {
    await using own = await startPorthole();
    const limits = { memory_limit_mb: 150, timeout_seconds: 600 };
    const id = await own.launch(`echo ready; read -r _; ${holdMemory(200)}`, { ...limits, ...READY });
    const [firstSample] = (await metricsOf(id, own)).samples;
    await eventually(() => expect(query(own, "SELECT runId FROM RunMetrics")).toMatchObject([{ runId: id }]));
    await own.crash();
    await own.start();

    const growUntilStopped = async (process_id: string) => {
      await own.call("write_process_input", { process_id, input_data: "\n" });
      const { process } = await own.call("wait_for_process", { process_id });
      expect(process).toMatchObject({ ...limits, stop_cause: expect.stringContaining("limit of 150 MB") });
    };
    await growUntilStopped(id);
    await own.stop();
    await own.start();
    const { samples, peak_memory_bytes } = await metricsOf(id, own);
    expect(samples[0]).toEqual(firstSample);
    expect(peak_memory_bytes).toBeGreaterThan(150 * MEGABYTE);
    await growUntilStopped((await own.call("restart_process", { process_id: id })).process_id);

    await own.stop();
    writeFileSync(join(own.home, "config.yaml"), "retention:\n  days: 0.000001\n");
    await own.start();
    await eventually(() => expect(query(own, "SELECT runId FROM RunMetrics")).toEqual([]));
  });
});

describe("the box", () => {
  test("its figures agree with the system's, and its lists have processes that Porthole did not start", async () => {
    const port = await freePort();
    const outsider = spawn("bash", ["-c", `exec ${listenOn(port, { title: "outsider" })}`]);
    try {
      await once(outsider.stdout, "data");
      const { ports } = await porthole.call("host_list_ports");
      expect(ports).toContainEqual({
        port,
        address: "127.0.0.1",
        pid: outsider.pid,
        name: "outsider",
        command: "outsider",
      });

      await eventually(async () =>
        expect((await porthole.call("host_get_metrics", { include_samples: true })).samples).not.toEqual([]),
      );
      const box = await porthole.call("host_get_metrics", {
        sort_by: "memory",
        max_processes: 100,
        include_samples: true,
      });
      expect(box).toMatchObject({
        cores: Math.ceil(new CpuMeter().read(readMounts()).cores),
        machine_cores: cpus().length,
        memory_total_bytes: memoryUse(readMounts()).totalBytes,
        machine_memory_bytes: totalmem(),
      });
      const [disk] = await new DiskReader().read(readMounts());
      expect(box.disks[0]).toMatchObject({ path: disk.path, total_bytes: disk.totalBytes });
      expect(box.samples.at(-1).time).toBe(box.time);
      expect(box.top_processes.map(({ pid }) => pid)).toContain(outsider.pid);
      const sizes = box.top_processes.map(({ memory_bytes }) => memory_bytes);
      expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
    } finally {
      outsider.kill();
    }
  });

  test("a viewer gets the figures, but no arguments and no probe of a port", async () => {
    const asViewer = bearer((await addPerson(porthole, "viewer", "viewer")).token);
    const port = await freePort();
    const process_id = await porthole.launch(listenOn(port, { title: "npm hunter2" }), {
      name: "web",
      ...READY,
    });

    const calls = {
      get_process_metrics: { process_id },
      host_list_ports: {},
      host_get_metrics: { max_processes: 100, sort_by: "memory" },
    };
    for (const [tool, input] of Object.entries(calls)) {
      expect(JSON.stringify(await porthole.call(tool, input))).toContain('"command":"npm hunter2"');
      const shown = JSON.stringify(await porthole.call(tool, input, asViewer));
      expect(shown).toContain('"name":"npm"');
      expect(shown).not.toMatch(/hunter2|"command"/);
    }
    expect((await porthole.call("host_list_ports", {}, asViewer)).ports).toContainEqual(
      expect.objectContaining({ port, process_id, run_name: "web", started_by: "owner" }),
    );
    expect((await porthole.tryCall("wait_for_process", { process_id, port }, asViewer)).status).toBe(403);
  });

  test("a share link hears of its own run alone, and of an idle run only when it changes", async () => {
    const process_id = await porthole.launch(`echo ready; read -r _; ${holdMemory(50)}; :`, READY);
    const link = await addLink(porthole, { process_ids: [process_id] });
    await using heard = await subscribe(porthole, link.token);
    const other = await porthole.launch("sleep 300");
    expect(await link.statusOf("get_process_metrics", { process_id })).toBe(200);
    expect(await link.statusOf("get_process_metrics", { process_id: other })).toBe(403);
    expect(await link.statusOf("host_list_ports")).toBe(403);
    expect((await porthole.fetch("/metrics", { headers: bearer(link.token) })).status).toBe(403);

    await eventually(async () => expect((await metricsOf(process_id)).samples.length).toBeGreaterThan(3));
    expect(heard.events.length).toBeLessThanOrEqual(2);
    await porthole.call("write_process_input", { process_id, input_data: "\n" });
    await eventually(() => expect(heard.events.at(-1).data.memory_bytes).toBeGreaterThan(50 * MEGABYTE));
    expect(new Set(heard.events.map(({ resource }) => resource.id))).toEqual(new Set([process_id]));
  });

  test("/metrics needs a token, and escapes a run's name", async () => {
    expect((await fetch(`${porthole.url}/metrics`)).status).toBe(401);
    const id = await porthole.launch("sleep 300 # hunter2", { name: 'a"b\\c\nd', memory_limit_mb: 64 });
    const response = await porthole.fetch("/metrics");
    expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
    const text = await response.text();
    const labels = String.raw`{process_id="${id}",name="a\"b\\c\nd",project="${porthole.project}"}`;
    expect(text).toContain(`\nporthole_process_memory_limit_bytes${labels} ${64 * MEGABYTE}\n`);
    expect(text).toContain(`\nporthole_host_memory_size_bytes ${memoryUse(readMounts()).totalBytes}\n`);
    expect(text).toContain(`\nporthole_host_machine_memory_bytes ${totalmem()}\n`);
    expect(text).not.toContain("hunter2");
    for (const line of text.trimEnd().split("\n"))
      expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.]+)$/);
  });

  test("/metrics leaves out what a run lacks, and each scrape starts afresh", async () => {
    const id = await porthole.launch("sleep 300");
    const scrape = async () => (await porthole.fetch("/metrics")).text();
    const text = await scrape();
    expect(text).toContain(`\nporthole_process_children{process_id="${id}",project="${porthole.project}"} `);
    expect(text).not.toContain(`porthole_process_memory_limit_bytes{process_id="${id}"`);
    expect(text).toContain("\n# TYPE porthole_host_cores gauge\n");
    expect(text).toContain("\n# TYPE porthole_host_network_sent_bytes_total counter\n");
    expect(text).not.toMatch(/^(process|nodejs)_/m);

    await porthole.call("kill_process", { process_id: id });
    await eventually(async () => expect(await scrape()).not.toContain(id));
  });
});
