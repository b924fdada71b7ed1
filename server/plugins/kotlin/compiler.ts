import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { PortholeError } from "../../kernel/errors";
import { redirectOutput } from "./class-file";
import { CompilerProcess, type Toolchain } from "./compiler-process";
import { preludeFor } from "./prelude";

const KEEP_WARM_MS = 10 * 60 * 1000;
const MAX_ERROR_LENGTH = 10_000;

export const SCRIPT_CLASS = "PortholeScript";
const SCRIPT_FILE = `${SCRIPT_CLASS}.kts`;
const PRELUDE_FILE = "PortholePrelude.kt";
const LIBRARIES = ["stdlib", "script-runtime", "reflect"];

const OPTIONS = [
  "-nowarn",
  "-no-stdlib",
  "-no-reflect",
  "-Xallow-kotlin-package",
  "-Xallow-any-scripts-in-source-roots",
  "-Xuse-fir-lt=false",
  // An IDE is often built with a newer Kotlin than the one that it ships.
  "-Xskip-metadata-version-check",
  "-Xskip-prerelease-check",
  "-Xallow-unstable-dependencies",
  // The IDE's jars define kinds of script, which would be searched for and loaded.
  "-P",
  "plugin:kotlin.scripting:disable-script-definitions-autoloading=true",
];

export interface Target extends Toolchain {
  classPath: string[];
  javaVersion: number;
  isIntelliJ: boolean;
}

export interface Compiled {
  /** By name. */
  classes: Map<string, Buffer>;
  /** Kotlin's own jars, for a target that has none. */
  libraries: string[];
}

/** Compiles scripts one at a time. The compiler takes seconds to start, so it is kept for a while. */
export class Compiler {
  readonly #oneAtATime = pLimit(1);
  #process?: CompilerProcess;
  /** Known once the compiler has refused a newer one. */
  #newestJava?: string;
  #expiry?: NodeJS.Timeout;
  #isClosed = false;

  constructor(private readonly folder: string) {}

  /** A caller that leaves does not stop the job, since the next one would pay for a new start. */
  compile(code: string, target: Target, signal: AbortSignal): Promise<Compiled | { error: string }> {
    return this.#oneAtATime(async () => {
      signal.throwIfAborted();
      clearTimeout(this.#expiry);
      const job = join(this.folder, "job");
      const clear = (): Promise<void> => rm(job, { recursive: true, force: true });
      try {
        await clear();
        await mkdir(job, { recursive: true, mode: 0o700 });
        return await this.#compileIn(job, code, target);
      } finally {
        this.#expiry = setTimeout(() => void this.#process?.close(), KEEP_WARM_MS).unref();
        await clear();
      }
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#process?.close();
  }

  async #compileIn(job: string, code: string, target: Target): Promise<Compiled | { error: string }> {
    const [script, prelude, out] = [join(job, SCRIPT_FILE), join(job, PRELUDE_FILE), join(job, "out")];
    await writeFile(script, code.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n"));
    await writeFile(prelude, preludeFor(target));
    const libraries = LIBRARIES.map((name) => join(target.home, "lib", `kotlin-${name}.jar`));
    const classPath = [...target.classPath, ...libraries].join(delimiter);
    const args = [...OPTIONS, "-kotlin-home", target.home, "-cp", classPath, "-d", out, script, prelude];

    const process = await this.#processFor(target);
    // The IDE's inline functions can be used only by code for as new a Java.
    const attempt = () =>
      process.compile(["-jvm-target", this.#newestJava ?? `${target.javaVersion}`, ...args]);
    let { status, messages } = await attempt();
    const [, newest] = /unknown JVM target.*\s+Supported versions: .*, (\d+)/i.exec(messages) ?? [];
    if (newest && !messages.includes(SCRIPT_FILE)) {
      this.#newestJava = newest;
      ({ status, messages } = await attempt());
    }
    if (status === "OK") return { classes: await classesIn(out), libraries };
    // After a failure of its own, such as running out of memory, it is not to be trusted.
    if (status !== "COMPILATION_ERROR") await process.close();
    const [, absent] = /^exception: java\.lang\.NoClassDefFoundError: (javax?\/\S+)/m.exec(messages) ?? [];
    if (!absent) return { error: errorOf(messages) };
    const cause = `Kotlin's compiler runs on the program's Java, and ${target.javaHome} lacks ${absent}.`;
    throw new PortholeError("unavailable", `${cause} Run the program on a whole JDK or JRE.`);
  }

  async #processFor({ home, javaHome, probeJar }: Toolchain): Promise<CompilerProcess> {
    const toolchain = { home, javaHome, probeJar };
    if (this.#process?.isAlive && isDeepStrictEqual(this.#process.toolchain, toolchain)) return this.#process;
    await this.#process?.close();
    if (this.#isClosed) throw new PortholeError("unavailable", "The server is stopping.");
    this.#newestJava = undefined;
    this.#process = new CompilerProcess(toolchain, this.folder);
    return this.#process;
  }
}

async function classesIn(folder: string): Promise<Map<string, Buffer>> {
  const classes = new Map<string, Buffer>();
  for (const file of await readdir(folder, { recursive: true })) {
    if (!file.endsWith(".class")) continue;
    const name = file.slice(0, -".class".length).replaceAll("/", ".");
    classes.set(name, redirectOutput(await readFile(join(folder, file))));
  }
  return classes;
}

function errorOf(messages: string): string {
  const place = new RegExp(String.raw`^.*${SCRIPT_CLASS}\.kts:(\d+):(\d+): (?:error: )?`, "gm");
  const text = messages.replaceAll(place, "Line $1, column $2: ").trim();
  return `The script did not compile.\n${text.slice(0, MAX_ERROR_LENGTH)}`;
}
