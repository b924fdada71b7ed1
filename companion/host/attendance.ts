import { commands, EventEmitter } from "vscode";

const PING_MS = 1500;
/** Counted, not timed, so that a stall of the host itself is not held against the window. */
const MISSES_UNTIL_GONE = 4;

/** Whether this host's window is still there. No event tells of a tab that has closed or lost its network. */
export class Attendance {
  readonly #changed = new EventEmitter<void>();
  readonly onChange = this.#changed.event;
  readonly #pings = setInterval(() => this.#ping(), PING_MS);
  #isWaiting = false;
  #misses = 0;

  get isShown(): boolean {
    return this.#misses < MISSES_UNTIL_GONE;
  }

  dispose(): void {
    clearInterval(this.#pings);
    this.#changed.dispose();
  }

  /** `noop` is the workbench's own command, so only a window answers. */
  #ping(): void {
    const onAnswer = (): void => {
      const wasShown = this.isShown;
      this.#isWaiting = false;
      this.#misses = 0;
      if (!wasShown) this.#changed.fire();
    };
    if (!this.#isWaiting) commands.executeCommand("noop").then(onAnswer, onAnswer);
    else if (++this.#misses === MISSES_UNTIL_GONE) this.#changed.fire();
    this.#isWaiting = true;
  }
}
