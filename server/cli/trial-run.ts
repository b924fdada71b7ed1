import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RunnerClient } from "../runner/client";
import type { Notice } from "../runner/protocol";
import { RUNNER_PATH } from "../store/installation";

const SPEC = { id: "trial", directory: "/", environment: {}, terminal: true, cols: 80, rows: 24 };
const LIMITS = { timeoutMs: 10_000, logLimitBytes: 1024 * 1024 };

/** Runs a command under a runner of its own, in a scratch home, and returns its exit code. */
export async function runOnTerminal(command: string): Promise<number | undefined> {
  const home = mkdtempSync(join(tmpdir(), "porthole-"));
  let onExit: (exitCode?: number) => void;
  const exit = new Promise<number | undefined>((resolve) => (onExit = resolve));
  const onNotice = (notice: Notice): void => {
    if (notice.type === "run" && notice.run.end) onExit(notice.run.end.exitCode);
  };
  try {
    const { client } = await RunnerClient.open(home, RUNNER_PATH, { onHello() {}, onNotice });
    try {
      await client.request("launch", { ...SPEC, ...LIMITS, command, spare: [], label: {} });
      return await Promise.race([exit, client.closed.then(() => undefined)]);
    } finally {
      await client.request("shutDown", { force: true, graceMs: 0 });
      await client.closed;
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
