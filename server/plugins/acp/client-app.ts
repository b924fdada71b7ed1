import { isAbsolute } from "node:path";
import {
  client,
  type ClientApp,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";
import { join as joinWords } from "shlex";
import { messageOf } from "../../kernel/errors";
import { type ChatHost, linesOf, type TimelineItem } from "../agents/plugin";
import type { ApprovalContent } from "../approvals/plugin";
import type { Terminals } from "./terminals";
import type { Updates } from "./updates";

const INTERNAL_ERROR = -32603;

export interface ClientParts {
  name: string;
  host: ChatHost;
  updates: Updates;
  terminals: Terminals;
  /** What the agent calls itself. */
  agentName: () => string;
}

/** Answers what an agent asks of its client. The SDK answers any other method with "not found". */
export function clientApp(parts: ClientParts): ClientApp {
  const { host, updates, terminals } = parts;
  return client({ name: "porthole" })
    .onNotification("session/update", ({ params }) => updates.apply(params.update))
    .onRequest("session/request_permission", ({ params, signal }) =>
      explained(askPermission(params, parts, signal)),
    )
    .onRequest("fs/read_text_file", async ({ params: { path, line, limit } }) => {
      const text = await explained(host.files.read(absolute(path)));
      // Gemini CLI reads a file before it creates it, and gives up at the proper error.
      if (text === undefined && !/gemini/i.test(parts.agentName())) throw RequestError.resourceNotFound(path);
      return { content: linesOf(text ?? "", line ?? undefined, limit ?? undefined) };
    })
    .onRequest("fs/write_text_file", ({ params }) =>
      explained(host.files.write(absolute(params.path), params.content)).then(() => ({})),
    )
    .onRequest("terminal/create", async ({ params }) => ({
      terminalId: await explained(terminals.create(params)),
    }))
    .onRequest("terminal/output", ({ params }) => terminals.output(params.terminalId))
    .onRequest("terminal/wait_for_exit", ({ params, signal }) =>
      terminals.waitForExit(params.terminalId, signal),
    )
    .onRequest("terminal/kill", ({ params }) => terminals.kill(params.terminalId).then(() => ({})))
    .onRequest("terminal/release", ({ params }) => terminals.release(params.terminalId).then(() => ({})));
}

/** Puts a failure's reason in the error's message, where an agent passes it on to its model. */
function explained<Result>(work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => Promise.reject(new RequestError(INTERNAL_ERROR, messageOf(error))));
}

function absolute(path: string): string {
  if (isAbsolute(path)) return path;
  throw RequestError.invalidParams({ path }, "the path must be absolute");
}

async function askPermission(
  { toolCall, options }: RequestPermissionRequest,
  { name, host, updates }: ClientParts,
  signal: AbortSignal,
): Promise<RequestPermissionResponse> {
  // A request may name only its call, whose title and input came earlier.
  const item = updates.calls.upsert(toolCall);
  const question = {
    tool: item?.tool_kind ?? "other",
    title: `${name} asks: ${item?.text ?? "a tool call"}`,
    content: contentOf(toolCall, item),
    options: options.map(({ optionId, kind, name: label }) => ({ option_id: optionId, kind, label })),
  };
  const { option, allowed } =
    options.length > 0 ? await host.ask(question, signal) : { option: undefined, allowed: false };
  if (item && !allowed) host.timeline.update(item.index, { status: "cancelled" });
  return { outcome: option ? { outcome: "selected", optionId: option.option_id } : { outcome: "cancelled" } };
}

/** The request's own diffs and input come first, since the timeline's copy of a very long one is cut. */
function contentOf(
  { content, rawInput }: RequestPermissionRequest["toolCall"],
  item: TimelineItem | undefined,
): ApprovalContent[] {
  const own = (content ?? []).flatMap((part) =>
    part.type === "diff"
      ? { path: part.path, old_text: part.oldText ?? undefined, new_text: part.newText }
      : [],
  );
  const diffs = own.length > 0 ? own : (item?.diffs ?? []);
  const input = rawInput ? JSON.stringify(rawInput, undefined, 2) : item?.input;
  const command = commandIn(input) ?? (item?.tool_kind === "execute" ? item.text : undefined);
  if (diffs.length > 0) {
    const changes = diffs.map(({ path, old_text, new_text }): ApprovalContent => ({
      kind: "diff",
      label: path,
      text: new_text,
      old_text,
    }));
    return command ? [{ kind: "command", label: "Command", text: command }, ...changes] : changes;
  }

  const parts: [ApprovalContent["kind"], string, string | undefined][] = [
    ["command", "Command", command],
    ["code", "Input", isOnly(command, input) ? undefined : input],
    ["text", "Details", item?.output],
  ];
  return parts.flatMap(([kind, label, text]) => (text ? { kind, label, text } : []));
}

/** Such an input would only say the command a second time. */
function isOnly(command: string | undefined, input: string | undefined): boolean {
  return input === JSON.stringify({ command }, null, 2) && command !== undefined;
}

function commandIn(input = ""): string | undefined {
  try {
    const { command } = JSON.parse(input) as { command?: unknown };
    if (Array.isArray(command)) return joinWords(command.map(String));
    return typeof command === "string" ? command : undefined;
  } catch {
    return undefined;
  }
}
