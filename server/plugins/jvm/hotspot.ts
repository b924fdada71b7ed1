/** HotSpot's attach protocol. SIGQUIT makes a JVM listen on a socket, but it ends nearly any other program. */
import { lstatSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { isAlive, type ProcessIdentity, sendSignal } from "../../system/process-table";
import { connectSocket } from "../../system/unix-socket";
import { hasAttachDisabled, seenBy, statusOf, threadNamesOf } from "./process-facts";

/** A JVM that has just started may not be listening yet. */
const READY_MS = 1000;
const LISTEN_MS = 10_000;
const LOAD_MS = 30_000;
const POLL_MS = 10;

/** The JVM cannot be made to load an agent now. The message goes on from its name. */
export class AgentRefused extends Error {}

/** Undefined once the time is up or the process has gone. */
export async function waitFor<Value>(
  target: ProcessIdentity,
  limitMs: number,
  look: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  const deadline = performance.now() + limitMs;
  while (isAlive(target) && performance.now() < deadline) {
    const found = await look();
    if (found) return found;
    await delay(POLL_MS);
  }
  return undefined;
}

export async function loadAgent(target: ProcessIdentity, jar: string, argument: string): Promise<void> {
  const socket = await openAttachSocket(target);
  socket.setTimeout(LOAD_MS, () => socket.destroy(new AgentRefused("did not load the agent in time")));
  socket.write(["1", "load", "instrument", "false", `${jar}=${argument}`, ""].join("\0"));
  const reply = await text(socket);
  if (/^0\n(return code: )?0\s*$/.test(reply)) return;
  const said = reply
    .replace(/^-?\d+\n/, "")
    .trim()
    .replaceAll(/\s+/g, " ");
  throw new AgentRefused(`refused the agent (${said})`);
}

async function openAttachSocket(target: ProcessIdentity): Promise<Socket> {
  const { pid } = target;
  const { ownPid } = statusOf(pid);
  if (hasAttachDisabled(pid, ownPid)) throw new AgentRefused("runs with -XX:+DisableAttachMechanism");

  const path = seenBy(pid, `/tmp/.java_pid${ownPid}`);
  const connect = async (): Promise<Socket | undefined> => {
    const file = lstatSync(path, { throwIfNoEntry: false });
    // Anyone may make a file of that name.
    return file?.isSocket() && file.uid === process.getuid?.() ? connectSocket(path) : undefined;
  };
  // With -Xrs a JVM leaves the signal alone, and listens from its start instead.
  const ready = await waitFor(target, READY_MS, async () => (await connect()) ?? catchesQuit(pid));
  if (typeof ready === "object") return ready;
  if (!ready)
    throw new AgentRefused(
      "neither listens for an attach nor is known to catch SIGQUIT, so it was sent no signal",
    );

  // Without this file, the signal would make it print its threads.
  const trigger = seenBy(pid, `/tmp/.attach_pid${ownPid}`);
  try {
    rmSync(trigger, { force: true });
    writeFileSync(trigger, "", { flag: "wx", mode: 0o600 });
  } catch {
    throw new AgentRefused(`cannot be asked to listen, since /tmp/.attach_pid${ownPid} cannot be made`);
  }
  try {
    sendSignal(target, "SIGQUIT");
    const socket = await waitFor(target, LISTEN_MS, connect);
    if (socket) return socket;
    throw new AgentRefused("did not answer the request to attach");
  } finally {
    rmSync(trigger, { force: true });
  }
}

/** A program that embeds a JVM may catch the signal itself, and end. Then HotSpot has no thread for signals. */
function catchesQuit(pid: number): boolean {
  const threads = threadNamesOf(pid);
  return statusOf(pid).catchesQuit && threads.includes("VM Thread") && threads.includes("Signal Dispatch");
}
