import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isAlive, processTable } from "../../server/system/process-table";
import { writeFiles } from "../support/ides";
import { jdk25, kotlinc, linkRuntime, Program, startJava, startXvfb } from "../support/java";
import { decideNext, KOTLIN_TOOL, withKotlin } from "../support/kotlin";
import { sharedPorthole } from "../support/system";
import { attachStandIn } from "./stand-in";

const porthole = sharedPorthole(withKotlin());
let isAllowed = false;

async function attach({ pid }: Program) {
  const { ide_id } = await porthole.call("ide_attach", { pid });
  const run = (code: string, more = {}) => porthole.call(KOTLIN_TOOL, { ide_id, code, ...more });
  if (!isAllowed)
    await Promise.all([run("0"), decideNext(porthole, "allow_always").then(() => (isAllowed = true))]);
  const resultOf = async (code: string, more = {}) => {
    const { result, error } = await run(code, more);
    expect(error).toBeUndefined();
    return result;
  };
  return { ide_id, run, resultOf };
}

const BACKGROUND = { run_on: "background" };
/** Code that the target's own output shows to have begun. `println` would be captured. */
const announce = (text: string) =>
  `java.io.FileOutputStream(java.io.FileDescriptor.out).write("${text}\\n".toByteArray())`;

describe.each([
  ["17", () => "java"],
  ["25", jdk25],
])("on JDK %s", (version, java) => {
  test("Kotlin runs in a Swing program that has no Kotlin, on either thread", async () => {
    await using xvfb = await startXvfb();
    await using jvm = await startJava("Patient", { display: xvfb.display, java: java() });
    const { resultOf, run } = await attach(jvm);
    const threads = `import javax.swing.SwingUtilities.isEventDispatchThread as isEdt
      listOf(Runtime.version().feature(), isEdt(), onEdt { isEdt() }, Patient.THAW.availablePermits(), project)`;
    expect(await resultOf(threads)).toEqual([Number(version), true, true, 0, null]);
    expect(await resultOf(threads, BACKGROUND)).toEqual([Number(version), false, true, 0, null]);

    const thread = await resultOf("Thread.currentThread().name + Thread.currentThread().hashCode()");
    expect((await run("onEdt { TODO() }", BACKGROUND)).error).toMatch(
      /^kotlin.NotImplementedError.*\n {4}at line 1$/,
    );
    expect((await run("Thread.sleep(600_000)", { timeout_ms: 2000 })).error).toContain("has stopped");
    expect(await resultOf("Thread.currentThread().name + Thread.currentThread().hashCode()")).toBe(thread);
    expect(jvm.printed.replaceAll(/^WARNING.*\n/gm, "")).toBe("ready\n");
  });

  test("Kotlin runs in a running kotlinc, with its IntelliJ classes", async () => {
    const folder = writeFiles(porthole.directory, { "wait.kts": `println("ready")\nreadLine()` });
    const env = { ...process.env, CONDA_PREFIX: dirname(dirname(kotlinc())), JAVACMD: java() };
    await using launcher = new Program(spawn(kotlinc(), ["-script", join(folder, "wait.kts")], { env }));
    await launcher.until("ready");
    const { ides } = await porthole.call("ide_list_running");
    const { pid } = ides.find((ide) => [ide.pid, processTable.find(ide.pid)?.parent].includes(launcher.pid));
    const { resultOf } = await attach({ pid } as Program);
    const result = await resultOf(`
      import com.intellij.openapi.application.ApplicationManager
      import com.intellij.openapi.util.Disposer
      Disposer.register(scope) { System.setProperty("disposed", "yes") }
      val area = ApplicationManager.getApplication().extensionArea
      listOf(
        read { area.hasExtensionPoint("com.intellij.metaLanguage") },
        write { com.intellij.openapi.util.text.StringUtil.pluralize("query") },
        project?.name,
        System.getProperty("disposed"),
      )`);
    expect(result).toEqual([true, "queries", null, null]);
    expect(await resultOf(`System.getProperty("disposed")`)).toBe("yes");
    await launcher.tell("");
  });
});

test("in an IDE it has the open project, and runs as a user's event, which alone may change the model", async () => {
  await using screen = await startXvfb();
  await using ide = await attachStandIn(porthole, screen);
  for (const line of ["window", `open ${porthole.project}`]) await ide.obey(line);
  const { resultOf } = await attach(ide);
  const code =
    "listOf(project.name, onEdt { java.awt.EventQueue.getCurrentEvent() is java.awt.event.ActionEvent })";
  for (const thread of [{}, BACKGROUND]) expect(await resultOf(code, thread)).toEqual(["project", true]);
});

