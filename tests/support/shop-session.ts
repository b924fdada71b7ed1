/** What an agent does with the example stack, for the test and the benchmark. No call names a size. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { writeFiles } from "./ides";
import { type Porthole, ROOT } from "./porthole";

export interface Step {
  tool: string;
  /** All that the model would read. */
  text: string;
}

export function textOf(result: { content?: unknown }): string {
  const blocks = result.content as { text?: string }[];
  return blocks.map(({ text = "" }) => text).join("");
}

/** Starts the shop with a jammed worker, finds the error, looks at the page and stops it all. */
export async function debugShop(
  porthole: Porthole,
  whileOpen?: (url: string) => Promise<void>,
): Promise<Step[]> {
  cpSync(join(ROOT, "examples", "shop"), porthole.project, { recursive: true });
  writeFiles(porthole.project, { "data/break-worker": "" });

  const client = new Client({ name: "agent", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${porthole.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${porthole.url}/mcp`), { requestInit }));
  await using _closing = { [Symbol.asyncDispose]: () => client.close() };
  const steps: Step[] = [];
  const call = async <Output>(
    tool: string,
    input: Record<string, unknown>,
    expected: string,
  ): Promise<Output> => {
    const result = await client.callTool({ name: tool, arguments: input });
    const text = textOf(result);
    if (result.isError || !text.includes(expected))
      throw new Error(`${tool} did not say ${expected}: ${text}`);
    steps.push({ tool, text });
    return result.structuredContent as Output;
  };

  const { stack_id } = await call<{ stack_id: string }>("stack_up", { file: ".", wait: true }, "worker");
  await call("log_list_errors", { stack_id }, "The conveyor is jammed");
  const { page_id, url } = await call<{ page_id: string; url: string }>(
    "ui_attach",
    { process_id: "web" },
    "Shop",
  );
  await call("ui_get_tree", { page_id }, "Order a teapot");
  await call("ui_get_console", { page_id }, '"total":0');
  await whileOpen?.(url);
  await call("ui_detach", { page_id }, page_id);
  await call("stack_down", { stack_id }, '"stopped":true');
  return steps;
}
