import type { Api } from "../../../server/client/api";
import { messageOf } from "../../../server/kernel/errors";
import type { Screen } from "./screen";

const DELETE = "\x7f";
const CTRL_C = "\x03";
const CTRL_D = "\x04";

/** A run on pipes has no terminal to edit a line in, so the line is edited here and sent whole. */
export class LineInput {
  #line: string[] = [];
  /** Lines go one after the other, which keeps them in order. */
  #sent = Promise.resolve();

  constructor(
    private readonly api: Api,
    private readonly processId: string,
    private readonly screen: Screen,
  ) {}

  /** A paste comes as one call, and its whole lines are sent together. */
  type(keys: string): void {
    if (keys === CTRL_C) return this.#refuseInterrupt();
    if (keys === DELETE) return this.screen.write(this.#line.pop() ? "\b \b" : "");
    if (keys === CTRL_D) {
      this.screen.write("\r\n");
      return this.#send(this.#line.splice(0), true);
    }
    // Arrows and the like.
    if (keys.startsWith("\x1b")) return;
    const text = keys.replaceAll(/\r\n?/g, "\n").replaceAll(/[^\P{Cc}\t\n]/gu, "");
    this.screen.write(text.replaceAll("\n", "\r\n"));
    this.#line = this.#line.concat(Array.from(text));
    const lines = this.#line.splice(0, this.#line.lastIndexOf("\n") + 1);
    if (lines.length > 0) this.#send(lines, false);
  }

  #refuseInterrupt(): void {
    this.#line = [];
    this.screen.note("This run has no terminal, so Ctrl-C does not reach it. Stop it in Porthole's view");
  }

  #send(letters: string[], isLast: boolean): void {
    const input = { process_id: this.processId, input_data: letters.join(""), close_stdin: isLast };
    this.#sent = this.#sent.then(async () => {
      const written = this.api.call("write_process_input", input);
      const refusal = await written.then(({ error_message }) => error_message, messageOf);
      if (refusal) this.screen.note(refusal);
    });
  }
}
