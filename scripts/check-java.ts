/** Compiles the Java with every warning as an error, and lints it. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensurePrograms, JAVA_PACKAGES } from "../tests/support/programs";

const passes = (program: string, ...args: string[]): boolean =>
  spawnSync(program, args, { stdio: "inherit" }).status === 0;

ensurePrograms({ javac: JAVA_PACKAGES.javac, checkstyle: "checkstyle" });
const sources = readdirSync("java", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".java"))
  .map((name) => join("java", name));
const classes = mkdtempSync(join(tmpdir(), "porthole-"));
const verdicts = [
  passes(
    "javac",
    "--release",
    "17",
    "-encoding",
    "UTF-8",
    "-Xlint:all",
    "-Werror",
    "-d",
    classes,
    ...sources,
  ),
  passes("checkstyle", "-c", "java/checkstyle.xml", ...sources),
];
rmSync(classes, { recursive: true });
if (verdicts.includes(false)) process.exitCode = 1;
