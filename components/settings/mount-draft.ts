/** A mounted server's settings as they are being edited. */
import type { ToolInputs, ToolOutputs } from "../api/client";

export type Mount = ToolOutputs["mount_list"]["mounts"][number];

export const TRANSPORTS = { stdio: "stdio", http: "Streamable HTTP", sse: "SSE" };
const MAX_TIMEOUT_SECONDS = 3600;

export interface Secret {
  name: string;
  value: string;
  /** The server has a value, which it never sends. It keeps that unless another is typed. */
  stored: boolean;
}

export interface MountDraft {
  name: string;
  transport: keyof typeof TRANSPORTS;
  command: string;
  args: string;
  cwd: string;
  url: string;
  timeout: string;
  env: Secret[];
  headers: Secret[];
}

export type MountProblems = Partial<Record<keyof MountDraft, string>>;

export const JETBRAINS_PRESET = { transport: "http", url: "http://127.0.0.1:64342/stream" } as const;

export function transportOf(mount: Mount): MountDraft["transport"] {
  if (mount.url === undefined) return "stdio";
  return (mount.transport ?? mount.type) === "sse" ? "sse" : "http";
}

export function draftOf(mount?: Mount): MountDraft {
  const stored = (names: string[] = []): Secret[] => names.map((name) => ({ name, value: "", stored: true }));
  return {
    name: mount?.name ?? "",
    transport: mount ? transportOf(mount) : "stdio",
    command: mount?.command ?? "",
    args: mount?.args ?? "",
    cwd: mount?.cwd ?? "",
    url: mount?.url ?? "",
    timeout: mount ? String(mount.timeout_ms / 1000) : "",
    env: stored(mount?.env_names),
    headers: stored(mount?.header_names),
  };
}

/** Stored values go only to the address or program that they were given for. */
export function isMoved(draft: MountDraft, editing: Mount | undefined): boolean {
  const saved = draftOf(editing);
  const fields = draft.transport === "stdio" ? (["command", "args", "cwd"] as const) : (["url"] as const);
  return fields.some((field) => draft[field].trim() !== saved[field]);
}

export function findProblems(
  draft: MountDraft,
  editing: Mount | undefined,
  takenNames: string[],
): MountProblems {
  const problems: MountProblems = {};
  const name = draft.name.trim();
  if (name === "") problems.name = "Enter a name.";
  // Saving would replace that server's settings.
  if (!editing && takenNames.includes(name)) problems.name = "Another server has this name.";

  const seconds = Number(draft.timeout);
  if (draft.timeout.trim() !== "" && !(seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS)) {
    problems.timeout = `Enter up to ${MAX_TIMEOUT_SECONDS} seconds.`;
  }
  if (draft.transport === "stdio") {
    if (draft.command.trim() === "") problems.command = "Enter the program to run.";
    problems.env = problemOf(
      draft.env.map((secret) => ({ ...secret, name: secret.name.trim() })),
      /^[^\s=]+$/,
    );
  } else {
    if (!/^(https?:\/\/|\$\{)\S+$/i.test(draft.url.trim()))
      problems.url = "Enter an address that starts with http:// or https://.";
    const headers = draft.headers.map((secret) => ({ ...secret, name: secret.name.trim().toLowerCase() }));
    problems.headers = problemOf(headers, /^[\w!#$%&'*+.^`|~-]+$/);
  }
  const field = draft.transport === "stdio" ? "env" : "headers";
  const kept = draft[field].find(({ stored, value }) => stored && value === "");
  if (kept && isMoved(draft, editing))
    problems[field] ??=
      `Enter ${kept.name} again, or remove it. Its saved value is not sent to another address or program.`;
  return problems;
}

function problemOf(secrets: Secret[], validName: RegExp): string | undefined {
  const seen = new Set<string>();
  for (const [index, { name, value, stored }] of secrets.entries()) {
    if (name === "" && value === "") continue;
    if (!stored && !validName.test(name))
      return `Row ${index + 1} needs a name, with no spaces or separators.`;
    if (seen.has(name)) return `${name} is there twice.`;
    seen.add(name);
  }
  return undefined;
}

export function inputOf(draft: MountDraft, editing?: Mount): ToolInputs["mount_save"] {
  const common = {
    name: editing?.name ?? draft.name.trim(),
    timeout_ms: Math.ceil(Number(draft.timeout) * 1000) || undefined,
  };
  // A url with no type tries both transports, and an edit of something else must not end that.
  const keepsType = editing && transportOf(editing) === draft.transport;
  if (draft.transport !== "stdio") {
    return {
      ...common,
      type: keepsType ? editing.type : draft.transport,
      url: draft.url,
      headers: valuesOf(draft.headers),
    };
  }
  return {
    ...common,
    type: keepsType ? editing.type : undefined,
    command: draft.command,
    args: draft.args,
    cwd: draft.cwd.trim() || undefined,
    env: valuesOf(draft.env),
  };
}

function valuesOf(secrets: Secret[]): Record<string, string | null> {
  return Object.fromEntries(
    secrets
      .filter(({ name }) => name.trim() !== "")
      .map(({ name, value, stored }) => (stored ? [name, value || null] : [name.trim(), value])),
  );
}
