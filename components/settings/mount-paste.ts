/** Reads the JSON that servers' READMEs give, and that other MCP clients keep, into the form. */
import { parse, type ParseError } from "jsonc-parser";
import { join as joinWords } from "shlex";
import { warningOfUnreadKeys } from "../../shared/unread-mount-keys";
import { draftOf, type MountDraft, type Secret } from "./mount-draft";

type Fields = Record<string, unknown>;

export interface Pasted {
  draft?: MountDraft;
  /** What was left out, or why nothing was read. */
  note?: string;
}

/** Undefined for text that is not meant as JSON. Of several servers it takes the first that is not yet mounted. */
export function readPasted(text: string, takenNames: string[]): Pasted | undefined {
  const json = text.trim();
  if (!/^(\{\s*["/]|"[^"]+"\s*:\s*\{|\/\/.*\n\s*\{)/.test(json)) return undefined;
  const errors: ParseError[] = [];
  const root = fieldsOf(
    parse(json.startsWith('"') ? `{${json}}` : json, errors, { allowTrailingComma: true }),
  );
  if (errors.length > 0)
    return { note: "What you pasted is not valid JSON. Copy it again, with all its braces." };

  const section = root.mcpServers ?? root.servers ?? fieldsOf(root.mcp).servers ?? root;
  const entries = isServer(root) ? [["", root] as const] : Object.entries(fieldsOf(section));
  const servers = entries.filter(([, server]) => isServer(fieldsOf(server)));
  const chosen = servers.find(([name]) => !takenNames.includes(name)) ?? servers[0];
  if (!chosen) return { note: "What you pasted has no server with a command or a url." };
  const [name, server] = chosen;
  const notes = [
    servers.length > 1 &&
      `Of its ${servers.length} servers, this is ${name}. Add it, then paste again for the next.`,
    warningOfUnreadKeys(fieldsOf(server)),
  ];
  return { draft: draftFrom(name, fieldsOf(server)), note: notes.filter(Boolean).join(" ") || undefined };
}

function draftFrom(
  name: string,
  { command, args, cwd, env, url, type, headers, timeout }: Fields,
): MountDraft {
  const isSse = type ? type === "sse" : /\/sse\/?$/.test(textOf(url));
  const remote = isSse ? "sse" : "http";
  return {
    ...draftOf(),
    name,
    transport: command ? "stdio" : remote,
    command: textOf(command),
    args: Array.isArray(args) ? joinWords(args.map(textOf)) : textOf(args),
    cwd: textOf(cwd),
    url: textOf(url),
    timeout: typeof timeout === "number" ? String(secondsOf(timeout)) : "",
    env: secretsOf(env),
    headers: secretsOf(headers),
  };
}

/** Some clients count in seconds and others in milliseconds, and nobody means less than a second. */
function secondsOf(timeout: number): number {
  return timeout < 1000 ? timeout : timeout / 1000;
}

function isServer({ command, url }: Fields): boolean {
  return typeof command === "string" || typeof url === "string";
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function textOf(value: unknown): string {
  return typeof value === "string"
    ? value
    : value === null || value === undefined
      ? ""
      : JSON.stringify(value);
}

function secretsOf(values: unknown): Secret[] {
  return Object.entries(fieldsOf(values))
    .filter(([, value]) => value !== null)
    .map(([name, value]) => ({ name, value: textOf(value), stored: false }));
}
