import "@xterm/xterm/css/xterm.css";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { WebglAddon } from "@xterm/addon-webgl";
import { Terminal } from "@xterm/xterm";
import { limitCounts } from "@/shared/limit-counts";
import { FONT_SIZE, terminalFont } from "./font";
import { DARK_SCHEME, terminalTheme } from "./theme";

export const SCROLLBACK_LINES = 10_000;
const TILE_FONT_SIZE = 11;

/** Opens a terminal in `container`. It lives until `signal` aborts. */
export function createTerminal(container: HTMLElement, signal: AbortSignal, isTile: boolean): Terminal {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: terminalFont(),
    fontSize: isTile ? TILE_FONT_SIZE : FONT_SIZE,
    lineHeight: 1.1,
    scrollback: SCROLLBACK_LINES,
    theme: terminalTheme(),
    // Programs choose their colours for a background that they cannot see.
    minimumContrastRatio: 4.5,
    macOptionClickForcesSelection: true,
    // Binary output would fill the console with parsing errors.
    logLevel: "off",
    linkHandler: {
      activate: openLink,
      // The text of such a link need not be its address.
      hover: (_event, address) => (container.title = address),
      leave: () => container.removeAttribute("title"),
    },
  });
  limitCounts(terminal);
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  terminal.loadAddon(new WebLinksAddon(openLink));
  terminal.open(container);
  // A browser keeps only about 16 WebGL contexts, and a view has up to 24 tiles.
  if (!isTile) preferWebgl(terminal);
  scrollByTouch(terminal, container, signal);

  matchMedia(DARK_SCHEME).addEventListener("change", () => (terminal.options.theme = terminalTheme()), {
    signal,
  });
  signal.addEventListener("abort", () => terminal.dispose());
  return terminal;
}

function openLink(_event: MouseEvent, address: string): void {
  if (/^https?:\/\//i.test(address)) window.open(address, "_blank", "noopener,noreferrer");
}

/** Without the addon, xterm draws with the DOM. */
function preferWebgl(terminal: Terminal): void {
  try {
    const webgl = new WebglAddon();
    webgl.onContextLoss(() => webgl.dispose());
    terminal.loadAddon(webgl);
  } catch {
    // This browser has no WebGL 2.
  }
}

/** xterm 6 scrolls only for a wheel. */
function scrollByTouch(terminal: Terminal, container: HTMLElement, signal: AbortSignal): void {
  let anchorY = 0;
  const start = ({ touches }: TouchEvent): void => {
    anchorY = touches[0]?.clientY ?? 0;
  };
  const move = ({ touches }: TouchEvent): void => {
    if (!touches[0] || touches.length > 1) return;
    const rowHeight = container.clientHeight / terminal.rows;
    const lines = Math.trunc((anchorY - touches[0].clientY) / rowHeight);
    anchorY -= lines * rowHeight;
    terminal.scrollLines(lines);
  };
  container.addEventListener("touchstart", start, { signal, passive: true });
  container.addEventListener("touchmove", move, { signal, passive: true });
}
