import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool as McpTool,
} from "@modelcontextprotocol/server";
import { briefInput, briefOutput } from "../kernel/brief-schemas";
import { PortholeError, toPortholeError } from "../kernel/errors";
import { type CallContext, isGuestToolName, type ToolDescription } from "../kernel/tool";
import { defaultNames, type Toolset } from "../kernel/toolsets";
import { VERSION } from "../store/installation";
import { toMcpOutputSchema, toMcpResult } from "./mcp-content";

function instructionsFor(toolsets: Toolset[]): string {
  const basics =
    "Porthole runs processes on this dev box, where people can watch them and they outlive your session. " +
    "Prefer it to your own shell for servers, watchers and long or interactive commands. " +
    "Give a server a name, so that a second launch reuses it. Wait with wait_for_process instead of polling. " +
    "A process_id or stack_id may be a name. A long answer is cut, and its `more` has the calls for the rest.";
  if (toolsets.length === 0) return basics;
  const others = toolsets.flatMap(({ name, on_request }) => (on_request ? `${name} (${on_request})` : []));
  return (
    `${basics} The default toolsets are ${defaultNames(toolsets).join(", ")}. Others are listed on request: ${others.join(", ")}. ` +
    "To get one, such as ui, ask the user to add ?toolsets=default,ui to this server's URL, or " +
    "--toolsets default,ui to `porthole mcp`. An unlisted tool can still be called by name. In a shell, " +
    "`porthole tools` lists them all."
  );
}

/** Where the tools really are: the dispatcher itself, or a server across the HTTP API. */
export interface ToolSource {
  toolsets: Toolset[];
  list(context: ServerContext, toolsets: string): Promise<ToolDescription[]>;
  call(
    name: string,
    input: unknown,
    context: ServerContext,
    onProgress: CallContext["onProgress"],
  ): Promise<unknown>;
  /** Whether the client will be told when the list changes. */
  announcesChanges?: boolean;
}

/** `toolsets` limits what is listed, not what can be called. */
export function createMcpServer(source: ToolSource, toolsets = "default"): Server {
  const server = new Server(
    { name: "porthole", title: "Porthole", version: VERSION },
    {
      capabilities: { tools: { listChanged: source.announcesChanges } },
      instructions: instructionsFor(source.toolsets),
    },
  );

  server.setRequestHandler("tools/list", async (_request, context) => {
    try {
      return { tools: (await source.list(context, toolsets)).map(toMcpTool) };
    } catch (error) {
      if (!(error instanceof PortholeError && error.code === "invalid_input")) throw error;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
    }
  });

  // Clients of the 2025 protocols take only an object as structured content.
  const resultOf = (output: unknown): CallToolResult =>
    server.projectCallToolResult(toMcpResult(output), undefined);

  server.setRequestHandler("tools/call", async ({ params }, context): Promise<CallToolResult> => {
    try {
      return resultOf(await source.call(params.name, params.arguments, context, progressTo(context)));
    } catch (thrown) {
      const { code, message, result } = toPortholeError(thrown);
      if (result) return { ...resultOf(result), isError: true };
      // The protocol wants an unknown tool as its own error, and every other failure where the model sees it.
      if (
        code === "not_found" &&
        !(await source.list(context, "all")).some(({ name }) => name === params.name)
      ) {
        const quoted = JSON.stringify(params.name.slice(0, 100));
        const unknown = `There is no tool named ${quoted}. Use a name from your tool list.`;
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, unknown);
      }
      return {
        isError: true,
        content: [{ type: "text", text: JSON.stringify({ error: { code, message } }) }],
      };
    }
  });
  return server;
}

function progressTo({ mcpReq }: ServerContext): CallContext["onProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (progress) =>
    void mcpReq
      .notify({ method: "notifications/progress", params: { ...progress, progressToken } })
      .catch(() => {});
}

function toMcpTool(tool: ToolDescription): McpTool {
  const readOnly = tool.effect === "read";
  const output = toMcpOutputSchema(tool.output_schema);
  // Another author's schemas are passed on as they are.
  const isOurs = !isGuestToolName(tool.name);
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: (isOurs ? briefInput(tool.input_schema) : tool.input_schema) as McpTool["inputSchema"],
    outputSchema: isOurs && output ? briefOutput(output) : output,
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: tool.destructive,
      openWorldHint: tool.open_world,
    },
  };
}
