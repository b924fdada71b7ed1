/** How many more bytes a viewer may be sent before it acknowledges some. A gap takes none of the window. */
export class SendWindow {
  /** Oldest first. */
  readonly #unacknowledged: { from: number; to: number }[] = [];

  constructor(private readonly size = Infinity) {}

  get room(): number {
    return this.size - this.#unacknowledged.reduce((sum, { from, to }) => sum + to - from, 0);
  }

  noteSent(from: number, to: number): void {
    if (this.size === Infinity) return;
    const last = this.#unacknowledged.at(-1);
    if (last?.to === from) last.to = to;
    else this.#unacknowledged.push({ from, to });
  }

  acknowledge(offset: number): void {
    const pending = this.#unacknowledged;
    while (pending[0] && pending[0].to <= offset) pending.shift();
    if (pending[0]) pending[0].from = Math.max(pending[0].from, offset);
  }
}
