import type { McpCapabilities, McpServer } from "@agentclientprotocol/sdk";
import { chatNames, type Toolset } from "../../kernel/toolsets";
import { CLI_PATH } from "../../store/installation";
import { findProgram } from "../../system/find-program";
import type { ChatHost } from "../agents/plugin";
import { mountSettings } from "../mounts/plugin";
import type { Services } from "../services";

const asList = (values: Record<string, string>): { name: string; value: string }[] =>
  Object.entries(values).map(([name, value]) => ({ name, value }));

/** Porthole's own server with the chat's token, and the configured ones whose transport the agent has. */
export function mcpServersFor(
  host: ChatHost,
  { services: { config, network, home }, toolsets }: { services: Services; toolsets: Toolset[] },
  capabilities: McpCapabilities = {},
): McpServer[] {
  // Without the mounts, which the agent is given directly.
  const listed = chatNames(toolsets)
    .filter((name) => name !== "mounts")
    .join();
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

  const configured = Object.entries(config.of(mountSettings).mcpServers).flatMap(
    ([name, server]): McpServer[] => {
      const { command, args, env, url = "", disabled } = server;
      if (disabled || name === own.name) return [];
      if (command) return [{ name, command: findProgram(command) ?? command, args, env: asList(env) }];
      const type = server.type === "sse" || (!server.type && /\/sse\/?$/.test(url)) ? "sse" : "http";
      return capabilities[type] ? [{ type, name, url, headers: asList(server.headers ?? {}) }] : [];
    },
  );
  return [own, ...configured];
}
