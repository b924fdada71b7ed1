import type { ISearchOptions } from "@xterm/addon-search";
import type { ITheme } from "@xterm/xterm";

export const DARK_SCHEME = "(prefers-color-scheme: dark)";

const DARK_COLOURS: ITheme = {
  selectionBackground: "#3a4180",
  black: "#2a2c34",
  red: "#f7767c",
  green: "#6bcb8b",
  yellow: "#e5b454",
  blue: "#7ba3ff",
  magenta: "#c995f5",
  cyan: "#5cc8d7",
  white: "#c9cbd4",
  brightBlack: "#858a98",
  brightRed: "#ff9a9e",
  brightGreen: "#8fe3aa",
  brightYellow: "#f5d07f",
  brightBlue: "#a0bdff",
  brightMagenta: "#ddb6ff",
  brightCyan: "#88e0ec",
  brightWhite: "#ffffff",
};

const LIGHT_COLOURS: ITheme = {
  selectionBackground: "#c9cffa",
  black: "#1b1d23",
  red: "#bd232d",
  green: "#14703a",
  yellow: "#8f6200",
  blue: "#2456c9",
  magenta: "#8738bd",
  cyan: "#0b7080",
  white: "#c9cbd4",
  brightBlack: "#6a6f7c",
  brightRed: "#d7353f",
  brightGreen: "#1a8547",
  brightYellow: "#a06d00",
  brightBlue: "#376be0",
  brightMagenta: "#9c4fd1",
  brightCyan: "#0e8193",
  brightWhite: "#ffffff",
};

export function terminalTheme(): ITheme {
  const background = token("--color-canvas");
  return {
    ...(matchMedia(DARK_SCHEME).matches ? DARK_COLOURS : LIGHT_COLOURS),
    background,
    foreground: token("--color-ink"),
    cursor: token("--color-accent"),
    cursorAccent: background,
  };
}

export function matchColours(): ISearchOptions["decorations"] {
  const [match, active] = matchMedia(DARK_SCHEME).matches ? ["#4d3f14", "#8a6410"] : ["#fdf0b5", "#f9c74f"];
  return {
    matchBackground: match,
    matchOverviewRuler: match,
    activeMatchBackground: active,
    activeMatchColorOverviewRuler: active,
  };
}

function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}
