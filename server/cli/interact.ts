import { constants } from "node:os";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { Client } from "./client";
import { type ExitFrame, explainLoss, Follower } from "./follower";
import { forwardStdin } from "./forward-stdin";

const DETACH_KEY = 0x1d;
// As the `timeout` program does.
const TIMED_OUT_EXIT_CODE = 124;
const SIGNAL_EXIT_CODE_BASE = 128;

/** Undoes what a full-screen program may have left on: colours, the other screen, margins, mouse and keys. */
const RESTORE_TERMINAL =
  "\x1b[0m\x1b[?1047l\x1b7\x1b[r\x1b8\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b>";

type Target = Pick<ProcessInfo, "process_id" | "show_in_terminal">;

export function takesOverTerminal(runIsOnTerminal: boolean): boolean {
  return runIsOnTerminal && process.stdin.isTTY && process.stdout.isTTY;
}

/** Joins this terminal to a run, and exits with the run's exit code, with 1 if output is missing, or with 0 on detaching. */
export async function interact(
  client: Client,
  run: Target,
  { launchedHere }: { launchedHere: boolean },
): Promise<void> {
  const { process_id } = run;
  const raw = takesOverTerminal(run.show_in_terminal);
  const follower = new Follower(client, process_id, {
    offset: launchedHere || !raw ? 0 : undefined,
    skip: raw,
    reader: launchedHere,
  });

  if (raw) {
    takeOverTerminal(follower, () => {
      process.stderr.write(`\r\nDetached. \`porthole attach ${process_id}\` returns to it.\r\n`);
      process.exit(0);
    });
  } else {
    // Only the command that launched a run speaks for the end of its input, or stops it at Ctrl-C.
    void forwardStdin(client, process_id, { closeAtEnd: launchedHere });
    if (launchedHere) stopOnInterrupt(client, process_id);
    if (launchedHere) stopWithReader(client, process_id);
  }

  const exit = await follower.follow();
  const ending = exit?.end_reason;
  if (ending === "timed_out" || ending === "lost")
    console.error(`porthole: the run ended: ${ending.replace("_", " ")}.`);
  if (follower.hasLostOutput) await explainLoss(client, process_id);
  await Promise.all(
    [process.stdout, process.stderr].map((output) => new Promise((done) => output.write("", done))),
  );
  process.exit((exit && exitCodeOf(exit)) || Number(follower.hasLostOutput));
}

function takeOverTerminal(follower: Follower, detach: () => void): void {
  const { stdin, stdout } = process;
  const sendSize = (): void => {
    if (stdout.columns > 1 && stdout.rows > 1)
      follower.send({ type: "resize", cols: stdout.columns, rows: stdout.rows });
  };
  stdin.setRawMode(true);
  process.on("exit", () => stdout.write(RESTORE_TERMINAL));
  stdout.on("resize", sendSize);
  // Keys typed before the connection is there wait in the terminal.
  stdin.pause().on("data", (keys: Buffer) => (keys.includes(DETACH_KEY) ? detach() : follower.send(keys)));
  follower.onConnect = () => {
    sendSize();
    stdin.resume();
  };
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
