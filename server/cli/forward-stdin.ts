import { setTimeout } from "node:timers/promises";
import { messageOf } from "../kernel/errors";
import { INPUT_BACKLOG_FULL } from "../runner/protocol";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";

const RETRY_MS = 50;

/**
 * Copies this process's stdin to a run, byte for byte, as fast as the run takes it. With `carriesOn`, the run may be
 * replaced, and what comes between two runs is dropped.
 */
export async function forwardStdin(
  client: Client,
  processId: () => string,
  options: { closeAtEnd: boolean; carriesOn: boolean },
): Promise<void> {
  const write = async (bytes: Buffer, close: boolean): Promise<boolean> => {
    const input = { input_data: bytes.toString("base64"), encoding: "base64", close_stdin: close } as const;
    for (;;) {
      const { success, error_message } = await client.call("write_process_input", {
        process_id: processId(),
        ...input,
      });
      if (error_message !== INPUT_BACKLOG_FULL) return success;
      await setTimeout(RETRY_MS);
    }
  };

  try {
    for await (const bytes of process.stdin)
      if (!(await write(bytes as Buffer, false)) && !options.carriesOn) return;
    if (options.closeAtEnd) await write(Buffer.alloc(0), true);
  } catch (error) {
    console.error(`porthole: input is no longer passed on. ${messageOf(error)}`);
    if (!options.closeAtEnd) return;
    // The run would wait for the rest for ever, and closing its input would pass a part off as the whole.
    console.error(
      withTypedFlags(`porthole: the run still waits for it. \`porthole kill ${processId()}\` stops it.`),
    );
    process.exit(1);
  }
}
