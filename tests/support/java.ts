import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { installFromCondaForge } from "./conda";
import { ROOT } from "./porthole";

const CACHE = join(ROOT, ".cache");

function fromConda(spec: string, folder: string, program: string) {
  const path = join(CACHE, folder, "bin", program);
  if (installFromCondaForge(spec, path)) return path;
  throw new Error(`Install micromamba, which fetches ${spec}.`);
}

/** The path of `java` in JDK 25. The one on PATH is Debian's 17. */
export const jdk25 = () => fromConda("openjdk=25", "jdk-25", "java");
export const kotlinc = () => fromConda("kotlin=2.3", "kotlin", "kotlinc");

/** A program that a test has started, with all that it has printed. */
export class Program {
  printed = "";
  readonly pid: number;

  constructor(readonly child: ChildProcess) {
    this.pid = Number(child.pid);
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => (this.printed += chunk));
    child.stdin?.on("error", () => {});
  }

  get isAlive() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits for text that comes after the first `from` characters. */
  async until(text: string, from = 0) {
    const deadline = performance.now() + 120_000;
    while (!this.printed.includes(text, from)) {
      if (this.child.stdout?.closed || performance.now() > deadline)
        throw new Error(`It did not print "${text}":\n${this.printed}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return this;
  }

  /** Sends a line to its input, and waits for `answer` if one is given. */
  async tell(line: string, answer = "") {
    const from = this.printed.length;
    this.child.stdin?.write(`${line}\n`);
    await this.until(answer, from);
  }

  async end(signal: NodeJS.Signals = "SIGKILL") {
    if (!this.isAlive) return;
    this.child.kill(signal);
    await once(this.child, "exit");
    rmSync(`/tmp/.java_pid${this.pid}`, { force: true });
  }

  [Symbol.asyncDispose]() {
    return this.end();
  }
}

/** An X server with no TCP port, on a display number that is free. */
export async function startXvfb() {
  const args = ["-displayfd", "3", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset"];
  const child = spawn("Xvfb", args, { stdio: ["ignore", "ignore", "ignore", "pipe"] });
  const [number] = await once(child.stdio[3] as Readable, "data");
  const server = new Program(child);
  return { display: `:${String(number).trim()}`, [Symbol.asyncDispose]: () => server.end("SIGTERM") };
}

/** The folder with the classes of tests/fixtures/jvm/NAME.java. */
export function compileFixture(name: string) {
  const source = join(ROOT, "tests", "fixtures", "jvm", `${name}.java`);
  const digest = createHash("sha256").update(readFileSync(source)).digest("hex").slice(0, 12);
  const classes = join(CACHE, "jvm-fixtures", `${name}-${digest}`);
  if (existsSync(classes)) return classes;
  mkdirSync(dirname(classes), { recursive: true });
  const draft = mkdtempSync(`${classes}-`);
  execFileSync("javac", ["--release", "17", "-encoding", "UTF-8", "-d", draft, source]);
  try {
    renameSync(draft, classes);
  } catch {
    // Another test file has compiled it meanwhile.
    rmSync(draft, { recursive: true });
  }
  return classes;
}

/** Makes a runtime with only some modules in `folder`, and returns the path of its `java`. */
export async function linkRuntime(folder: string, modules: string) {
  await promisify(execFile)("jlink", ["--add-modules", modules, "--output", folder]);
  return join(folder, "bin", "java");
}

export interface JavaOptions {
  display?: string;
  /** Flags for the JVM. */
  options?: string[];
  args?: string[];
  java?: string;
  env?: Record<string, string>;
}

/** Runs a fixture, and waits until it prints "ready". */
export async function startJava(
  name: string,
  { display, options = [], args = [], java, env }: JavaOptions = {},
) {
  const words = ["-XX:TieredStopAtLevel=1", ...options, "-cp", compileFixture(name), name, ...args];
  const program = new Program(
    spawn(java ?? "java", words, { env: { ...process.env, ...env, DISPLAY: display } }),
  );
  try {
    return await program.until("ready");
  } catch (error) {
    await program.end();
    throw error;
  }
}
