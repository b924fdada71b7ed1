import { PortholeError } from "../../kernel/errors";

/** The masks of java.awt.event.InputEvent. */
const MODIFIERS = new Map(
  Object.entries({ shift: 64, control: 128, ctrl: 128, controlormeta: 128, meta: 256, cmd: 256, alt: 512 }),
);

/** By a browser's name for the key: its code in java.awt.event.KeyEvent, and the character that it types. */
const NAMED = new Map<string, [code: number, character?: string]>([
  ["Backspace", [8, "\b"]],
  ["Tab", [9, "\t"]],
  ["Enter", [10, "\n"]],
  ["Shift", [16]],
  ["Control", [17]],
  ["Alt", [18]],
  ["Escape", [27, "\x1b"]],
  ["Space", [32, " "]],
  ["PageUp", [33]],
  ["PageDown", [34]],
  ["End", [35]],
  ["Home", [36]],
  ["ArrowLeft", [37]],
  ["ArrowUp", [38]],
  ["ArrowRight", [39]],
  ["ArrowDown", [40]],
  ["Delete", [127, "\x7f"]],
  ["Insert", [155]],
  ["ContextMenu", [525]],
  ...Array.from({ length: 12 }, (_, index): [string, [number]] => [`F${index + 1}`, [112 + index]]),
]);

interface Key {
  /** Without one, the probe takes the character's. */
  code?: number;
  character?: string;
  held: number;
}

/** Reads a key as a web page's `press` is written, such as Control+Shift+P. */
export function keyOf(press: string): Key {
  // The last part may itself be a plus.
  const parts = press.split(/\+(?!$)/);
  const name = (parts.pop() ?? "").replace(/^(Key|Digit)(?=.$)/, "");
  const masks = parts.flatMap((part) => MODIFIERS.get(part.toLowerCase()) ?? []);
  const [code, character] = name.length === 1 ? [undefined, name] : (NAMED.get(name) ?? []);
  if (masks.length < parts.length || (code ?? character) === undefined) {
    const examples = "Enter, Escape, ArrowDown or Control+Shift+P";
    throw new PortholeError(
      "invalid_input",
      `Unknown key: ${JSON.stringify(press)}. Name one such as ${examples}.`,
    );
  }
  return { code, character, held: masks.reduce((all, mask) => all | mask, 0) };
}
