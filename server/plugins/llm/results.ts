import { isObject } from "../../../shared/json";

/** A tool's output as a model takes it. */
export interface Image {
  mime_type: string;
  /** In base64. */
  data: string;
}

/** Stands in a result's text where an image was. */
export const IMAGE_MARK = "(An image.)";

/** What every provider that takes images takes. */
const IMAGE_TYPES = new Set(["image/png", "image/jpeg", "image/webp"]);
const MAX_IMAGE_LENGTH = 5 * 1024 * 1024;
const MAX_IMAGES = 4;
const BLOCK_TYPES = new Set<unknown>(["text", "image", "audio", "resource", "resource_link"]);

type Fields = Record<string, unknown>;

/** JSON, but for a `content` field of MCP blocks, whose binary data never goes into the text. */
export function readOutput(output: unknown): { output: string; images: Image[] } {
  const { content, structured_content: structured, ...rest } = isObject(output) ? output : ({} as Fields);
  if (!isBlockList(content)) return { output: JSON.stringify(output), images: [] };

  const images: Image[] = [];
  const lines = content.map((block) => {
    if (block.type === "text") return String(block.text);
    const { data, blob = data, ...facts } = isObject(block.resource) ? block.resource : block;
    if (typeof blob !== "string") return JSON.stringify(facts);
    const type = String(facts.mimeType);
    if (!IMAGE_TYPES.has(type) || blob.length > MAX_IMAGE_LENGTH || images.length === MAX_IMAGES)
      return `(${Buffer.byteLength(blob, "base64")} bytes were left out here: ${JSON.stringify(facts)})`;
    images.push({ mime_type: type, data: blob });
    return IMAGE_MARK;
  });
  if (Object.keys(rest).length > 0) lines.unshift(JSON.stringify(rest));
  if (structured !== undefined) {
    // A server should repeat its structured content as text, but need not.
    const json = JSON.stringify(structured, (_key, value: unknown) =>
      content.some(({ data }) => data !== undefined && data === value) ? "(see above)" : value,
    );
    if (!lines.some((line) => line.replaceAll(/\s/g, "") === json.replaceAll(/\s/g, ""))) lines.push(json);
  }
  return { output: lines.join("\n"), images };
}

function isBlockList(value: unknown): value is Fields[] {
  return Array.isArray(value) && value.every((block) => isObject(block) && BLOCK_TYPES.has(block.type));
}