describe("in a JVM with no UI", () => {
  let jvm: Program;
  let ide: Awaited<ReturnType<typeof attach>>;
  beforeAll(async () => {
    jvm = await startJava("Patient");
    ide = await attach(jvm);
  }, 180_000);
  afterAll(() => jvm.end());

  test("the default thread and the helpers work, and AWT is not started", async () => {
    expect(await ide.run("read { write { onEdt { 1 + 1 } } }")).toMatchObject({
      ok: true,
      result: 2,
      warnings: [],
    });
    expect(await ide.run("val unused = 1")).toMatchObject({ ok: true, result: null });
    expect(await ide.resultOf("package mine\nval scope = 3\nread { scope }")).toBe(3);
    expect(readFileSync(`/proc/${jvm.pid}/maps`, "utf8")).not.toContain("libawt");
  });

  test("a result of any shape becomes JSON", async () => {
    const result = await ide.resultOf(`
      enum class Colour { RED }
      data class Node(val name: String, var next: Node? = null)
      class Rude { override fun toString(): String = error("no") }
      val loop = Node("é😀").also { it.next = it }
      mapOf(
        "plain" to listOf(1.5, 'c', true, Unit, Colour.RED, 7u, intArrayOf(1), sequenceOf(2), 1 to 2),
        "inexact" to listOf(Long.MAX_VALUE, Double.NaN, java.nio.file.Path.of("/a/b")),
        "loop" to loop,
        3 to Rude(),
      )`);
    expect(result).toEqual({
      plain: [1.5, "c", true, null, "RED", 7, [1], [2], { first: 1, second: 2 }],
      inexact: ["9223372036854775807", "NaN", "/a/b"],
      loop: { name: "é😀", next: "[circular]" },
      3: expect.stringContaining("toString() threw"),
    });
  });

  test("an endless result and a flood of output are cut", async () => {
    const { result, stdout, warnings } = await ide.run(`
      repeat(200_000) { print("€") }
      listOf(generateSequence(0) { it + 1 }, (1..50).fold<Int, Any>(0) { all, _ -> listOf(all) }, "x".repeat(9_000_000))`);
    expect(result[0].slice(-2)).toEqual([9999, "…"]);
    expect(JSON.stringify(result).length).toBeLessThan(1_000_000);
    expect(stdout).toBe("€".repeat(100_000));
    expect(warnings).toEqual([expect.stringContaining("printed"), expect.stringContaining("too large")]);
  });

  test("its output is kept from any thread, and the program's own is not touched", async () => {
    const from = jvm.printed.length;
    const running = ide.run(`
      listOf(5_000_000_000L).forEach(::println)
      kotlin.concurrent.thread { System.err.print("other") }.join()
      ${announce("begun")}
      Patient.THAW.acquire()`);
    await jvm.until("begun", from);
    await jvm.tell("hello", "unknown hello");
    await jvm.tell("thaw");
    expect((await running).stdout).toBe("5000000000\nother");
    expect(jvm.printed.slice(from)).toBe("begun\nunknown hello\n");
  });

  test("errors have the user's own lines", async () => {
    const head = "\uFEFF/* A comment\r\n   first. */\r\nimport java.io.File\r\n\r\n";
    expect((await ide.run(`${head}val a = nothing`)).error).toMatch(
      /\nLine 5, column 9: unresolved reference/i,
    );
    const thrown = await ide.run(
      `${head}fun pick() = listOf(1).first { it > 1 }\r\nonDispose { println("disposed"); error("again") }\r\npick()`,
    );
    expect(thrown).toMatchObject({
      ok: false,
      error: expect.stringMatching(/^java.util.NoSuchElementException.*\n {4}at line 5\n {4}at line 7$/),
      stdout: "disposed\n",
      warnings: [expect.stringContaining("again")],
    });
    expect((await ide.run("fun deep(): Int = deep() + 1\ndeep()")).error).toContain("StackOverflowError");
  });

  test("code that ignores its timeout is reported as running, and is disposed once it ends", async () => {
    const code = `onDispose { ${announce("disposed")} }\nprintln("so far")\nPatient.THAW.acquireUninterruptibly()`;
    expect(await ide.run(code, { timeout_ms: 2000 })).toMatchObject({
      error: expect.stringContaining("still running on porthole-kotlin at line 3"),
      stdout: "so far\n",
    });
    expect((await ide.run("1")).warnings).toEqual([expect.stringContaining("still running")]);
    await jvm.tell("thaw", "disposed");

    const spawning = `kotlin.concurrent.thread(name = "mine") { Patient.THAW.acquire() }.join()`;
    expect(await ide.run(spawning, { timeout_ms: 2000 })).toMatchObject({
      error: expect.stringContaining("still running on mine"),
      warnings: [],
    });
    await jvm.tell("thaw");
  });

  test("a caller that leaves interrupts its code", async () => {
    const leaving = new AbortController();
    const code = `${announce("asleep")}\ntry { Thread.sleep(600_000) } finally { ${announce("woken")} }`;
    const body = JSON.stringify({ ide_id: ide.ide_id, code, timeout_ms: 120_000 });
    const headers = { "content-type": "application/json" };
    porthole
      .fetch(`/api/tools/${KOTLIN_TOOL}`, { method: "POST", body, headers, signal: leaving.signal })
      .catch(() => {});
    await jvm.until("asleep");
    leaving.abort();
    await expect.poll(() => jvm.printed).toContain("woken");
  });
});

