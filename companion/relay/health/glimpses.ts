/**
 * Looks at the stack of the host's thread. Node serves an inspector's request by interrupting whatever JavaScript runs,
 * and the answer to an expression that does not parse has the stack at which that happened.
 *
 * No JavaScript of ours may run there. It would receive the stop that a `vm` timeout meant for the interrupted script,
 * which would then run for ever. V8's own profiler is of no use either: it does not know code that was optimised before
 * it started, and so leaves out the very function that has been spinning. The debugger would deoptimise the host.
 */
import { type Runtime, Session } from "node:inspector";
import { pathOf } from "./owners";
import { type Frame, GLIMPSE_CONTEXT } from "./thread";

const MAX_TEXT_LENGTH = 300;
const REQUEST = { expression: ")", objectGroup: GLIMPSE_CONTEXT, silent: true };

/** Kept, because a native call that returns leaves no time for a second request. */
let contextId: number | undefined;

export class Glimpses {
  readonly #session = new Session();
  readonly #enabled: Promise<unknown>;
  #isClosed = false;

  /** Finds the context ahead of the first stall. */
  static async prepare(): Promise<void> {
    if (contextId) return;
    const glimpses = new Glimpses();
    await glimpses.#enabled;
    glimpses.close();
  }

  constructor() {
    this.#session.connectToMainThread();
    this.#session.on("Runtime.executionContextCreated", ({ params: { context } }) => {
      if (context.name === GLIMPSE_CONTEXT) contextId = context.id;
    });
    this.#enabled = this.#post("Runtime.enable");
  }

  /**
   * Innermost first, empty while the thread runs no JavaScript, and undefined if the stack could not be read. It waits
   * for as long as the thread is in a native call.
   */
  async take(): Promise<Frame[] | undefined> {
    if (!contextId) await this.#enabled;
    if (!contextId) return undefined;
    const [answer] = await Promise.all([
      this.#post("Runtime.evaluate", { ...REQUEST, contextId }),
      this.#post("Runtime.releaseObjectGroup", { objectGroup: REQUEST.objectGroup }),
    ]);
    const details = (answer as Runtime.EvaluateReturnType | undefined)?.exceptionDetails;
    return details && (details.stackTrace?.callFrames ?? []).map(frameOf);
  }

  /** This also ends a `take` that waits. */
  close(): void {
    this.#isClosed = true;
    this.#session.disconnect();
  }

  #post(method: string, input?: object): Promise<object | undefined> {
    if (this.#isClosed) return Promise.resolve(undefined);
    return new Promise((resolve) => this.#session.post(method, input, (_error, answer) => resolve(answer)));
  }
}

function frameOf({ functionName, url, lineNumber, columnNumber }: Runtime.CallFrame): Frame {
  return { name: functionName, file: url, line: lineNumber + 1, column: columnNumber + 1 };
}

export const nameOf = ({ name }: Frame): string => name.slice(0, MAX_TEXT_LENGTH) || "(anonymous)";

export function locationOf({ file, line, column }: Frame): string {
  return `${pathOf(file).slice(-MAX_TEXT_LENGTH)}:${line}:${column}`;
}

/** The same for all the frames of one function, as far as they can be told apart. */
export const functionOf = ({ name, file, line }: Frame): string => `${name || line} ${file}`;

export const textOf = (frame: Frame): string =>
  frame.file ? `${nameOf(frame)} (${locationOf(frame)})` : nameOf(frame);
