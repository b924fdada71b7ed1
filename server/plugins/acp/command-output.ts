import { unfinishedEscape } from "../../../shared/escapes";
import { renderText } from "../../output/text";

/** With its note, this is under the timeline's own limit, which would keep the start instead. */
const MAX_LENGTH = 256_000;
const CUT_NOTE = "… (earlier output is not kept)\n";

/** What a command has printed so far. Of a long output it keeps the end, where the errors are. */
export class CommandOutput {
  #printed = "";
  #isCut = false;

  add(text: string): this {
    this.#printed += text;
    if (this.#printed.length > 2 * MAX_LENGTH) this.#shrink();
    return this;
  }

  /** As plain text, with the escape codes applied. */
  text(): string {
    const rendered = renderText(this.#printed);
    return (this.#isCut || rendered.length > MAX_LENGTH ? CUT_NOTE : "") + endOf(rendered);
  }

  /** Renders before it cuts, so that a progress bar's redrawing does not push out the lines above it. */
  #shrink(): void {
    const printed = this.#printed;
    const lastBreak = Math.max(printed.lastIndexOf("\n"), printed.lastIndexOf("\r"));
    const isLineLong = printed.length - lastBreak > MAX_LENGTH / 2;
    // The last line may still be drawn over, and its last escape code may go on in the next piece.
    const open = isLineLong
      ? printed.length - (unfinishedEscape(printed)?.length ?? 0)
      : Math.max(0, lastBreak);
    const shrunk = renderText(printed.slice(0, open)) + printed.slice(open);
    this.#isCut ||= shrunk.length > MAX_LENGTH;
    this.#printed = endOf(shrunk);
  }
}

/** From a line's start if one is near, and never from the middle of a character. */
function endOf(text: string): string {
  if (text.length <= MAX_LENGTH) return text;
  const end = text.slice(-MAX_LENGTH);
  const lineStart = end.indexOf("\n") + 1;
  return end.slice(lineStart < MAX_LENGTH / 2 ? lineStart : 0).replace(/^[\udc00-\udfff]/, "");
}
