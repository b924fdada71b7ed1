/** The SDK refuses a whole message for one odd field. This mends what is plainly meant, before the SDK sees it. */
import { isSpecType } from "@modelcontextprotocol/client";
import { objectSchema } from "./input-schema";
import { isObject, type JsonObject, withoutNulls } from "./json";

/** Undefined for text that is no JSON. */
export function readMessage(text: string): unknown {
  try {
    // Trimming also takes off a byte order mark.
    const parsed: unknown = JSON.parse(text.trim());
    return Array.isArray(parsed) ? parsed.map(repairMessage) : repairMessage(parsed);
  } catch {
    return undefined;
  }
}

function repairMessage(raw: unknown): unknown {
  const message = withoutNulls(raw, 2);
  if (!isObject(raw) || !isObject(message) || !isObject(message.result)) return message;
  const isOfCall = ["content", "structuredContent"].some((key) => key in (raw.result as JsonObject));
  return { ...message, result: isOfCall ? repairCallResult(message.result) : repairResult(message.result) };
}

function repairResult(result: JsonObject): unknown {
  if (result.capabilities) return repairGreeting(result);
  if (Array.isArray(result.tools)) return { ...result, tools: result.tools.map(repairTool) };
  return result;
}

function repairCallResult(result: JsonObject): JsonObject {
  const { content = [], structuredContent, resultType } = result;
  // Only the revisions that have a resultType allow structured content that is no object.
  const needsWrapping = structuredContent !== undefined && !isObject(structuredContent) && !resultType;
  return {
    ...result,
    content: [content].flat().map(repairBlock),
    ...(needsWrapping && { structuredContent: { result: structuredContent } }),
  };
}

function repairGreeting(result: JsonObject): unknown {
  const serverInfo = { name: "", version: "", ...(withoutNulls(result.serverInfo) as JsonObject) };
  return withoutNulls(result.protocolVersion ? { ...result, serverInfo } : result);
}

/** Keeps only the fields that Porthole uses. A tool without a name gets an empty one, and is reported later. */
function repairTool(raw: unknown): JsonObject {
  const { name, title, description, inputSchema, outputSchema } = isObject(raw) ? raw : {};
  const firstText = (...values: unknown[]): unknown => values.find((one) => one && typeof one === "string");
  const isUsable = isObject(outputSchema) && outputSchema.type === "object";
  return {
    name: firstText(name) ?? "",
    description: firstText(description, title, name),
    inputSchema: objectSchema(inputSchema),
    ...(isUsable && isSpecType.Tool({ name: "", inputSchema: outputSchema }) && { outputSchema }),
  };
}

/** A block of an unknown kind is still worth reading. */
function repairBlock(raw: unknown): unknown {
  const block = withoutNulls(raw, 2);
  if (isSpecType.ContentBlock(block)) return block;
  return { type: "text", text: typeof raw === "string" ? raw : JSON.stringify(raw) };
}
