import type { McpCapabilities, McpServer } from "@agentclientprotocol/sdk";
import { chatNames, type Toolset } from "../../kernel/toolsets";
import { CLI_PATH } from "../../store/installation";
import type { ChatHost } from "../agents/plugin";
import type { Services } from "../services";

const MOUNT_PATIENCE_MS = 15_000;

const asList = (values: Record<string, string>): { name: string; value: string }[] =>
  Object.entries(values).map(([name, value]) => ({ name, value }));

/** Porthole's own server with the chat's token. The mounts come through it, so their secrets stay here. */
export function mcpServersFor(
  host: ChatHost,
  { services: { network, home }, toolsets }: { services: Services; toolsets: Toolset[] },
  capabilities: McpCapabilities = {},
): McpServer[] {
  const listed = chatNames(toolsets).join();
  const headers = {
    Authorization: `Bearer ${host.token}`,
    "x-porthole-project": host.directory,
    "x-porthole-session": host.id,
  };
  // Most HTTP clients refuse a header that is not ASCII.
  const own: McpServer =
    capabilities.http && /^[ -~]*$/.test(host.directory)
      ? {
          type: "http",
          name: "porthole",
          url: `${network.local_url}/mcp?toolsets=${listed}`,
          headers: asList(headers),
        }
      : {
          name: "porthole",
          command: process.execPath,
          args: [CLI_PATH, "mcp", "--home", home.root, "--toolsets", listed],
          env: asList({ PORTHOLE_TOKEN: host.token }),
        };
  return [own];
}

/** Most agents list their tools once, as their session starts, and would never learn of a mount that connects later. */
export async function waitForMounts(
  host: ChatHost,
  toolsets: Toolset[],
  agentEnded: Promise<unknown>,
): Promise<void> {
  const deadline = AbortSignal.timeout(MOUNT_PATIENCE_MS);
  const waiting = Promise.all(
    toolsets.flatMap(({ stillConnectingAt }) => stillConnectingAt?.(deadline) ?? []),
  );
  const late = await Promise.race([waiting, agentEnded.then(() => [])]);
  for (const name of late.flat()) {
    const text = `The MCP server ${name} is still connecting, so this chat may not have its tools.`;
    host.timeline.add({ kind: "notice", text });
  }
}
