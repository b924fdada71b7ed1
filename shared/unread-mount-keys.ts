/** Other MCP clients act on these keys of a server's settings, so whoever wrote one expects it to work. */
const UNREAD_KEYS = ["envFile", "includeTools", "excludeTools", "disabledTools"];

export function warningOfUnreadKeys(settings: Record<string, unknown>): string | undefined {
  const given = UNREAD_KEYS.filter((key) => [settings[key]].flat().some(Boolean));
  const effectOf = (key: string): string =>
    key === "envFile" ? "set those variables in its env" : "all of its tools are served";
  return given.map((key) => `Porthole does not read its ${key}, so ${effectOf(key)}.`).join(" ") || undefined;
}
