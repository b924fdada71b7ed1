import { quote } from "shlex";

export type Endpoint =
  { transport: "http"; url: string; token: string } | { transport: "stdio"; command: string[] };

interface McpClient {
  name: string;
  /** Where the settings go. */
  destination: string;
  settings: (endpoint: Endpoint) => string;
}

export const MCP_CLIENTS = {
  claude: {
    name: "Claude Code",
    destination: "Run in a terminal",
    settings: (endpoint) => {
      const add = `claude mcp add --scope user --transport ${endpoint.transport} porthole`;
      if (endpoint.transport === "stdio") return `${add} -- ${endpoint.command.map(quote).join(" ")}`;
      const header = `Authorization: Bearer ${endpoint.token}`;
      return `${add} ${quote(endpoint.url)} \\\n  --header ${quote(header)}`;
    },
  },
  cursor: {
    name: "Cursor",
    destination: "Add to ~/.cursor/mcp.json",
    settings: (endpoint) => JSON.stringify({ mcpServers: { porthole: jsonServer(endpoint) } }, null, 2),
  },
  codex: {
    name: "Codex",
    destination: "Add to ~/.codex/config.toml",
    settings: (endpoint) => ["[mcp_servers.porthole]", ...tomlServer(endpoint)].join("\n"),
  },
  vscode: {
    name: "VS Code",
    destination: "Add to the mcp.json of “MCP: Open User Configuration”",
    settings: (endpoint) =>
      JSON.stringify(
        { servers: { porthole: { type: endpoint.transport, ...jsonServer(endpoint) } } },
        null,
        2,
      ),
  },
} satisfies Record<string, McpClient>;

export type McpClientId = keyof typeof MCP_CLIENTS;

function jsonServer(endpoint: Endpoint): object {
  if (endpoint.transport === "http") {
    return { url: endpoint.url, headers: { Authorization: `Bearer ${endpoint.token}` } };
  }
  const [command, ...args] = endpoint.command;
  return { command, args };
}

/** A JSON string is also a TOML string. */
function tomlServer(endpoint: Endpoint): string[] {
  if (endpoint.transport === "http") {
    const authorization = JSON.stringify(`Bearer ${endpoint.token}`);
    return [`url = ${JSON.stringify(endpoint.url)}`, `http_headers = { Authorization = ${authorization} }`];
  }
  const [command, ...args] = endpoint.command.map((word) => JSON.stringify(word));
  return [`command = ${command}`, `args = [${args.join(", ")}]`];
}
