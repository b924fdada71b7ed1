/** What `porthole doctor --ide` checks. It needs no server. */
import { constants } from "node:os";
import { messageOf } from "../kernel/errors";
import { Jars } from "../plugins/jvm/jars";
import { recogniseJvm } from "../plugins/jvm/recognise";
import { tryProbe } from "../plugins/jvm/try-probe";
import { findKotlinCompiler } from "../plugins/kotlin/plugin";
import { instanceAround } from "../plugins/vscode-live/windows";
import type { Home } from "../store/home";
import { processTable } from "../system/process-table";
import type { Finding } from "./checks";
import { runVscodeChecks } from "./vscode-checks";

export async function* runIdeChecks(home: Home, pid: number): AsyncGenerator<Finding> {
  const entry = processTable.find(pid);
  const jvm = entry && (await recogniseJvm(entry));
  if (!jvm) {
    const instance = entry && (await instanceAround(entry));
    if (instance) return yield* runVscodeChecks(home, instance);
    const detail = entry
      ? `The process ${pid} is not a JVM or a VS Code of your account.`
      : `No process has the pid ${pid}.`;
    yield { name: "IDE", status: "failed", detail, fix: "`porthole call ide_list_running` lists them." };
    return;
  }
  const detail = [jvm.name, jvm.version, jvm.path && `in ${jvm.path}`].filter(Boolean).join(" ");
  yield { name: "JVM", status: "ok", detail };
  const compiler = await findKotlinCompiler(jvm.path);
  yield { name: "Kotlin compiler", status: compiler.home ? "ok" : "note", detail: compiler.detail };

  // Dying of the signal would skip the clean-up at exit.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  try {
    home.create();
    for await (const { works, needs_whole_ide, ...check } of tryProbe(jvm, new Jars(home))) {
      const isExcused = needs_whole_ide && jvm.kind !== "intellij";
      yield { ...check, status: works ? "ok" : isExcused ? "note" : "failed" };
    }
  } catch (error) {
    yield { name: "Agent", status: "failed", detail: messageOf(error) };
  }
}
