import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { compileFixture, linkRuntime, Program, startJava } from "../support/java";
import { type Porthole, startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson } from "../support/team";

const porthole = sharedPorthole();

const rowOf = async (pid: number, server: Porthole = porthole) =>
  (await server.call("ide_list_running")).ides.find((ide) => ide.pid === pid);
const refusalOf = async (input: object) => (await porthole.tryCall("ide_attach", input)).body.error;
const socketsOf = ({ home }: Porthole, pid: number) =>
  readdirSync(join(home, "jvm")).filter((name) => name.startsWith(`${pid}-`));
const descriptorsOf = (pid: number) => readdirSync(`/proc/${pid}/fd`);

/** What the fixture counts of the probe's threads and AWT's, and of the root logger's handlers. */
async function leftIn(program: Program) {
  await program.tell("report", " end");
  return program.printed.trim().split("\n").at(-1);
}
const NOTHING = "threads=0 handlers=1 end";

test("a JVM is listed, attached through a private socket, and left as it was found", async () => {
  await using jvm = await startJava("Patient", { args: ["--password", "hunter2"] });
  const { pid } = jvm;
  expect(await rowOf(pid)).toEqual({ pid, kind: "jvm", name: "Patient", attached: false });

  const [attached, again] = await Promise.all([1, 2].map(() => porthole.call("ide_attach", { pid })));
  const { ide_id } = attached;
  expect(attached).toEqual({ ide_id: again.ide_id, name: "Patient", warnings: [] });
  expect(await rowOf(pid)).toMatchObject({ attached: true, ide_id });

  const modeOf = (...path: string[]) => statSync(join(porthole.home, ...path)).mode & 0o777;
  expect([modeOf("jvm"), ...socketsOf(porthole, pid).map((name) => modeOf("jvm", name))]).toEqual([
    0o700, 0o600,
  ]);
  const { ports } = await porthole.call("host_list_ports");
  expect(ports.filter((port) => port.pid === pid)).toEqual([]);
  expect(await porthole.call("ide_get_health", { ide_id })).toMatchObject({ ui_thread: "none" });
  expect(readFileSync(`/proc/${pid}/maps`, "utf8")).not.toContain("libawt");

  expect(await porthole.call("ide_detach", { ide_id })).toEqual({ warnings: [] });
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
  expect(socketsOf(porthole, pid)).toEqual([]);
  expect((await porthole.tryCall("ide_get_health", { ide_id })).status).toBe(404);
  expect(jvm.printed.replaceAll(/^threads.*\n/gm, "")).toBe("ready\n");
  const { entries } = await porthole.call("audit_list", { tool: "ide_attach" });
  expect(entries[0]).toMatchObject({ outcome: "ok", details: { pid, result_ide_id: ide_id } });
});

test("100 attaches and detaches leave the target's threads and descriptors flat", async () => {
  await using jvm = await startJava("Patient", { options: ["-XX:+UseSerialGC"] });
  const threads = () => readdirSync(`/proc/${jvm.pid}/task`).length;
  const visit = async () => {
    const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
    await porthole.call("ide_detach", { ide_id });
  };
  await visit();
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
  const [threadsBefore, descriptorsBefore] = [threads(), descriptorsOf(jvm.pid).length];
  for (let round = 0; round < 100; round += 1) await visit();
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
  await expect.poll(threads).toBeLessThanOrEqual(threadsBefore);
  // A collection may have closed the probe's jar before the first count.
  expect(descriptorsOf(jvm.pid).length).toBeLessThanOrEqual(descriptorsBefore + 1);
}, 180_000);

