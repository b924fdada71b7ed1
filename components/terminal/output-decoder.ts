import type { StreamName } from "@/server/output/format";
import { unfinishedEscape } from "@/shared/escapes";

/** A change of style, or a reset of the whole terminal. */
// oxlint-disable-next-line no-control-regex
const STYLE_CHANGE = /\x1b(?:\[[\d;:]*m|c)/g;

/**
 * xterm keeps "blink" for each cell but never draws it, so it serves as the tag of stderr. Unlike a marker
 * for each line, it costs nothing in a flood and follows the text through a reflow.
 */
const STREAM_TAGS: Record<StreamName, string> = { stdout: "\x1b[25m", stderr: "\x1b[5m" };

export interface OutputDecoder {
  decode: (bytes: Uint8Array, stream: StreamName) => string;
  /** Ends what is unfinished, and starts afresh. */
  flush: () => string;
}

/** xterm's own decoder drops invalid bytes without a mark, and loses some characters split across writes. */
export function createPtyDecoder(): OutputDecoder {
  const decoder = new TextDecoder();
  return { decode: (bytes) => decoder.decode(bytes, { stream: true }), flush: () => decoder.decode() };
}

/** Either stream may stop in the middle of a character or an escape sequence while the other goes on. */
export function createPipeDecoder(): OutputDecoder {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  let heldBack = { stdout: "", stderr: "" };

  const tagged = (text: string, stream: StreamName): string =>
    STREAM_TAGS[stream] + text.replace(STYLE_CHANGE, `$&${STREAM_TAGS[stream]}`);

  return {
    decode(bytes, stream) {
      const text = heldBack[stream] + decoders[stream].decode(bytes, { stream: true });
      heldBack[stream] = unfinishedEscape(text) ?? "";
      return tagged(text.slice(0, text.length - heldBack[stream].length), stream);
    },
    flush() {
      heldBack = { stdout: "", stderr: "" };
      return tagged(decoders.stderr.decode(), "stderr") + tagged(decoders.stdout.decode(), "stdout");
    },
  };
}
