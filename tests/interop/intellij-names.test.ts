import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/porthole";
import { INTELLIJ_JARS } from "../support/programs";
import { compilerJar } from "./stand-in";

test("each reflective name is in just the real jars that the table says", () => {
  const classes = mkdtempSync(join(tmpdir(), "porthole-names-"));
  onTestFinished(() => rmSync(classes, { recursive: true }));
  const lister = join(ROOT, "tests", "fixtures", "jvm", "names", "ListNames.java");
  execFileSync("javac", ["-sourcepath", join(ROOT, "java", "probe"), "-d", classes, lister]);

  for (const [origin, jars] of Object.entries({
    KOTLIN: [compilerJar()],
    DEBIAN: Object.keys(INTELLIJ_JARS),
  })) {
    const words = ["-cp", [classes, ...jars].join(delimiter), "porthole.probe.intellij.ListNames"];
    const lines = execFileSync("java", words, { encoding: "utf8" }).trim().split("\n");
    const rows = lines.map((line) => line.split(" "));
    const found = rows.filter(([, , isThere]) => isThere === "true");
    expect(found).toEqual(rows.filter(([, seen]) => seen === origin || seen === "BOTH"));
    expect(found.length).toBeGreaterThan(20);
  }
});
