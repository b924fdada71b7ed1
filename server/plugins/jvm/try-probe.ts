import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Jars } from "./jars";
import { Jvm } from "./jvm";
import { loadProbe } from "./load-probe";
import type { RunningJvm } from "./recognise";

/** A frozen UI thread makes each check that needs it wait for ten seconds. */
const CHECKS_MS = 180_000;

const checks = z.array(
  z.object({
    name: z.string(),
    works: z.boolean(),
    detail: z.string(),
    needs_whole_ide: z.boolean().optional(),
  }),
);

/** Runs every check in a probe of its own, so that a server's attach is left as it is. */
export async function* tryProbe(
  running: RunningJvm,
  jars: Jars,
): AsyncGenerator<z.output<typeof checks>[number]> {
  const socket = join(jars.folder, `trial-${process.pid}.sock`);
  // The probe stays for as long as its socket does.
  process.once("exit", () => rmSync(socket, { force: true }));
  const { javaHome, warnings } = await loadProbe(running, jars, socket);
  const jvm = new Jvm(running, javaHome, socket, Date.now());
  let leftovers: string[];
  try {
    yield { name: "Attach", works: true, detail: [`The agent runs on ${javaHome}.`, ...warnings].join(" ") };
    yield* await jvm.ask("checks", {}, checks, { timeoutMs: CHECKS_MS });
  } finally {
    leftovers = await jvm.detach();
  }
  yield {
    name: "Detach",
    works: leftovers.length === 0,
    detail: leftovers.join(" ") || "Its threads have ended.",
  };
}
