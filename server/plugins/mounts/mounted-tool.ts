import { createHash } from "node:crypto";
import type { CallToolResult, JsonSchemaValidator, Tool as McpTool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { z } from "zod";
import { clipped } from "../../../shared/clipped";
import { type ErrorCode, PortholeError } from "../../kernel/errors";
import { type CallContext, defineTool, type JsonSchema, type Tool } from "../../kernel/tool";
import type { Secrets } from "./secrets";

const INVALID_PARAMS = -32_602;
const MAX_MISMATCH_LENGTH = 500;

export type RemoteCall = (
  tool: McpTool,
  input: Record<string, unknown>,
  context: CallContext,
) => Promise<CallToolResult>;

/** Makes Porthole's tools of one list of a server's. */
export class ToolMaker {
  readonly #validators = new AjvJsonSchemaValidator();

  constructor(
    private readonly call: RemoteCall,
    private readonly secrets: Secrets,
  ) {}

  make(name: string, remote: McpTool): Tool {
    const { schema, check } = this.#outputOf(name, remote) ?? {};
    const content = { type: "array", items: { type: "object" }, description: "MCP content blocks." };
    const properties = { content, ...(schema && { structured_content: schema }) };
    return defineTool({
      name,
      description: this.secrets.hide(remote.description ?? remote.name),
      toolset: "mounts",
      // Another server's word that a tool only reads is not a reason to let a viewer call it.
      effect: "write",
      role: "operator",
      openWorld: true,
      secretFields: "all",
      // The server checks its own input, and gets it exactly as it was given.
      input: z.record(z.string(), z.unknown()),
      output: z.unknown(),
      published: {
        input: this.secrets.hideInSchema(remote.inputSchema),
        output: { type: "object", properties, required: ["content"] },
      },
      run: async (input, context) => {
        const result = await this.call(remote, input, context);
        if (result.isError) throw this.#failure(name, result);
        const mismatch = check && mismatchIn(result, check);
        if (mismatch) throw this.#brokenOutput(name, result, mismatch);
        return { content: contentOf(result), structured_content: result.structuredContent };
      },
    });
  }

  /** Undefined for a schema that cannot be compiled, since clients would then refuse to call the tool. */
  #outputOf(name: string, { outputSchema }: McpTool) {
    if (!outputSchema) return undefined;
    const digest = createHash("sha256").update(JSON.stringify(outputSchema)).digest("hex").slice(0, 8);
    // The id keeps the schema's own references pointing into it once it is nested. Clients cache a schema by its id.
    const schema: JsonSchema = { ...outputSchema, $id: `urn:porthole:${name}:${digest}` };
    try {
      return { schema, check: this.#validators.getValidator(schema) };
    } catch {
      return undefined;
    }
  }

  #failure(name: string, given: CallToolResult): PortholeError {
    const content = this.#withoutSecrets(contentOf(given));
    const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    const result = { content, structured_content: this.secrets.hideIn(given.structuredContent) };
    return new PortholeError(blameFor(text), `${name} failed: ${text || "it gave no reason."}`, { result });
  }

  /** The structured content goes on as text, since some clients check even an error's against the schema. */
  #brokenOutput(
    name: string,
    { content, structuredContent }: CallToolResult,
    mismatch: string,
  ): PortholeError {
    const detail = clipped(this.secrets.hide(mismatch), MAX_MISMATCH_LENGTH);
    const message = `${name} ran, but the server's result breaks its own output schema: ${detail}.`;
    const given = this.#withoutSecrets([...content, ...asText(structuredContent)]);
    const result = { content: [{ type: "text", text: message }, ...given] };
    return new PortholeError("internal", message, { result });
  }

  #withoutSecrets(content: CallToolResult["content"]): CallToolResult["content"] {
    return content.map((block) => {
      if (block.type === "text") return { ...block, text: this.secrets.hide(block.text) };
      if (block.type !== "resource" || !("text" in block.resource)) return block;
      return { ...block, resource: { ...block.resource, text: this.secrets.hide(block.resource.text) } };
    });
  }
}

/** Many clients show a model only the content, so the protocol asks a server to repeat its structured content there. */
function contentOf({ content, structuredContent }: CallToolResult): CallToolResult["content"] {
  return content.length > 0 ? content : asText(structuredContent);
}

function asText(structured: unknown): CallToolResult["content"] {
  return structured === undefined ? [] : [{ type: "text", text: JSON.stringify(structured) }];
}

function mismatchIn(
  { structuredContent }: CallToolResult,
  check: JsonSchemaValidator<unknown>,
): string | undefined {
  return structuredContent === undefined
    ? "it has no structured content"
    : check(structuredContent).errorMessage;
}

/** Whose fault a failed call is. The SDKs use one code, and like words, for a wrong input and for their own wrong output. */
export function blameFor(text: string, code?: number): ErrorCode {
  if (/output ?(validation|schema)|structured ?content|invalid tools\/call result/i.test(text))
    return "internal";
  return code === INVALID_PARAMS || /-32602|validation error/i.test(text) ? "invalid_input" : "internal";
}