test("code that could not begin never runs, and a dialog's thread is not interrupted", async () => {
  await using xvfb = await startXvfb();
  await using jvm = await startJava("Patient", { display: xvfb.display });
  const { run, resultOf } = await attach(jvm);
  await jvm.tell("freeze", "frozen");
  const mark = `System.setProperty("ran", "yes")`;
  expect((await run(mark, { timeout_ms: 500 })).error).toContain("will never run");
  expect((await run(`onEdt { ${mark} }`, { timeout_ms: 2000, ...BACKGROUND })).error).toContain(
    "has stopped",
  );
  await jvm.tell("thaw");
  expect(await resultOf(`System.getProperty("ran")`)).toBeNull();

  const dialog = `javax.swing.JDialog(null as java.awt.Frame?, "Wait", true).isVisible = true`;
  expect((await run(dialog, { timeout_ms: 5000 })).error).toContain("still running on AWT-EventQueue");
  expect(await resultOf(`java.awt.Window.getWindows().count { it is java.awt.Dialog && it.isShowing }`)).toBe(
    1,
  );
});

test.each([
  ["killed", "has ended", (jvm: Program) => jvm.end()],
  ["detached", "was detached", (_: Program, ide_id: string) => porthole.call("ide_detach", { ide_id })],
])("a JVM that is %s in mid-call gives a clear error", async (_, message, end) => {
  await using jvm = await startJava("Patient");
  const { ide_id } = await attach(jvm);
  const call = porthole.tryCall(KOTLIN_TOOL, { ide_id, code: `${announce("begun")}\nThread.sleep(600_000)` });
  await jvm.until("begun");
  await end(jvm, ide_id);
  expect((await call).body.error).toMatchObject({
    code: "unavailable",
    message: expect.stringContaining(message),
  });
});

test("a runtime that is too small for the compiler is named, and the script is not blamed", async () => {
  const runtime = join(porthole.directory, "runtime");
  await using jvm = await startJava("Bare", {
    java: await linkRuntime(runtime, "java.instrument,java.management"),
  });
  await expect(attach(jvm).then(({ run }) => run("1 + 1"))).rejects.toThrow(`${runtime} lacks java`);
});

test("the compiler is started again if it dies, and ends with a server that is killed", async () => {
  await using jvm = await startJava("Patient");
  const { resultOf } = await attach(jvm);
  const server = porthole.server?.pid;
  const compiler = () => {
    const children = readFileSync(`/proc/${server}/task/${server}/children`, "utf8").trim().split(" ");
    const pid = children.find((child) =>
      processTable.argumentsOf(Number(child)).join().includes("CompilerMain"),
    );
    const entry = processTable.find(Number(pid));
    if (!entry) throw new Error("The server has no compiler.");
    return entry;
  };
  await resultOf("1");
  const first = compiler();
  process.kill(first.pid, "SIGKILL");
  await expect.poll(() => processTable.find(first.pid)).toBeUndefined();
  expect(await resultOf("2")).toBe(2);
  expect(readdirSync(join(porthole.home, "kotlin"))).toEqual([]);

  const second = compiler();
  await porthole.crash();
  await expect.poll(() => isAlive(second)).toBe(false);
});
