import { StringDecoder } from "node:string_decoder";
import { setTimeout as delay } from "node:timers/promises";
import { QueryFilter } from "../../../server/client/query-filter";
import type { StreamName } from "../../../server/output/format";

/** Abandons any unfinished sequence, then resets everything. */
const RESET = "\x18\x1bc";
/** Leaves the other screen, and turns off what a program may have left on: colours, the mouse, a hidden cursor. */
const RESTORE = "\x18\x1b[0m\x1b[?1047l\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[?25h";
/** The editor takes whatever it is given, however far behind it is. Past this rate, the server skips ahead. */
const MAX_BYTES_PER_MS = 1000;
const MIN_PAUSE_MS = 20;

const newDecoders = () => ({ stdout: decoder(), stderr: decoder() });

function decoder(): (bytes: Buffer) => string {
  const [filter, text] = [new QueryFilter(), new StringDecoder()];
  return (bytes) => text.write(filter.pass(bytes));
}

/** Turns a run's stream into the text that an editor's terminal takes. */
export class Screen {
  #decoders = newDecoders();
  #isPty = true;
  #busyUntil = 0;

  constructor(readonly write: (text: string) => void) {}

  begin(isPty: boolean): void {
    this.#isPty = isPty;
    this.#decoders = newDecoders();
  }

  print(bytes: Buffer, stream: StreamName): Promise<void> | undefined {
    const text = this.#decoders[stream](bytes);
    // On a pipe, no terminal has put a return before each newline.
    this.write(this.#isPty ? text : text.replaceAll("\n", "\r\n"));
    const now = performance.now();
    this.#busyUntil = Math.max(this.#busyUntil, now) + bytes.length / MAX_BYTES_PER_MS;
    return this.#busyUntil - now > MIN_PAUSE_MS ? delay(this.#busyUntil - now) : undefined;
  }

  redraw(snapshot: string): void {
    this.#decoders = newDecoders();
    this.write(RESET + snapshot);
  }

  note(message: string): void {
    this.write(`\r\n\x1b[2m[${message.replaceAll(/\p{Cc}/gu, " ")}]\x1b[22m\r\n`);
  }

  end(ending: string): void {
    this.write(RESTORE);
    this.note(ending);
  }
}
