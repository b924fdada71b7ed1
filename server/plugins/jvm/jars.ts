/** The agent ships as Java source, and is compiled at first use, so that installing Porthole needs no Java. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createWriteStream, existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { ZipFile } from "yazl";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Home } from "../../store/home";
import { PACKAGE_ROOT } from "../../store/installation";
import { findProgram } from "../../system/find-program";
import { isStartFailure, whyNotStarted } from "../../system/start-failure";
import { loginEnvironmentIn } from "../processes/plugin";

const COMPILE_TIMEOUT_MS = 120_000;
// Not --release, which needs a file that an IDE's runtime may lack.
const COMPILER_FLAGS = ["-source", "17", "-target", "17", "-proc:none", "-nowarn", "-encoding", "UTF-8"];
/** For a compiler. Without the locale it can open only ASCII paths, and the options could give it a debugger. */
export const COMPILER_VARIABLES = {
  LC_ALL: "C.UTF-8",
  JAVA_TOOL_OPTIONS: undefined,
  JDK_JAVA_OPTIONS: undefined,
  _JAVA_OPTIONS: undefined,
};
const AGENT_MANIFEST = "Premain-Class: porthole.agent.Agent\nAgent-Class: porthole.agent.Agent\n";

function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(extension)).toSorted();
}

const sources = (): string[] =>
  ["agent", "probe"].flatMap((part) => {
    const folder = join(PACKAGE_ROOT, "java", part);
    return filesIn(folder, ".java").map((name) => join(folder, name));
  });

export class Jars {
  /** It also has the sockets of the attached JVMs. */
  readonly folder: string;
  /** Users put this path in their IDE's options, so it never changes. */
  readonly agent: string;
  readonly #oneAtATime = pLimit(1);
  #build?: string;

  constructor(home: Home) {
    this.folder = home.path("jvm");
    this.agent = join(this.folder, "agent.jar");
  }

  /** Differs whenever the source does. */
  get build(): string {
    this.#build ??= sources()
      .reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256"))
      .digest("hex")
      .slice(0, 8);
    return this.#build;
  }

  get probe(): string {
    return join(this.folder, `probe-${this.build}.jar`);
  }

  /** `javaHome` is a runtime that may have the compiler in it, as JetBrains' has. */
  ensure(javaHome: string): Promise<void> {
    return this.#oneAtATime(async () => {
      if (existsSync(this.agent) && existsSync(this.probe)) return;
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const classes = await mkdtemp(join(this.folder, "classes-"));
      try {
        await compile(javaHome, classes);
        const older = (await readdir(this.folder)).filter((name) => /^probe-.*\.jar$/.test(name));
        await Promise.all(older.map((name) => rm(join(this.folder, name), { force: true })));
        await pack(classes, "porthole/agent", AGENT_MANIFEST, this.agent);
        await pack(classes, "porthole/probe", "", this.probe);
      } finally {
        await rm(classes, { recursive: true, force: true });
      }
    });
  }
}

async function compile(javaHome: string, classes: string): Promise<void> {
  const run = async (program: string, ...before: string[]): Promise<void> => {
    const args = [...before, ...COMPILER_FLAGS, "-d", classes, ...sources()];
    const options = {
      env: { ...process.env, ...COMPILER_VARIABLES },
      cwd: classes,
      timeout: COMPILE_TIMEOUT_MS,
    };
    await promisify(execFile)(program, args, options).catch((error: unknown) => {
      throw isStartFailure(error) ? new Error(whyNotStarted({ program, directory: classes }, error)) : error;
    });
  };
  try {
    await run(
      join(javaHome, "bin", "java"),
      "-XX:TieredStopAtLevel=1",
      "-m",
      "jdk.compiler/com.sun.tools.javac.Main",
    );
  } catch (ownFailure) {
    const javac = findProgram("javac", (await loginEnvironmentIn(homedir())).variables.PATH);
    if (!javac)
      throw notCompiled(`${javaHome} could not compile it, and there is no javac on PATH`, ownFailure);
    await run(javac).catch((failure: unknown) => {
      throw notCompiled(`Neither ${javaHome} nor ${javac} could compile it`, failure);
    });
  }
}

function notCompiled(cause: string, failure: unknown): PortholeError {
  const { stderr, stdout } = failure as { stderr?: string; stdout?: string };
  const said = (stderr || stdout || messageOf(failure)).trim().split("\n", 2).join(" ");
  const fix = "Install a JDK, version 17 or later.";
  return new PortholeError("unavailable", `The agent is compiled at first use. ${cause} (${said}). ${fix}`);
}

async function pack(classes: string, folder: string, manifest: string, jar: string): Promise<void> {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(`Manifest-Version: 1.0\n${manifest}`), "META-INF/MANIFEST.MF");
  for (const name of filesIn(join(classes, folder), ".class"))
    zip.addBuffer(readFileSync(join(classes, folder, name)), `${folder}/${name}`);
  zip.end();
  // A JVM that has the old jar open would crash if it were overwritten in place.
  const draft = join(classes, "draft.jar");
  await pipeline(zip.outputStream, createWriteStream(draft, { mode: 0o600, flush: true }));
  await rename(draft, jar);
}
