import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import type { CallContext, Progress } from "../kernel/tool";
import { errorInBody, parseJson } from "./failures";

/** The output at the end of an answer that reports progress first. */
export async function outputAfterProgress(
  response: IncomingMessage,
  onProgress: CallContext["onProgress"],
): Promise<unknown> {
  for await (const text of createInterface({ input: response })) {
    const line = (parseJson(text) ?? {}) as { progress?: Progress; output?: unknown };
    const error = errorInBody(line);
    if (error) throw error;
    if ("output" in line) return line.output;
    if (line.progress) onProgress?.(line.progress);
  }
  throw new Error("the connection was closed");
}
