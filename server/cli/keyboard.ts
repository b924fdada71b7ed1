import type { Follower } from "../client/follower";

const DETACH_KEY = 0x1d;
const CTRL_C = 0x03;
/** A run that ends this soon after a Ctrl-C, with no other key since, has ended because of it. */
const INTERRUPT_MS = 10_000;

/** Undoes what a full-screen program may have left on: colours, the other screen, margins, mouse and keys. */
const RESTORE_TERMINAL =
  "\x1b[0m\x1b[?1047l\x1b7\x1b[r\x1b8\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b>";

/** Takes over this terminal, and passes its keys and its size to the run that is being followed. */
export class Keyboard {
  #follower?: Follower;
  #interruptTime = -Infinity;

  /** `onInterrupt` is called for a Ctrl-C that has ended a run, or that comes between two. */
  constructor(
    onDetach: () => void,
    private readonly onInterrupt = (): void => {},
  ) {
    const { stdin, stdout } = process;
    stdin.setRawMode(true);
    process.on("exit", () => stdout.write(RESTORE_TERMINAL));
    stdout.on("resize", () => this.#sendSize());
    stdin.pause().on("data", (keys: Buffer) => (keys.includes(DETACH_KEY) ? onDetach() : this.#onKeys(keys)));
  }

  join(follower: Follower): void {
    this.#follower = follower;
    // Keys typed before the connection is there wait in the terminal.
    process.stdin.pause();
    follower.onConnect = () => {
      this.#sendSize();
      process.stdin.resume();
    };
  }

  leave(): void {
    this.#follower = undefined;
    if (performance.now() - this.#interruptTime < INTERRUPT_MS) this.onInterrupt();
  }

  #onKeys(keys: Buffer): void {
    const isInterrupt = keys.includes(CTRL_C);
    this.#interruptTime = isInterrupt ? performance.now() : -Infinity;
    if (this.#follower) this.#follower.send(keys);
    else if (isInterrupt) this.onInterrupt();
  }

  #sendSize(): void {
    const { columns: cols, rows } = process.stdout;
    if (cols > 1 && rows > 1) this.#follower?.send({ type: "resize", cols, rows });
  }
}
