import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import { toMcpOutputSchema } from "../../server/gateway/mcp-content";
import type { Porthole } from "./porthole";

/** The official client. It checks each result against the listed output schema, and `call` against the whole one. */
class McpClient extends Client {
  porthole: Porthole;
  #wholeSchemas?: Promise<Map<string, object>>;

  /** A tool's structured output. */
  async call(name: string, input = {}) {
    const result = await this.callTool({ name, arguments: input });
    if (result.isError) throw new Error(result.content[0].text);
    this.#wholeSchemas ??= this.porthole
      .call("tool_list")
      .then(({ tools }) => new Map(tools.map((tool) => [tool.name, toMcpOutputSchema(tool.output_schema)])));
    const whole = (await this.#wholeSchemas).get(name);
    if (whole) z.fromJSONSchema(whole).parse(result.structuredContent);
    return result.structuredContent;
  }

  async toolNames() {
    return (await this.listTools()).tools.map(({ name }) => name);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

async function connect(porthole, transport, { name = "test-agent", newest = false }) {
  const options = newest ? { versionNegotiation: { mode: "auto" } } : {};
  const client = new McpClient({ name, version: "1.0.0" }, options);
  client.porthole = porthole;
  await client.connect(transport);
  await client.listTools();
  return client;
}

export function connectOverHttp(porthole: Porthole, { query = "", token = porthole.token, ...options } = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const url = new URL(`${porthole.url}/mcp${query}`);
  return connect(porthole, new StreamableHTTPClientTransport(url, { requestInit }), options);
}

export function connectOverStdio(porthole: Porthole, { cwd = porthole.project, env = {}, ...options } = {}) {
  const args = [porthole.cliPath, "mcp", "--home", porthole.home];
  return connect(
    porthole,
    new StdioClientTransport({
      command: porthole.nodePath,
      args,
      cwd,
      env: { HOME: porthole.userHome, ...env },
    }),
    options,
  );
}