test("a process that is no JVM is sent no signal, whatever it looks like", async () => {
  await using jvm = await startJava("Patient");
  const library = /\/\S+libjvm\.so/.exec(readFileSync(`/proc/${jvm.pid}/maps`, "utf8"))?.[0];
  // It has the library, threads enough and a handler, and would end on the signal.
  const script = `
    process.title = "java";
    process.on("SIGQUIT", () => process.exit(3));
    globalThis.kept = require("koffi").load(${JSON.stringify(library)});
    console.log("ready");
    process.stdin.on("data", () => console.log("alive"));`;
  await using lookalike = await new Program(spawn(process.execPath, ["-e", script])).until("ready");
  await using plain = new Program(spawn("cat"));

  expect(await refusalOf({ pid: plain.pid })).toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining("is not an IDE or a JVM"),
  });
  expect((await refusalOf({ pid: lookalike.pid })).message).toContain("so it was sent no signal");
  await plain.tell("alive", "alive");
  await lookalike.tell("", "alive");

  await plain.end();
  expect((await refusalOf({ pid: plain.pid })).code).toBe("not_found");
  for (const input of [{}, { pid: 0 }, { pid: -1 }, { pid: jvm.pid, process_id: "x" }])
    expect((await refusalOf(input)).code).toBe("invalid_input");
});

test("a JVM whose own attach socket was cleaned out of /tmp makes it again", async () => {
  await using jvm = await startJava("Patient");
  for (let round = 0; round < 2; round += 1) {
    const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
    await porthole.call("ide_detach", { ide_id });
    rmSync(`/tmp/.java_pid${jvm.pid}`);
  }
  expect(jvm.printed).toBe("ready\n");
});

test("with -Xrs it is attached without a signal, and refused once it cannot be", async () => {
  await using jvm = await startJava("Patient", { options: ["-Xrs"] });
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
  await porthole.call("ide_detach", { ide_id });

  // As a cleaner of /tmp would.
  rmSync(`/tmp/.java_pid${jvm.pid}`);
  expect((await refusalOf({ pid: jvm.pid })).message).toMatch(/sent no signal.* -javaagent:/);
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
});

test.each([
  [["-XX:-EnableDynamicAgentLoading"]],
  [["-XX:+DisableAttachMechanism"]],
  [["-XX:+DisableAttachMechanism", "-XX:-UsePerfData"]],
  [["-XX:+DisableAttachMechanism", "-Xrs"]],
])("with %j the refusal gives a -javaagent option that works", async (options) => {
  await using refusing = await startJava("Patient", { options });
  const { code, message } = await refusalOf({ pid: refusing.pid });
  await leftIn(refusing);
  expect([code, refusing.printed]).toEqual(["conflict", `ready\n${NOTHING}\n`]);

  await using jvm = await startJava("Patient", {
    options: [...options, message.replace(/.*(?=-javaagent:)/, "")],
  });
  expect(await rowOf(jvm.pid)).toMatchObject({ attached: false });
  for (let round = 0; round < 2; round += 1) {
    const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
    expect((await porthole.call("ide_get_health", { ide_id })).threads).toBeGreaterThan(0);
    await porthole.call("ide_detach", { ide_id });
  }
  await expect.poll(() => leftIn(jvm)).toBe("threads=1 handlers=1 end");
});

test("a runtime with no Swing, management or logging is attached all the same", async () => {
  await using jvm = await startJava("Bare", { options: ["--limit-modules", "java.instrument"] });
  const { ide_id, warnings } = await porthole.call("ide_attach", { pid: jvm.pid });
  expect(warnings).toContainEqual(expect.stringMatching(/^Health: .*java\/lang\/management/));
  expect((await porthole.tryCall("ide_get_health", { ide_id })).body.error.message).toContain(
    "lacks a module",
  );
  await porthole.call("ide_detach", { ide_id });
  expect(jvm.printed).toBe("ready\n");
});

test("a runtime that can load no agent is told so, and is offered no option that would stop it", async () => {
  const java = await linkRuntime(join(porthole.directory, "runtime"), "java.base");
  await using jvm = await startJava("Bare", { java });
  expect((await refusalOf({ pid: jvm.pid })).message).toMatch(/lacks the module java\.instrument[^-]*$/);
});

