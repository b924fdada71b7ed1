import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { client } from "@agentclientprotocol/sdk";
import { newId } from "../../kernel/ids";
import { loginEnvironmentIn } from "../processes/plugin";
import { Link } from "./link";
import type { AgentSetup } from "./session";
import { Trace } from "./trace";

/** Starts an agent in an empty folder, opens a conversation, and ends it. No model is called. */
export async function testAgent(
  { name, settings, services }: AgentSetup,
  signal: AbortSignal,
): Promise<string> {
  const { variables: profile } = await loginEnvironmentIn(homedir());
  signal.throwIfAborted();
  const place = { id: newId(), directory: await mkdtemp(join(tmpdir(), "porthole-agent-")), profile };
  const patienceSeconds = services.config.current.agents.start_timeout_seconds;
  let link: Link | undefined;
  signal.addEventListener("abort", () => void link?.close());
  try {
    link = new Link({
      name,
      settings,
      place,
      app: client({ name: "porthole" }),
      trace: new Trace(Object.values(settings.env)),
      patienceSeconds,
    });
    await link.initialize();
    await link.request("session/new", { cwd: place.directory, mcpServers: [] });
    const { agentInfo } = link.info;
    return `Connected to ${agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : name}.`;
  } finally {
    await link?.close();
    await rm(place.directory, { recursive: true, force: true });
  }
}
