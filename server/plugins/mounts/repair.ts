/** The SDK refuses a whole message for one odd field. This mends what is plainly meant, before the SDK sees it. */
import { isSpecType } from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "../../../shared/json";
import { objectSchema } from "./input-schema";
import { withoutNulls } from "./json";

const INTERNAL_ERROR = -32_603;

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
  if (!isObject(raw) || !isObject(message)) return message;
  if (message.jsonrpc && message.error) return { ...message, error: repairError(message.error) };
  if (!isObject(message.result)) return message;
  const isOfCall = ["content", "structuredContent"].some((key) => key in (raw.result as JsonObject));
  return { ...message, result: isOfCall ? repairCallResult(message.result) : repairResult(message.result) };
}

/** The SDK passes over an error that lacks a numeric code, and the call would wait out its timeout. */
function repairError(error: unknown): JsonObject {
  const { code, message = error, data } = isObject(error) ? error : {};
  return { code: Number.isInteger(code) ? code : INTERNAL_ERROR, message: textOf(message), data };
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

/** Only tools are used, so no other capability can fail a mount. PHP writes an empty one as `[]`. */
function repairGreeting(result: JsonObject): unknown {
  const { tools } = result.capabilities as JsonObject;
  const capabilities = tools ? { tools: { listChanged: (tools as JsonObject).listChanged === true } } : {};
  const { name, version } = isObject(result.serverInfo) ? result.serverInfo : {};
  const serverInfo = { name: textOf(name ?? ""), version: textOf(version ?? "") };
  return withoutNulls({
    ...result,
    capabilities,
    ...(result.protocolVersion !== undefined && { serverInfo }),
  });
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
  return { type: "text", text: textOf(raw) };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