test("a home that is not ASCII works in any locale of the server, and harms no JVM that cannot read it", async () => {
  await using own = await startPorthole({ homeName: "é 家", env: { LC_ALL: "C" } });
  await using able = await startJava("Bare", { env: { LC_ALL: "C.UTF-8" } });
  await using unable = await startJava("Bare", { env: { LC_ALL: "C", LANG: "C.UTF-8" } });
  await own.call("ide_attach", { pid: able.pid });
  const { body } = await own.tryCall("ide_attach", { pid: unable.pid });
  expect([body.error.message, unable.printed]).toEqual([
    expect.stringContaining("LC_ALL=C.UTF-8"),
    "ready\n",
  ]);
});

test("a JVM that is killed in mid-call is an error that says so, and leaves the lists", async () => {
  await using jvm = await startJava("Patient");
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
  const connections = () => readFileSync("/proc/net/unix", "utf8").split(`/jvm/${jvm.pid}-`).length;
  await porthole.call("ide_get_health", { ide_id });
  await expect.poll(connections).toBe(2);
  jvm.child.kill("SIGSTOP");
  const asking = porthole.tryCall("ide_get_health", { ide_id });
  await expect.poll(connections).toBe(3);
  await jvm.end();

  expect((await asking).body.error).toEqual({
    code: "unavailable",
    message: `Patient (pid ${jvm.pid}) has ended.`,
  });
  expect([await rowOf(jvm.pid), socketsOf(porthole, jvm.pid)]).toEqual([undefined, []]);
});

test("a stopped JVM is refused, and one that is detached while stopped loses the agent when it continues", async () => {
  await using jvm = await startJava("Patient");
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
  jvm.child.kill("SIGSTOP");
  expect((await porthole.call("ide_detach", { ide_id })).warnings).toEqual([
    expect.stringContaining("by itself"),
  ]);
  expect((await refusalOf({ pid: jvm.pid })).message).toContain("is stopped");
  jvm.child.kill("SIGCONT");
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
});

test("an attach outlives the server, in a home whose path is too long for a socket, and an older probe is replaced", async () => {
  await using own = await startPorthole({ homeName: `a home ${"x".repeat(100)}` });
  await using jvm = await startJava("Patient");
  await using doomed = await startJava("Patient");
  const { ide_id } = await own.call("ide_attach", { pid: jvm.pid });
  await own.call("ide_attach", { pid: doomed.pid });
  await jvm.tell("fail", "\nfailed");

  await own.crash();
  await doomed.end();
  await own.start();
  expect((await own.call("ide_get_health", { ide_id })).errors).toHaveLength(1);
  expect(socketsOf(own, doomed.pid)).toEqual([]);

  await own.stop();
  const socket = join(own.home, "jvm", ...socketsOf(own, jvm.pid));
  renameSync(socket, socket.replace(/\w+\.sock$/, "older.sock"));
  await expect.poll(() => leftIn(jvm)).toBe(NOTHING);
  await own.start();
  await expect.poll(() => rowOf(jvm.pid, own)).toMatchObject({ attached: true, ide_id });
  expect(existsSync(socket)).toBe(true);
});

test("an agent attaches to what it started, and needs a person's leave for anything else", async () => {
  const [agent, other] = [await addAgent(porthole, "bot"), await addAgent(porthole, "other")];
  const command = `sleep 0.5; java -cp '${compileFixture("Patient")}' Patient; true`;
  const { process_id } = await agent.call("launch_process", { command });
  const { ide_id } = await agent.call("ide_attach", { process_id });
  const { ides } = await porthole.call("ide_list_running");
  const { pid } = ides.find((ide) => ide.process_id === process_id);
  expect(readlinkSync(`/proc/${pid}/exe`)).toMatch(/java$/);

  const decide = async (option_id: string, verb = "attach to") => {
    const asked = await vi.waitUntil(async () => (await porthole.call("approval_list")).approvals[0], 15_000);
    expect(asked.title).toBe(`other wants to ${verb} Patient (pid ${pid})`);
    await porthole.call("approval_decide", { approval_id: asked.approval_id, option_id });
  };
  for (const [tool, input, verb] of [
    ["ide_attach", { pid }, "attach to"],
    ["ide_detach", { ide_id }, "detach"],
  ] as const)
    expect((await Promise.all([other.statusOf(tool, input), decide("reject_once", verb)]))[0]).toBe(403);
  await Promise.all([other.call("ide_attach", { pid }), decide("allow_once")]);
  await Promise.all([other.call("ide_detach", { ide_id }), decide("allow_once", "detach")]);
  // What it has attached itself, it may detach.
  await Promise.all([other.call("ide_attach", { pid }), decide("allow_once")]);
  await other.call("ide_detach", { pid });
  // The leave ends with the attach.
  expect((await Promise.all([other.statusOf("ide_attach", { pid }), decide("reject_once")]))[0]).toBe(403);
  expect(await rowOf(pid)).toMatchObject({ attached: false });

  const viewer = await addPerson(porthole, "viewer", "viewer");
  expect(await viewer.statusOf("ide_attach", { pid })).toBe(403);
  await agent.call("kill_process", { process_id });
  expect((await refusalOf({ process_id })).message).toContain("has ended");
});

