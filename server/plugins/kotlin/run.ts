import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import { MAX_JSON_LENGTH, MAX_STDOUT_LENGTH, type Outcome } from "../exec/plugin";
import type { Jvm } from "../jvm/plugin";
import { type Compiled, type Compiler, SCRIPT_CLASS } from "./compiler";
import { findKotlinCompiler } from "./find-compiler";
import { ending, outcomeOf } from "./outcome";

/** The probe keeps the timeout. This is for a JVM that does not answer at all. */
const ANSWER_SLACK_MS = 10_000;
const CANCEL_AGAIN_MS = 20;
/** A character takes up to three bytes, and one more shows that there was more. */
const MAX_PRINTED_BYTES = (MAX_STDOUT_LENGTH + 1) * 3;

const targetFacts = z.object({
  class_path: z.array(z.string()),
  java_version: z.int(),
  is_intellij: z.boolean(),
  probe_jar: z.string(),
});

interface Script {
  code: string;
  timeout_ms: number;
  run_on: "edt" | "background";
}

export async function runKotlin(
  script: Script,
  jvm: Jvm,
  compiler: Compiler,
  signal: AbortSignal,
): Promise<Outcome> {
  const { home, detail } = await findKotlinCompiler(jvm.install);
  if (!home) throw new PortholeError("unavailable", detail);
  const facts = await jvm.ask("kotlin.target", {}, targetFacts, { signal });
  const target = {
    home,
    javaHome: jvm.javaHome,
    probeJar: facts.probe_jar,
    classPath: facts.class_path,
    javaVersion: facts.java_version,
    isIntelliJ: facts.is_intellij,
  };
  const compiled = await compiler.compile(script.code, target, signal);
  signal.throwIfAborted();
  if ("error" in compiled) return { error: compiled.error, stdout: "" };
  return outcomeOf(await execute(script, compiled, jvm, signal), compiled, script.timeout_ms);
}

async function execute(
  { timeout_ms, run_on }: Script,
  { classes, libraries }: Compiled,
  jvm: Jvm,
  signal: AbortSignal,
): Promise<z.infer<typeof ending>> {
  const request = {
    id: newId(),
    main: [...classes.keys()].find((name) => name.split(".").at(-1) === SCRIPT_CLASS),
    classes: Object.fromEntries([...classes].map(([name, bytes]) => [name, bytes.toString("base64")])),
    libraries,
    on_edt: run_on === "edt",
    deadline: Date.now() + timeout_ms,
    max_printed_bytes: MAX_PRINTED_BYTES,
    max_result_length: MAX_JSON_LENGTH,
  };
  let isAnswered = false;
  // A cancellation has a connection of its own, and may overtake the request.
  const cancel = async (): Promise<void> => {
    if (isAnswered || (await jvm.ask("kotlin.cancel", { id: request.id }, z.boolean()))) return;
    return delay(CANCEL_AGAIN_MS).then(cancel);
  };
  const onAbort = (): void => void cancel().catch(() => {});
  signal.addEventListener("abort", onAbort);
  try {
    const answer = await jvm.ask("kotlin.run", request, ending, { timeoutMs: timeout_ms + ANSWER_SLACK_MS });
    signal.throwIfAborted();
    return answer;
  } finally {
    isAnswered = true;
    signal.removeEventListener("abort", onAbort);
  }
}
