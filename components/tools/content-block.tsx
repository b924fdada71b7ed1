/** MCP content blocks. They come from other programs, so nothing in them is markup, a live link or fetched. */
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { isObject, type JsonObject } from "@/shared/json";
import { buttonClass } from "../ui/button-class";
import { CodeBlock } from "../ui/code";
import { formatBytes } from "../ui/format";
import { formatJson } from "./json";

const BLOCK_TYPES = new Set<unknown>(["text", "image", "audio", "resource", "resource_link"]);
const IMAGE_TYPE = /^image\/[\w.+-]+$/i;
/** Laying out much more text than this stalls the page. */
const MAX_SHOWN_LENGTH = 100_000;

/** An output's content blocks and its other fields, if it has such blocks. */
export function splitContent(output: unknown): { blocks: JsonObject[]; rest: JsonObject } | undefined {
  if (!isObject(output)) return undefined;
  const { content, ...rest } = output;
  if (!Array.isArray(content) || content.length === 0) return undefined;
  const isBlock = (block: unknown): block is JsonObject => isObject(block) && BLOCK_TYPES.has(block.type);
  return content.every(isBlock) ? { blocks: content, rest } : undefined;
}

export function ContentBlock({ block }: { block: JsonObject }): ReactNode {
  const body = isObject(block.resource) ? block.resource : block;
  const [text, uri, mimeType, base64] = [body.text, body.uri, body.mimeType, body.data ?? body.blob].map(
    (value) => (typeof value === "string" ? value : undefined),
  );
  if (text !== undefined) return <TextBlock label="Text" caption={uri} text={text} />;
  if (base64 !== undefined) return <BinaryBlock uri={uri} mimeType={mimeType} base64={base64} />;
  return (
    <TextBlock label={block.type === "resource_link" ? "Resource link" : "Block"} text={formatJson(block)} />
  );
}

interface TextBlockProps {
  label: string;
  caption?: string;
  text: string;
}

export function TextBlock({ label, caption = label, text }: TextBlockProps): ReactNode {
  return <CodeBlock label={label} caption={caption} text={text} maxShown={MAX_SHOWN_LENGTH} />;
}

interface BinaryBlockProps {
  uri?: string;
  mimeType?: string;
  base64: string;
}

function BinaryBlock({ uri, mimeType = "application/octet-stream", base64 }: BinaryBlockProps): ReactNode {
  const isImage = IMAGE_TYPE.test(mimeType);
  const extension = /^(?:image|audio)\/(\w+)/.exec(mimeType)?.[1] ?? "bin";
  const size = formatBytes(Math.floor((base64.length * 3) / 4));
  return (
    <figure className="overflow-hidden rounded-lg border">
      <figcaption className="flex items-center justify-between gap-2 bg-panel py-1 pr-1 pl-3 text-xs text-muted">
        <span className="wrap-anywhere">{[uri, mimeType, size].filter(Boolean).join(" · ")}</span>
        <a
          download={`result.${extension}`}
          href={`data:application/octet-stream;base64,${base64}`}
          className={buttonClass("ghost")}
        >
          <Download />
          Download
        </a>
      </figcaption>
      {isImage && (
        <div className="border-t p-3">
          <img alt="Returned by the tool" src={`data:${mimeType};base64,${base64}`} className="max-w-full" />
        </div>
      )}
    </figure>
  );
}
