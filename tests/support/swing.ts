import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "./java";

const JEDIT_JAR = "/usr/share/jedit/jedit.jar";

/** Debian's jEdit with settings of its own, in `directory`. It opens no port and fetches nothing. */
export async function startJedit(directory: string, display: string, java = "java") {
  const settings = join(directory, "jedit-settings");
  mkdirSync(settings, { recursive: true });
  writeFileSync(join(settings, "properties"), "firstTime=false\ntip.show=false\n");
  const flags = ["-noserver", "-nosplash", "-noplugins", "-log=3", `-settings=${settings}`];
  const words = [`-Duser.home=${directory}`, "-jar", JEDIT_JAR, ...flags];
  const program = new Program(
    spawn(java, words, { cwd: directory, env: { ...process.env, DISPLAY: display } }),
  );
  try {
    return await program.until("Startup complete");
  } catch (error) {
    await program.end();
    throw error;
  }
}
