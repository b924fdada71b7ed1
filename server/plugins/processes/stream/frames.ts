import { z } from "zod";
import type { CallerKind } from "../../../kernel/caller";
import type { ErrorCode } from "../../../kernel/errors";
import type { StreamName } from "../../../output/format";
import { type ProcessInfo, processId, terminalDimension } from "../schemas";

export interface PresenceFrame {
  type: "presence";
  you: string;
  /** `count` is how many connections each has. All guests are one watcher. */
  watchers: { id: string; name: string; kind: CallerKind; asking: boolean; count: number }[];
  /** The id of the watcher who has the keyboard. */
  keyboard?: string;
  /** The holder has declined your last request. */
  declined?: true;
}

/** Text frames from the server. Binary frames are output bytes, in order. */
export type ServerFrame =
  | { type: "hello"; offset: number; cols: number; rows: number }
  /** Escape codes that draw the screen, as it was at `offset`, on a freshly reset terminal. */
  | { type: "snapshot"; data: string; offset: number }
  /** `reason` is `skipped` when the bytes can still be read, and `dropped` when they are gone. */
  | { type: "gap"; from: number; to: number; reason: "skipped" | "dropped" }
  | { type: "resize"; cols: number; rows: number }
  | { type: "stream"; name: StreamName }
  /** When the bytes that follow were printed. */
  | { type: "time"; time: number }
  | PresenceFrame
  /** A frame from the client was refused. The stream goes on. */
  | { type: "error"; code: ErrorCode; message: string }
  | ({ type: "exit" } & Pick<ProcessInfo, "status" | "exit_code" | "end_reason" | "signal">);

/** `release` also withdraws a request. `give` and `decline` need `to`, the id of a watcher who asks. */
const keyboardFrame = z.object({
  type: z.literal("keyboard"),
  action: z.enum(["take", "ask", "release", "give", "decline"]),
  to: z.string().optional(),
});

export type KeyboardFrame = z.infer<typeof keyboardFrame>;

/** Text frames from the client. Binary frames are input. */
export const clientFrame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("resize"), cols: terminalDimension, rows: terminalDimension }),
  z.object({ type: z.literal("ack"), offset: z.int().min(0) }),
  keyboardFrame,
]);

export type ClientFrame = z.infer<typeof clientFrame>;

const byteCount = z
  .string()
  .regex(/^\d{1,15}$/, "expected a whole number of bytes")
  .transform(Number);

export const streamQuery = z.object({
  process: processId,
  /** Start here, and send every kept byte. */
  offset: byteCount.optional(),
  /** With `offset`: a viewer that falls far behind may be skipped ahead after all. */
  skip: z.stringbool().default(false),
  /** Keep at most this many bytes unacknowledged. */
  window: byteCount.pipe(z.number().min(1)).optional(),
  /** In place of a snapshot, send up to this many of the last bytes, where they draw the screen rightly. */
  replay: byteCount.optional(),
  /** Hold back `exit` while children that outlived the run can still write. */
  leftovers: z.stringbool().default(false),
  /** For the `porthole run` that launched it: what this viewer acknowledges need no longer be kept for it. */
  reader: z.stringbool().default(false),
  /** Send `time` frames. */
  times: z.stringbool().default(false),
  /** Send `presence` frames. */
  presence: z.stringbool().default(false),
});

export type StreamQuery = z.infer<typeof streamQuery>;
