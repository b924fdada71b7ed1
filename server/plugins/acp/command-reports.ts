/** ACP has no field for the output or the end of a command that an agent runs by itself. These are the agents' own ways. */
import { constants } from "node:os";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";

export interface CommandResult {
  output?: string;
  exit_code?: number;
  signal?: string;
}

/** A field of another shape is passed over, and the rest is still read. */
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = lenient(z.string());
const code = lenient(z.int());
const signal = lenient(z.union([z.string().min(1).max(40), z.int().positive()]).transform(signalName));
const piece = lenient(z.object({ data: z.string() }));

const terminalMeta = z.object({
  terminal_info: lenient(z.object({})),
  terminal_output: piece,
  terminal_output_delta: piece,
  terminal_exit: lenient(z.object({ exit_code: code, signal })),
});
export type TerminalNews = z.infer<typeof terminalMeta>;

const rawResult = z.object({
  // Codex
  exit_code: code,
  aggregated_output: text,
  formatted_output: text,
  // OpenCode
  output: text,
  metadata: lenient(z.object({ exit: code })),
  // The usual names of a child process's result
  stdout: text,
  stderr: text,
  exitCode: code,
  signal,
});

const QWEN_START = /^Command: [^]*?\nDirectory: .*\nOutput: /;
const QWEN_END =
  /^\nError: (?<error>[^]*)\nExit Code: (?<exit>\S+)\nSignal: (?<ended>\S+)\nProcess Group PGID: \S+(?<notes>[^]*)/;
const QWEN_NOTHING = /^\((none|empty)\)$/;
/** Gemini CLI says this in place of the output, and only if there was none. */
const GEMINI_END = /^Command (?:exited with code: (?<exit>\d{1,10})|terminated by signal: (?<ended>\w+))$/;

/** What Codex and Claude Code say in `_meta` of a terminal of their own. */
export function terminalNewsIn({ _meta }: ToolCallUpdate): TerminalNews | undefined {
  const news = _meta ? terminalMeta.safeParse(_meta).data : undefined;
  return news && Object.values(news).some(Boolean) ? news : undefined;
}

/** A command's whole output so far and its end, from an update's `rawOutput` and the text of its content. */
export function resultIn(rawOutput: unknown, content: string | undefined): CommandResult {
  const told = content === undefined ? undefined : (qwenResult(content) ?? geminiResult(content));
  if (told) return told;
  const raw = rawResult.safeParse(rawOutput).data ?? {};
  const streams = [raw.stdout, raw.stderr].filter(Boolean).join("\n") || raw.stdout;
  return {
    output: content ?? raw.aggregated_output ?? raw.formatted_output ?? raw.output ?? streams,
    exit_code: raw.exit_code ?? raw.exitCode ?? raw.metadata?.exit,
    signal: raw.signal,
  };
}

/** Qwen Code sends the form that it fills in for its model. */
function qwenResult(form: string): CommandResult | undefined {
  const start = QWEN_START.exec(form)?.[0].length;
  const end = form.lastIndexOf("\nError: ", form.lastIndexOf("\nExit Code: "));
  const fields = QWEN_END.exec(form.slice(end))?.groups;
  if (start === undefined || !fields) return undefined;
  const said = [form.slice(start, end), fields.error, fields.notes?.trim()];
  return { output: said.filter((part) => part && !QWEN_NOTHING.test(part)).join("\n"), ...endIn(fields) };
}

function geminiResult(sentence: string): CommandResult | undefined {
  const fields = GEMINI_END.exec(sentence)?.groups;
  return fields && { output: "", ...endIn(fields) };
}

function endIn({ exit = "", ended = "" }: Record<string, string | undefined>): CommandResult {
  const name = /^(SIG\w{1,20}|[1-9]\d?)$/.test(ended) ? signalName(ended) : undefined;
  return name ? { signal: name } : { exit_code: /^-?\d{1,10}$/.test(exit) ? Number(exit) : undefined };
}

function signalName(given: string | number): string {
  return (
    Object.entries(constants.signals).find(([, number]) => number === Number(given))?.[0] ?? String(given)
  );
}
