import pTimeout from "p-timeout";
import type { StackInfo } from "../plugins/stacks/schemas";
import type { Client } from "./client";
import { asPlainText, coloured, type Tone } from "./print";

const POLL_MS = 100;
const TONES: Partial<Record<StackInfo["services"][number]["state"], Tone>> = {
  running: "green",
  ready: "green",
  restarting: "yellow",
  skipped: "yellow",
  failed: "red",
};

/** Prints each change of a service until `work` is done, and resolves with its result. */
export async function showProgress(
  client: Client,
  from: StackInfo,
  work: Promise<StackInfo>,
  shown = new Map<string, string>(),
): Promise<StackInfo> {
  const width = Math.max(...from.services.map(({ name }) => name.length));
  const print = (stack: StackInfo): void => {
    for (const service of stack.services) {
      const line = describe(service);
      if (shown.get(service.name) !== line)
        console.log(
          `${asPlainText(service.name.padEnd(width))}  ${coloured(asPlainText(line), TONES[service.state])}`,
        );
      shown.set(service.name, line);
    }
  };

  let current = from;
  for (;;) {
    print(current);
    const result = await pTimeout(work, { milliseconds: POLL_MS, message: false });
    current = result ?? (await client.call("stack_status", { stack_id: from.stack_id }));
    if (result) break;
  }
  print(current);
  return current;
}

export function describe({ state, stopping, reason = "" }: StackInfo["services"][number]): string {
  return stopping ? "stopping" : `${state.padEnd("restarting".length)}  ${reason}`.trimEnd();
}
