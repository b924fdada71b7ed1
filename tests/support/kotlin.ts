import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { kotlinc } from "./java";
import type { Porthole } from "./porthole";

export const KOTLIN_TOOL = "exec_execute_kotlin_in_ide";

/** For a server that has scripts on, and kotlinc at the end of its PATH. */
export const withKotlin = () => ({
  config: "exec: { enabled: true }",
  env: { PATH: `${process.env.PATH}:${dirname(kotlinc())}` },
});

/** Waits for a request for approval, answers it and returns it. */
export async function decideNext(porthole: Porthole, option_id: string) {
  const deadline = performance.now() + 20_000;
  while (performance.now() < deadline) {
    const [approval] = (await porthole.call("approval_list")).approvals;
    if (approval) {
      await porthole.call("approval_decide", { approval_id: approval.approval_id, option_id });
      return approval;
    }
    await setTimeout(10);
  }
  throw new Error("Nothing asked for approval.");
}
