export const FONT_SIZE = 13;

export function terminalFont(): string {
  return getComputedStyle(document.documentElement).getPropertyValue("--font-mono");
}

/** xterm measures its cells once, so the font must be there first. If it never comes, the fallback will do. */
export async function loadTerminalFont(): Promise<void> {
  await document.fonts.load(`${FONT_SIZE}px ${terminalFont()}`).catch(() => undefined);
}
