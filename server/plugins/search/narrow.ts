import { cleanCut } from "../../output/boundaries";
import { renderText } from "../../output/text";
import type { LineMatch } from "./matcher";
import type { Range } from "./pieces";

/** About what a screen shows at once. */
const LONG_LINE_BYTES = 2048;
// Colour codes and redraws can spread a few characters over many bytes.
const WINDOW_BYTES = [1024, 4096, 16_384, 65_536];

/** For a match in a long line of output, a small part of that line which shows it when drawn by itself. */
export function narrow(block: Buffer, { source, found, drawnFrom }: LineMatch): Range | undefined {
  const line = block.subarray(source.from, source.to);
  if (line.length <= LONG_LINE_BYTES) return undefined;
  for (const size of WINDOW_BYTES) {
    let withoutContext: Range | undefined;
    for (let at = 0; at < line.length; at += size / 2) {
      const [from, to] = [cleanCut(line, at), cleanCut(line, at + size)];
      const text = renderText(line.toString("utf8", from, to));
      const window = { from: source.from + from, to: source.from + to };
      if (text.includes(found.inContext)) return window;
      // The text beside the match may be what is left of a much earlier state of the line.
      if (text.includes(found.text)) withoutContext ??= window;
    }
    if (withoutContext) return withoutContext;
  }
  return drawnFrom ?? source;
}
