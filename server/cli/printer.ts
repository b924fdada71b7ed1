import type { Display } from "../client/follower";
import { QueryFilter } from "../client/query-filter";
import type { StreamName } from "../output/format";
import type { ServerFrame } from "../plugins/processes/stream/frames";
import type { Client } from "./client";

/** Copies a run's stream to this process's stdout and stderr. */
export class Printer implements Display {
  hasDroppedOutput = false;
  #drained?: Promise<void>;
  readonly #filters = { stdout: new QueryFilter(), stderr: new QueryFilter() };

  print(bytes: Buffer, stream: StreamName): Promise<void> | undefined {
    const output = process[stream];
    if (output.write(output.isTTY ? this.#filters[stream].pass(bytes) : bytes)) return undefined;
    this.#drained ??= new Promise<void>((resolve) => output.once("drain", resolve)).then(() => {
      this.#drained = undefined;
    });
    return this.#drained;
  }

  onFrame(frame: ServerFrame): void {
    if (frame.type === "error") notify(frame.message);
    if (frame.type === "snapshot") process.stdout.write(`\x1b[H\x1b[2J${frame.data}`);
    if (frame.type === "gap") {
      notify(`${frame.to - frame.from} bytes of output were ${frame.reason}`);
      this.hasDroppedOutput ||= frame.reason === "dropped";
    }
  }

  onLost(): void {
    notify("the server has gone; reconnecting");
  }
}

export async function explainLoss(client: Client, processId: string): Promise<void> {
  const run = await client.call("get_process", { process_id: processId }).catch(() => undefined);
  const cause =
    run?.recording_error ?? "It is no longer on disk. `retention` in config.yaml sets how much is kept.";
  notify(`the output is not complete. ${cause}`);
}

export function notify(message: string): void {
  process.stderr.write(`[porthole: ${message}]${process.stderr.isTTY ? "\r" : ""}\n`);
}
