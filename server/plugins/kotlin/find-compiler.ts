import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../../system/find-program";
import { loginEnvironmentIn } from "../processes/plugin";

const LAUNCHER_MS = 10_000;
/** Where the compiler is from the folder above its launcher: as JetBrains ships it, in conda and in Homebrew. */
const LAYOUTS = [".", "libexec/kotlin", "libexec"];

/** `home` is the folder that has `lib/kotlin-compiler.jar`. Without one, `detail` says why, and the fix. */
export interface CompilerChoice {
  home?: string;
  detail: string;
}

/** Says which compiler would be used for the IDE in `install`, or for a JVM that is no IDE. */
export async function findKotlinCompiler(install?: string): Promise<CompilerChoice> {
  const bundled = install && join(install, "plugins", "Kotlin", "kotlinc");
  if (bundled && isHome(bundled)) return { home: bundled, detail: `the IDE's own, in ${bundled}` };

  const { variables } = await loginEnvironmentIn(homedir());
  const launcher = findProgram("kotlinc") ?? findProgram("kotlinc", variables.PATH);
  const home = launcher && (await homeOf(launcher, variables));
  if (home) return { home, detail: `kotlinc on PATH, in ${home}` };
  const causes = [
    bundled && `the IDE has none in ${bundled}`,
    launcher ? `${launcher} leads to no lib/kotlin-compiler.jar` : "kotlinc is not on PATH",
  ];
  const fix = "Install Kotlin's command-line compiler, and put its bin folder on PATH.";
  return { detail: `There is no Kotlin compiler: ${causes.filter(Boolean).join(", and ")}. ${fix}` };
}

function isHome(folder: string): boolean {
  return existsSync(join(folder, "lib", "kotlin-compiler.jar"));
}

async function homeOf(launcher: string, variables: Record<string, string>): Promise<string | undefined> {
  const root = dirname(dirname(realpathSync(launcher)));
  const home = LAYOUTS.map((layout) => join(root, layout)).find(isHome);
  if (home) return home;
  // A version manager's shim could lead anywhere. Given echo for its Java, kotlinc prints its command line.
  const options = { env: { ...process.env, ...variables, JAVACMD: "echo" }, timeout: LAUNCHER_MS };
  const { stdout } = await promisify(execFile)(launcher, ["-version"], options).catch(() => ({ stdout: "" }));
  const [, printed] = /.*-cp (.+)\/lib\/kotlin-compiler\.jar/.exec(stdout) ?? [];
  return printed && isHome(printed) ? printed : undefined;
}
