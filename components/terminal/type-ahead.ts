const PATIENCE_MS = 20_000;
const NAMED_KEYS: Record<string, string> = { Enter: "\r", Backspace: "\x7f", Tab: "\t" };

let current: TypeAhead | undefined;

/** Keeps what is typed for a terminal that is still opening, so that the keys neither get lost nor act as shortcuts. */
export class TypeAhead {
  /** The run that the keys are for, once it is known. */
  processId?: string;
  text = "";
  readonly #ended = new AbortController();

  /** Ends the type-ahead for this run, and gives its keys. Undefined if there is none. */
  static takeFor(processId: string): string | undefined {
    const held = current;
    if (held?.processId !== processId) return undefined;
    held.end();
    return held.text;
  }

  static begin(): TypeAhead {
    current?.end();
    return (current = new TypeAhead());
  }

  private constructor() {
    const options = { capture: true, signal: this.#ended.signal };
    addEventListener("keydown", (event) => this.#hold(event), options);
    addEventListener("pointerdown", () => this.end(), options);
    setTimeout(() => this.end(), PATIENCE_MS);
  }

  end(): void {
    this.#ended.abort();
    if (current === this) current = undefined;
  }

  #hold(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey } = event;
    const isChord = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
    // Whoever presses these has changed their mind about what they typed.
    if (key === "Escape" || (isChord && /^[cu]$/i.test(key))) this.text = "";
    const typed = NAMED_KEYS[key] ?? (Array.from(key).length === 1 ? key : undefined);
    if (isChord || typed === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    // The shortcut's own key repeats if it is held down.
    if (!event.repeat || this.text !== "") this.text += typed;
  }
}
