import type { IncomingMessage, ServerResponse } from "node:http";
import { toPortholeError } from "../kernel/errors";
import { JSON_LINES, sendJson } from "../kernel/replies";
import type { CallContext } from "../kernel/tool";
import { errorBody } from "./http";

/**
 * Sends a call's output. If the caller accepts JSON lines, the first report of progress turns the answer into those:
 * each is `{progress}`, and the last is `{output}` or `{error}`.
 */
export async function answerWithProgress(
  request: IncomingMessage,
  response: ServerResponse,
  call: (onProgress: CallContext["onProgress"]) => Promise<unknown>,
): Promise<void> {
  const report: CallContext["onProgress"] = (progress) => {
    if (!response.headersSent)
      response.writeHead(200, { "content-type": JSON_LINES, "cache-control": "no-store" });
    if (!response.writableEnded && !response.writableNeedDrain) response.write(lineOf({ progress }));
  };
  try {
    const output = await call(request.headers.accept?.includes(JSON_LINES) ? report : undefined);
    if (response.headersSent) response.end(lineOf({ output }));
    else sendJson(response, 200, output);
  } catch (error) {
    if (!response.headersSent) throw error;
    response.end(lineOf(errorBody(toPortholeError(error))));
  }
}

function lineOf(value: object): string {
  return `${JSON.stringify(value)}\n`;
}