test("a JVM that is still starting is waited for, and a launcher's java -version is passed over", async () => {
  const java = `java -cp '${compileFixture("Bare")}' Bare`;
  const process_id = await porthole.launch(`for round in 1 2 3 4 5; do java -version; done; ${java}`);
  expect((await porthole.call("ide_attach", { process_id })).name).toBe("Bare");
  await porthole.call("kill_process", { process_id });

  await using late = new Program(spawn("sh", ["-c", `sleep 0.05; exec ${java}`]));
  expect((await porthole.call("ide_attach", { pid: late.pid })).name).toBe("Bare");
});

test("an IntelliJ-based IDE is known by its install, and the JVMs that it starts are not taken for it", async () => {
  const path = join(porthole.directory, "an ide");
  mkdirSync(path);
  writeFileSync(join(path, "product-info.json"), JSON.stringify({ name: "GoLand", version: "2025.2" }));
  const start = (main: string, ...options: string[]) => {
    const source = join(porthole.directory, `${main}.java`);
    const [, folder, name] = /(.*)\.(.*)/.exec(main) ?? [];
    const body = `public static void main(String[] a) throws Exception { System.out.println("ready"); System.in.read(); }`;
    writeFileSync(source, `package ${folder}; class ${name} { ${body} }`);
    const script = `javac -d classes "$1" && shift && exec java -cp "classes:$0/lib/app.jar" "$@"`;
    const child = spawn("sh", ["-c", script, path, source, ...options, main], { cwd: porthole.directory });
    return new Program(child).until("ready");
  };
  await using ide = await start("com.intellij.idea.Main", "--add-opens", "java.base/java.io=ALL-UNNAMED");
  await using build = await start("org.jetbrains.jps.cmdline.Launcher", `-Didea.home.path=${path}`);

  expect(await rowOf(ide.pid)).toMatchObject({ kind: "intellij", name: "GoLand", version: "2025.2", path });
  expect(await rowOf(build.pid)).toMatchObject({ kind: "jvm", name: "org.jetbrains.jps.cmdline.Launcher" });
});

test("doctor --ide tries each probe, and leaves the server's attach alone", async () => {
  await using jvm = await startJava("Patient");
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
  const attached = await vi.waitUntil(async () => {
    const left = await leftIn(jvm);
    return left === "threads=3 handlers=2 end" && left;
  });
  const { stdout, code } = await porthole.cli(["doctor", "--ide", String(jvm.pid)]);
  expect(stdout).toMatch(
    /^ok +JVM +Patient\n\w+ +Kotlin compiler .*\nok +Attach .*\nok +Usage +The heap holds[^]*\nok +Detach .*\n$/,
  );
  expect(code).toBe(0);
  await expect.poll(() => leftIn(jvm)).toBe(attached);
  await porthole.call("ide_get_health", { ide_id });

  const refused = await porthole.cli(["doctor", "--ide", String(porthole.server?.pid)]);
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringContaining("is not a JVM")]);
});
