import type { IBufferCellPosition, IDisposable, ILink, Terminal } from "@xterm/xterm";
import { useEffect } from "react";
import { placesIn } from "./places";
import type { OpenPlace } from "./use-open-place";

/** How far a wrapped line is followed, up and down. */
const MAX_WRAPPED_ROWS = 20;

/** Makes a link of each `path:line:column` in a terminal. */
export function usePlaceLinks(terminal: Terminal | undefined, open: OpenPlace | undefined): void {
  useEffect(() => {
    const links = terminal && open && linkPlaces(terminal, open);
    return () => links?.dispose();
  }, [terminal, open]);
}

function linkPlaces(terminal: Terminal, open: OpenPlace): IDisposable {
  return terminal.registerLinkProvider({
    provideLinks(row, give) {
      const { text, cells } = lineAround(terminal, row - 1);
      const links = placesIn(text).flatMap((place): ILink[] => {
        const [start, end] = [cells[place.from], cells[place.to - 1]];
        if (!start || !end) return [];
        // A drag that selects a part of it ends in a click too.
        const activate = (): void => (terminal.hasSelection() ? undefined : open(place));
        return [{ range: { start, end }, text: text.slice(place.from, place.to), activate }];
      });
      give(links);
    },
  });
}

/** The whole line that a row is a part of, with the cell of each of its code units. */
function lineAround({ buffer, cols }: Terminal, row: number): { text: string; cells: IBufferCellPosition[] } {
  const isWrapped = (y: number): boolean => buffer.active.getLine(y)?.isWrapped ?? false;
  let first = row;
  while (isWrapped(first) && row - first < MAX_WRAPPED_ROWS) first--;
  let text = "";
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y === first || (isWrapped(y) && y - row < MAX_WRAPPED_ROWS); y++) {
    for (let x = 0; x < cols; x++) {
      const cell = buffer.active.getLine(y)?.getCell(x);
      // The second half of a wide character has no width.
      if (!cell?.getWidth()) continue;
      text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, cells };
}
