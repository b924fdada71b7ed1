import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { client } from "@agentclientprotocol/sdk";
import { newId } from "../../kernel/ids";
import { agentSettings } from "../agents/plugin";
import { loginEnvironmentIn } from "../processes/plugin";
import { AcpConnection } from "./acp-connection";
import type { AgentSetup } from "./session";
import { Trace } from "./trace";

/** Starts an agent in an empty folder, opens a conversation, and ends it. No model is called. */
export async function testAgent(
  { name, settings, services }: Pick<AgentSetup, "name" | "settings" | "services">,
  signal: AbortSignal,
): Promise<string> {
  const { variables: profile } = await loginEnvironmentIn(homedir());
  signal.throwIfAborted();
  const place = { id: newId(), directory: await mkdtemp(join(tmpdir(), "porthole-agent-")), profile };
  const patienceSeconds = services.config.of(agentSettings).agents.start_timeout_seconds;
  let connection: AcpConnection | undefined;
  signal.addEventListener("abort", () => void connection?.close());
  try {
    connection = new AcpConnection({
      name,
      settings,
      place,
      app: client({ name: "porthole" }),
      trace: new Trace(Object.values(settings.env)),
      patienceSeconds,
    });
    await connection.initialize();
    await connection.request("session/new", { cwd: place.directory, mcpServers: [] });
    const { agentInfo } = connection.info;
    return `Connected to ${agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : name}.`;
  } finally {
    await connection?.close();
    await rm(place.directory, { recursive: true, force: true });
  }
}
