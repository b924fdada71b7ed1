import { constants } from "node:os";
import { type ExitFrame, Follower } from "../client/follower";
import type { ProcessInfo } from "../plugins/processes/schemas";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { forwardStdin } from "./forward-stdin";
import { Keyboard } from "./keyboard";
import { nextRun } from "./next-run";
import { asPlainText } from "./print";
import { explainLoss, notify, Printer } from "./printer";

// As the `timeout` program does.
const TIMED_OUT_EXIT_CODE = 124;
const SIGNAL_EXIT_CODE_BASE = 128;

type Target = Pick<ProcessInfo, "process_id" | "show_in_terminal" | "restart">;

export function takesOverTerminal(runIsOnTerminal: boolean): boolean {
  return runIsOnTerminal && process.stdin.isTTY && process.stdout.isTTY;
}

/**
 * Joins this terminal to a run, and to those that its policy replaces it with. Exits with the last one's exit code,
 * with 1 if output is missing, or with 0 on detaching.
 */
export async function interact(
  client: Client,
  run: Target,
  { launchedHere }: { launchedHere: boolean },
): Promise<void> {
  let { process_id } = run;
  const carriesOn = run.restart !== undefined;
  const raw = takesOverTerminal(run.show_in_terminal);
  const options = {
    // A person who is typing wants the present more than every byte.
    skip: raw,
    reader: launchedHere,
    // As with any pipe, the output ends when the last process that can write to it does.
    leftovers: launchedHere && !raw,
  };
  const printer = new Printer();
  const stop = (): void => void client.call("kill_process", { process_id }).catch(() => process.exit(1));
  const detach = (): void => {
    process.stderr.write(
      withTypedFlags(`\r\nDetached. \`porthole attach ${process_id}\` returns to it.\r\n`),
    );
    process.exit(0);
  };
  const keyboard = raw ? new Keyboard(detach, carriesOn ? stop : undefined) : undefined;
  // Only the command that launched a run speaks for the end of its input, or stops it at Ctrl-C.
  const input = raw
    ? undefined
    : forwardStdin(client, () => process_id, { closeAtEnd: launchedHere, carriesOn });
  if (launchedHere && !raw) stopOnInterrupt(client, process_id);
  if (launchedHere && !raw) stopWithReader(client, process_id);

  const follow = async (offset?: number): Promise<ExitFrame | undefined> => {
    const follower = new Follower(client, process_id, { ...options, offset }, printer);
    keyboard?.join(follower);
    return follower.follow().finally(() => keyboard?.leave());
  };
  let exit = await follow(launchedHere || !raw ? 0 : undefined);
  for (let next; carriesOn && (next = await nextRun(client, process_id));) {
    process_id = next;
    const { supervision } = await client.call("get_process", { process_id });
    notify(
      asPlainText(
        supervision?.changed_file ? `restarted, because ${supervision.changed_file} changed` : "restarted",
      ),
    );
    const closing = { process_id, input_data: "", close_stdin: true };
    if (launchedHere) void input?.then(() => client.call("write_process_input", closing)).catch(() => {});
    exit = await follow(0);
  }

  const ending = exit?.end_reason;
  if (ending === "timed_out" || ending === "lost")
    console.error(`porthole: the run ended: ${ending.replace("_", " ")}.`);
  const hasLostOutput = printer.hasDroppedOutput && !raw;
  if (hasLostOutput) await explainLoss(client, process_id);
  await Promise.all(
    [process.stdout, process.stderr].map((output) => new Promise((done) => output.write("", done))),
  );
  process.exit((exit && exitCodeOf(exit)) || Number(hasLostOutput));
}

/** The first Ctrl-C asks, and the next one forces. */
function stopOnInterrupt(client: Client, processId: string): void {
  let force = false;
  process.on("SIGINT", () => {
    client.call("kill_process", { process_id: processId, force }).catch(() => process.exit(1));
    force = true;
  });
}

/** A command in a pipeline ends when a reader such as `head` leaves. */
function stopWithReader(client: Client, processId: string): void {
  process.stdout.removeAllListeners("error").on("error", () => {});
  process.stdout.once("error", (error: NodeJS.ErrnoException) => {
    const exit = (): never => process.exit(error.code === "EPIPE" ? 0 : 1);
    client.call("kill_process", { process_id: processId }).then(exit, exit);
  });
}

function exitCodeOf({ status, exit_code, signal }: ExitFrame): number {
  if (status === "COMPLETED") return 0;
  if (status === "TIMED_OUT") return TIMED_OUT_EXIT_CODE;
  // A real-time signal has no name, and is called SIG34, say.
  const signalNumber = constants.signals[signal as NodeJS.Signals] ?? Number(signal?.slice("SIG".length));
  return signalNumber ? SIGNAL_EXIT_CODE_BASE + signalNumber : exit_code || 1;
}
