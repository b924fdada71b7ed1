import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PortholeError } from "../../kernel/errors";
import { isAlive } from "../../system/process-table";
import { withSocketPath } from "../../system/unix-socket";
import type { RunningIde } from "../ides/plugin";
import { AgentRefused, loadAgent, waitFor } from "./hotspot";
import type { Jars } from "./jars";
import { hasUtf8Locale, runtimeOf, seenBy, statusOf, threadNamesOf } from "./process-facts";

const OLDEST_JAVA = 17;
const WARNS_FROM_JAVA = 21;
/** The thread of an agent that was given with -javaagent. It looks for a request four times a second. */
const WAITER = "porthole-waiter";
const WAITER_MS = 5000;
/** HotSpot takes requests before its modules are ready, and then fails them. It starts this thread afterwards. */
const LAST_TO_START = "Notification Th";
const STARTING_MS = 5000;

export function titleOf({ name, pid }: Pick<RunningIde, "name" | "pid">): string {
  return `${name} (pid ${pid})`;
}

/** Makes a JVM listen on `socket`, which is in the folder of the jars. */
export async function loadProbe(
  jvm: RunningIde,
  jars: Jars,
  socket: string,
): Promise<{ javaHome: string; warnings: string[] }> {
  const { home, release } = requireAttachable(jvm, jars);
  await jars.ensure(home);
  await waitFor(jvm, STARTING_MS, () => threadNamesOf(jvm.pid).includes(LAST_TO_START));
  if (!existsSync(seenBy(jvm.pid, jars.probe))) {
    requireAlive(jvm);
    const cause = `runs in a container or sandbox that cannot see ${jars.folder}`;
    throw new PortholeError(
      "conflict",
      `${titleOf(jvm)} ${cause}. Share that folder with it, at the same path.`,
    );
  }

  const request = join(jars.folder, `${statusOf(jvm.pid).ownPid}.request`);
  const failure = `${request}.failure`;
  const removeFiles = (...files: string[]): void => files.forEach((file) => rmSync(file, { force: true }));
  try {
    removeFiles(socket, failure);
    const wasLoaded = await withSocketPath(socket, (shortPath) => {
      writeFileSync(`${request}.draft`, `${jars.probe}\n${shortPath}\n`, { mode: 0o600 });
      renameSync(`${request}.draft`, request);
      return deliver(jvm, jars, request);
    });
    if (existsSync(failure) || !existsSync(socket)) {
      const cause = existsSync(failure) ? readFileSync(failure, "utf8") : `it could not read ${request}`;
      throw new PortholeError("unavailable", `The agent did not start in ${titleOf(jvm)}: ${cause}.`);
    }
    const notice = `Java ${release} may print a warning that an agent was loaded. It does no harm.`;
    return { javaHome: home, warnings: wasLoaded && release >= WARNS_FROM_JAVA ? [notice] : [] };
  } catch (error) {
    requireAlive(jvm);
    if (!(error instanceof AgentRefused)) throw error;
    const where = jvm.kind === "intellij" ? " (Help, Edit Custom VM Options)" : "";
    const fix = `Start it with this option${where}, then attach again: -javaagent:${jars.agent}=${jars.folder}`;
    throw new PortholeError("conflict", `${titleOf(jvm)} ${error.message}. ${fix}`);
  } finally {
    removeFiles(request, failure);
  }
}

/** Returns whether the agent had to be loaded. */
async function deliver(jvm: RunningIde, jars: Jars, request: string): Promise<boolean> {
  // The waiter may be that of another home.
  const isWaiting = threadNamesOf(jvm.pid).includes(WAITER);
  if (isWaiting && (await waitFor(jvm, WAITER_MS, () => !existsSync(request)))) return false;
  if (jars.agent.includes("=")) {
    const fix = "Java reads that as the end of an agent's path. Choose another with --home.";
    throw new PortholeError("conflict", `The path of Porthole's home has an equals sign. ${fix}`);
  }
  await loadAgent(jvm, jars.agent, request);
  return true;
}

/** No -javaagent option is offered for these causes, since with it the JVM might not even start. */
function requireAttachable(jvm: RunningIde, { folder }: Jars): { home: string; release: number } {
  const refusal = (why: string) => new PortholeError("conflict", `${titleOf(jvm)} ${why}`);
  const { home, release, modules } = runtimeOf(jvm.pid) ?? {};
  requireAlive(jvm);
  if (!home || !release || release < OLDEST_JAVA) {
    const runtime = release
      ? `Java ${release}${release === 8 ? " or older" : ""}`
      : "a Java that has no release file";
    throw refusal(`runs on ${runtime}. The agent needs ${OLDEST_JAVA} or later.`);
  }
  if (modules && !modules.includes("java.instrument"))
    throw refusal(`runs on ${home}, which lacks the module java.instrument. Run it on a Java that has it.`);
  if (/[^ -~]/.test(folder) && !hasUtf8Locale(jvm.pid))
    throw refusal(`cannot open ${folder}, since its locale is not UTF-8. Start it with LC_ALL=C.UTF-8.`);
  if (statusOf(jvm.pid).isStopped) throw refusal("is stopped. Let it continue, then attach again.");
  return { home, release };
}

function requireAlive(jvm: RunningIde): void {
  if (!isAlive(jvm)) throw new PortholeError("not_found", `${titleOf(jvm)} has ended.`);
}
