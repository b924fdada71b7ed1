/** Reads a server's messages, of which each is a line, both on stdio and in an event stream. */
import { MEGABYTE } from "../../../shared/sizes";

export const MAX_MESSAGE_MB = 64;
export const TOO_LARGE = `Its answer is over the limit of ${MAX_MESSAGE_MB} MB. Ask for less at once.`;
/** An error code of our own, outside the range that JSON-RPC reserves. */
export const TOO_LARGE_CODE = -31_413;

const NEWLINE = 0x0a;
const EDGE_BYTES = 200;
const ID_AT_START = /^[^{]*\{[^{]*?"id"\s*:\s*"?(\d+)/;
const ID_AT_END = /"id"\s*:\s*"?(\d+)[^}]*\}\s*$/;

/** A line over the limit is not kept. An error for the request that it answers takes its place. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let line = new Line();
  for await (const chunk of chunks) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      line.add(chunk.subarray(start, end));
      yield line.text();
      line = new Line();
    }
    line.add(chunk.subarray(start));
  }
  if (line.bytes > 0) yield line.text();
}

class Line {
  bytes = 0;
  #parts: Uint8Array[] = [];
  /** Set once it is too long. From then on `#parts` is only its end. */
  #start?: string;

  add(part: Uint8Array): void {
    this.#parts.push(part);
    this.bytes += part.length;
    if (this.bytes <= MAX_MESSAGE_MB * MEGABYTE) return;
    this.#start ??= Buffer.concat(this.#parts, EDGE_BYTES).toString();
    this.#parts = [Buffer.concat(this.#parts.slice(-EDGE_BYTES)).subarray(-EDGE_BYTES)];
  }

  text(): string {
    const text = Buffer.concat(this.#parts).toString();
    if (this.#start === undefined) return text;
    const [, id] = ID_AT_START.exec(this.#start) ?? ID_AT_END.exec(text) ?? [];
    if (id === undefined) return "";
    const refusal = { jsonrpc: "2.0", id: Number(id), error: { code: TOO_LARGE_CODE, message: TOO_LARGE } };
    return (this.#start.startsWith("data:") ? "data: " : "") + JSON.stringify(refusal);
  }
}
