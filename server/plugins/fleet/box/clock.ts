/** Milliseconds that never go back, and that go on while the box sleeps, which the steady clock does not. */
export class BoxClock {
  #last = { steady: performance.now(), wall: Date.now() };
  #skippedMs = 0;

  now(): number {
    const [last, steady, wall] = [this.#last, performance.now(), Date.now()];
    const skippedMs = wall - last.wall - (steady - last.steady);
    // The time of day has whole milliseconds, whose rounding must not add up.
    if (skippedMs > 2) this.#skippedMs += skippedMs;
    this.#last = { steady, wall };
    return Math.round(steady + this.#skippedMs);
  }
}
