/** Notes of one kind. A change holds at once, and is stored in one transaction with the alerts that came with it. */
export class Notes<Value> {
  constructor(
    private readonly values: Map<string, Value>,
    private readonly onChange: (key: string) => void,
    private readonly stored: () => Promise<void>,
  ) {}

  get(key: string): Value | undefined {
    return this.values.get(key);
  }

  entries(): [string, Value][] {
    return [...this.values];
  }

  /** Undefined removes the note. */
  set(key: string, value: Value | undefined): void {
    if (value === this.values.get(key)) return;
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, value);
    this.onChange(key);
  }

  /** For what a caller asks, which is taken back if it cannot be stored. */
  async commit(key: string, value: Value | undefined): Promise<void> {
    const before = this.get(key);
    this.set(key, value);
    await this.stored().catch((error: unknown) => {
      if (this.get(key) === value) this.set(key, before);
      throw error;
    });
  }
}
