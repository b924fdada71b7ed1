import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { whyNotStarted } from "../../system/start-failure";
import { COMPILER_VARIABLES } from "../jvm/plugin";

const COMPILE_MS = 120_000;
const MAX_COMPLAINT_LENGTH = 500;

// Each compilation runs most of the compiler's code only a few times, so it pays to translate that code early.
const JAVA_OPTIONS = [
  "-XX:+IgnoreUnrecognizedVMOptions",
  "-XX:TieredStopAtLevel=1",
  "-XX:CompileThresholdScaling=0.1",
  "-XX:ReservedCodeCacheSize=128m",
  "-XX:+UseSerialGC",
  "-XX:-UsePerfData",
  "-XX:+DisplayVMOutputToStderr",
  "-Xms192m",
  "-Xmx2g",
  "-Djava.awt.headless=true",
];
/** With the scripting plugin on its class path, the compiler does not load that anew each time. */
const JARS = [
  "compiler",
  "scripting-compiler",
  "scripting-compiler-impl",
  "scripting-common",
  "scripting-jvm",
];

const report = z.object({ status: z.string(), messages: z.string() });

export interface Toolchain {
  /** Kotlin's. */
  home: string;
  /** The target's, so that code is compiled against the Java library that it will run on. */
  javaHome: string;
  /** It has the process's main class. */
  probeJar: string;
}

/** Kotlin's compiler, in a JVM of its own that ends when its input does. It takes one job at a time. */
export class CompilerProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string, undefined>;
  readonly #closed: Promise<unknown>;
  #complaint = "";
  #isOver = false;

  constructor(
    readonly toolchain: Toolchain,
    cwd: string,
  ) {
    const { home, javaHome, probeJar } = toolchain;
    const classPath = [probeJar, ...JARS.map((name) => join(home, "lib", `kotlin-${name}.jar`))];
    const program = join(javaHome, "bin", "java");
    this.#child = spawn(
      program,
      [...JAVA_OPTIONS, "-cp", classPath.join(delimiter), "porthole.probe.kotlin.CompilerMain"],
      { cwd, env: { ...process.env, ...COMPILER_VARIABLES } },
    );
    const complain = (text: unknown): void => {
      this.#complaint = (this.#complaint + String(text)).slice(-MAX_COMPLAINT_LENGTH);
    };
    this.#closed = once(this.#child, "close")
      .catch((error: unknown) => complain(whyNotStarted({ program, directory: cwd }, error)))
      .finally(() => (this.#isOver = true));
    this.#child.stderr.on("data", complain);
    // The end of its output reports that it has gone.
    this.#child.stdin.on("error", () => {});
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  get isAlive(): boolean {
    return !this.#isOver;
  }

  async compile(args: string[]): Promise<z.infer<typeof report>> {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      void this.close();
    }, COMPILE_MS);
    this.#child.stdin.write(`${args.join("\0")}\n`);
    const line = await Promise.race([this.#nextReport(), this.#closed]).finally(() => clearTimeout(timer));
    if (typeof line === "string") return report.parse(JSON.parse(line));
    await this.close();
    const cause = isLate ? `took more than ${COMPILE_MS / 1000} s` : "ended before it was done";
    throw new PortholeError("unavailable", `The Kotlin compiler ${cause}. ${this.#complaint}`.trim());
  }

  async close(): Promise<void> {
    this.#isOver = true;
    this.#child.kill("SIGKILL");
    await this.#closed;
  }

  /** The JVM's own warnings go to the same stream. */
  async #nextReport(): Promise<string | undefined> {
    const { value } = await this.#lines.next();
    return value === undefined || value.startsWith("{") ? value : this.#nextReport();
  }
}
