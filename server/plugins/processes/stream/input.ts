import type { WebSocket } from "ws";
import { PortholeError, toPortholeError } from "../../../kernel/errors";
import { validate } from "../../../kernel/validate";
import type { Processes } from "../processes";
import type { TrackedRun } from "../tracked-run";
import type { FrameSender } from "./frame-sender";
import { type ClientFrame, clientFrame } from "./frames";
import type { Presence } from "./rooms";
import type { Viewer } from "./viewer";

// Past this, a client that sends faster than the runner takes it is left to wait.
const MAX_FRAMES_IN_FLIGHT = 16;
const LATE_KEYS = "Keys that were typed while the box could not be reached were dropped.";

export interface InputParts {
  socket: WebSocket;
  processes: Processes;
  run: TrackedRun;
  viewer: Viewer;
  frames: FrameSender;
  presence: Presence;
  /** Rejects unless the caller may type and resize. It is called once. */
  admit: () => Promise<void>;
  /** Whether the frame that has just come was held up on its way. */
  isDelayed: () => boolean;
  onFirstInput: () => void;
  onAcknowledged: (offset: number) => void;
}

/** Acts on the frames that one viewer sends, in order. */
export class Input {
  #admission?: Promise<void>;
  #hasTyped = false;
  #inFlight = 0;

  constructor(private readonly parts: InputParts) {}

  receive(data: Buffer, isBinary: boolean): void {
    const { socket, frames } = this.parts;
    this.#inFlight += 1;
    if (this.#inFlight > MAX_FRAMES_IN_FLIGHT) socket.pause();
    void this.#act(data, isBinary)
      .catch((error: unknown) => frames.refuse(toPortholeError(error)))
      .finally(() => {
        this.#inFlight -= 1;
        if (this.#inFlight === 0) socket.resume();
      });
  }

  async #act(data: Buffer, isBinary: boolean): Promise<void> {
    const { processes, run, viewer, presence, admit, onFirstInput } = this.parts;
    const frame = isBinary ? undefined : parseFrame(data);
    if (frame?.type === "ack") return this.parts.onAcknowledged(frame.offset);
    // They would act on whatever the terminal shows by now.
    if (!frame && this.parts.isDelayed()) throw new PortholeError("unavailable", LATE_KEYS);
    await (this.#admission ??= admit());
    if (frame?.type === "keyboard") return presence.act(frame);
    if (run.state.terminal && !run.state.end) presence.useKeyboard();
    if (frame) return processes.resize(run, frame);

    if (!this.#hasTyped) onFirstInput();
    this.#hasTyped = true;
    viewer.noteInput(data);
    const { error_message: refusal } = await processes.write(run, data, false);
    if (refusal) throw new PortholeError("conflict", refusal);
  }
}

function parseFrame(data: Buffer): ClientFrame {
  let json: unknown;
  try {
    json = JSON.parse(data.toString());
  } catch {
    throw new PortholeError("invalid_input", "A text frame must be JSON. Send input as a binary frame.");
  }
  return validate(clientFrame, json, "frame");
}
