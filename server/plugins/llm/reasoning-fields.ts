/** OpenAI's API has no reasoning in it, so each provider adds fields of its own, and wants the same ones back. */
import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONValue } from "ai";

type Detail = Record<string, JSONValue>;

interface Fields {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: Detail[];
}

/** Of each kind of OpenRouter's details that comes in pieces, the field that grows. */
const GROWING_FIELDS = new Map<unknown, string>([
  ["reasoning.text", "text"],
  ["reasoning.summary", "summary"],
]);

/** Gathers them under the key from which the SDK adds fields to a message that it sends. */
export const reasoningExtractor: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const fields: Fields = {};
    return {
      processChunk(chunk) {
        const delta = (chunk as { choices?: { delta?: Fields | null }[] }).choices?.[0]?.delta ?? {};
        for (const name of ["reasoning_content", "reasoning"] as const)
          if (delta[name]) fields[name] = (fields[name] ?? "") + delta[name];
        if (Array.isArray(delta.reasoning_details))
          for (const piece of delta.reasoning_details) addDetail((fields.reasoning_details ??= []), piece);
      },
      buildMetadata: () => ({ openaiCompatible: { ...fields } }),
    };
  },
};

/** A signature is of a whole block and ends it, so the pieces before it must be joined. */
function addDetail(details: Detail[], piece: Detail): void {
  const [last, field] = [details.at(-1), GROWING_FIELDS.get(piece.type)];
  if (!last || !field || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push({ ...piece });
    return;
  }
  const joined = [last[field], piece[field]].filter((part) => typeof part === "string").join("");
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== "");
  Object.assign(last, Object.fromEntries(given), { [field]: joined });
}
