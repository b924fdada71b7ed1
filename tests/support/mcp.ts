import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import { toMcpOutputSchema } from "../../server/gateway/mcp-content";
import { type Porthole, ROOT } from "./porthole";

const WHOLE_SCHEMAS = new Map(
  readFileSync(join(ROOT, "tests", "fixtures", "published-tools.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((tool) => [tool.name, toMcpOutputSchema(tool.output_schema)]),
);

/** The official client. It checks each result against the listed output schema, and `call` against the whole one. */
class McpClient extends Client {
  /** A tool's structured output. */
  async call(name: string, input = {}) {
    const result = await this.callTool({ name, arguments: input });
    if (result.isError) throw new Error(result.content[0].text);
    const whole = WHOLE_SCHEMAS.get(name);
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

async function connect(transport, { name = "test-agent", newest = false }) {
  const options = newest ? { versionNegotiation: { mode: "auto" } } : {};
  const client = new McpClient({ name, version: "1.0.0" }, options);
  await client.connect(transport);
  await client.listTools();
  return client;
}

export function connectOverHttp(porthole: Porthole, { query = "", token = porthole.token, ...options } = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const url = new URL(`${porthole.url}/mcp${query}`);
  return connect(new StreamableHTTPClientTransport(url, { requestInit }), options);
}

export function connectOverStdio(porthole: Porthole, { cwd = porthole.project, env = {}, ...options } = {}) {
  const args = [porthole.cliPath, "mcp", "--home", porthole.home];
  return connect(
    new StdioClientTransport({
      command: porthole.nodePath,
      args,
      cwd,
      env: { HOME: porthole.userHome, ...env },
    }),
    options,
  );
}
