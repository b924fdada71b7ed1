import { type Client, type Tool as McpTool, ProtocolError } from "@modelcontextprotocol/client";
import { z } from "zod";

const MAX_PAGES = 1000;

/** Each tool has been through `repairTool`. */
const page = z.object({
  tools: z.array(z.custom<McpTool>()).default([]),
  nextCursor: z.unknown().optional(),
});

/** Reads page after page, until there are no more or it has over `enough` tools. */
export async function listTools(client: Client, enough: number, timeout: number): Promise<McpTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, McpTool>();
  const asked = new Set<unknown>();
  let cursor: unknown;
  // The first page has no cursor, so a missing one ends the list just as one that comes round again does.
  while (!asked.has(cursor) && asked.size < MAX_PAGES && tools.size <= enough) {
    asked.add(cursor);
    const request = { method: "tools/list", ...(cursor !== undefined && { params: { cursor } }) };
    const mayBeTheEnd = cursor === "";
    const result = await client.request(request, page, { timeout }).catch((error: unknown) => {
      // An empty cursor is a cursor like any other, but some servers mean the end by it, and then refuse it.
      if (mayBeTheEnd && error instanceof ProtocolError) return page.parse({});
      throw error;
    });
    for (const tool of result.tools) if (!tools.has(tool.name)) tools.set(tool.name, tool);
    cursor = result.nextCursor;
  }
  return [...tools.values()];
}
