import { createHash } from "node:crypto";
import { CLIENT_INFO_META_KEY, type Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "../gateway/mcp-server";
import { PortholeError } from "../kernel/errors";
import { newId } from "../kernel/ids";
import type { ToolDescription } from "../kernel/tool";
import type { Toolset } from "../kernel/toolsets";
import type { Home } from "../store/home";
import { Client } from "./client";
import { ensureServer } from "./ensure-server";
import { withClientEnvironment } from "./mcp-environment";
import { watchTools } from "./watch-tools";

const MAX_LABEL_LENGTH = 100;

interface ToolList {
  tools: ToolDescription[];
  toolsets?: Toolset[];
}

/** Answers an MCP client on stdio by calling the server as an agent. */
export async function bridgeStdio(base: Client, toolsets: string | undefined): Promise<void> {
  await ensureServer(base.server);
  const sessionId = newId();
  // A chat gives its agent a token of its own.
  const given = base.options.token ?? (process.env.PORTHOLE_TOKEN || undefined);
  // Only the instructions need these. A token that is refused gets its error at the first request.
  const known = await listTools(base.with({ token: given }), "default").then(
    (list) => list.toolsets ?? [],
    () => [],
  );
  let token: Promise<string> | undefined;
  let watching: Promise<void> | undefined;
  // The watch would otherwise keep this program alive.
  process.stdin.once("close", () => process.exit(0));

  const connect = async (
    server: Server,
    context: ServerContext,
    metadata?: Record<string, string>,
  ): Promise<Client> => {
    await ensureServer(base.server);
    token ??= tokenFor(base.server, given, clientName(server, context)).catch((error: unknown) => {
      token = undefined;
      throw error;
    });
    const client = base.fromHere().with({ token: await token, sessionId, metadata, forModel: true });
    watching ??= watchTools(client, () => void server.sendToolListChanged().catch(() => {}));
    await watching;
    return client;
  };

  serveStdio(() => {
    const server: Server = createMcpServer(
      {
        announcesChanges: true,
        toolsets: known,
        async list(context, wanted) {
          const client = await connect(server, context);
          return (await listTools(client, wanted)).tools;
        },
        async call(name, asked, context, onProgress) {
          const { input, metadata } = withClientEnvironment(base, name, asked ?? {});
          const client = await connect(server, context, metadata);
          return client.callUntyped(name, JSON.stringify(input), context.mcpReq.signal, onProgress);
        },
      },
      toolsets,
    );
    return server;
  });
}

function listTools(client: Client, toolsets: string): Promise<ToolList> {
  return client.get(`/api/tools?toolsets=${encodeURIComponent(toolsets)}`) as Promise<ToolList>;
}

/** Clients of the newest protocol name themselves in each request, and older ones at the start. */
function clientName(server: Server, context: ServerContext): string {
  const envelope = context.mcpReq.envelope as Record<string, { name?: string } | undefined> | undefined;
  const name = envelope?.[CLIENT_INFO_META_KEY]?.name ?? server.getClientVersion()?.name;
  return name?.trim().slice(0, MAX_LABEL_LENGTH) || "MCP client";
}

async function tokenFor(server: Home | URL, given: string | undefined, label: string): Promise<string> {
  if (!(server instanceof URL)) return given ?? agentToken(server, label);
  // The token that a person exports for their own commands would let the agent approve its own requests.
  const { kind } = await new Client(server, { token: given }).call("whoami", {});
  if (given && kind === "agent") return given;
  const how = `porthole call token_create '{"label": "my agent", "agent": true}'`;
  throw new PortholeError(
    "forbidden",
    `With a URL, \`porthole mcp\` needs an agent's token. \`${how}\` makes one.`,
  );
}

/** A client keeps its token from one start to the next, so that its runs stay its own. */
async function agentToken(home: Home, label: string): Promise<string> {
  const file = `agents/${createHash("sha256").update(label).digest("hex").slice(0, 16)}.token`;
  const saved = home.read(file)?.trim();
  if (saved && (await isAccepted(new Client(home, { token: saved })))) return saved;
  const { token } = await new Client(home).call("token_create", { label, agent: true });
  home.write(file, `${token}\n`);
  return token;
}

function isAccepted(client: Client): Promise<boolean> {
  return client.call("whoami", {}).then(
    () => true,
    () => false,
  );
}
