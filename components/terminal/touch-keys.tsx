import type { Terminal } from "@xterm/xterm";
import type { ReactNode } from "react";
import { Button } from "../ui/button";

const KEYS = { Esc: "\x1b", Tab: "\t", "^C": "\x03", "^D": "\x04" };
const ARROWS = { "←": "D", "↓": "B", "↑": "A", "→": "C" };

/** The keys that a phone's keyboard lacks. */
export function TouchKeys({ terminal }: { terminal: Terminal }): ReactNode {
  const pressArrow = (letter: string): void =>
    terminal.input((terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter);

  return (
    <div className="hidden shrink-0 grid-cols-8 border-t bg-panel pointer-coarse:grid">
      {Object.entries(KEYS).map(([label, sequence]) => (
        <Key key={label} label={label} onPress={() => terminal.input(sequence)} />
      ))}
      {Object.entries(ARROWS).map(([label, letter]) => (
        <Key key={label} label={label} onPress={() => pressArrow(letter)} />
      ))}
    </div>
  );
}

function Key({ label, onPress }: { label: string; onPress: () => void }): ReactNode {
  return (
    // Taking the focus from the terminal would close the keyboard.
    <Button repeats variant="ghost" onMouseDown={(event) => event.preventDefault()} onClick={onPress}>
      {label}
    </Button>
  );
}
