import { EventEmitter, type Pseudoterminal, type TerminalDimensions } from "vscode";
import type { Api } from "../../../server/client/api";
import type { Follower } from "../../../server/client/follower";
import { messageOf } from "../../../server/kernel/errors";
import type { ProcessInfo } from "../../../server/plugins/processes/schemas";
import type { PresenceFrame, ServerFrame } from "../../../server/plugins/processes/stream/frames";
import { describeState } from "../../../shared/run-filter";
import { Keyboard } from "./keyboard";
import { LineInput } from "./line-input";
import { processIdOf, type TerminalRow } from "./rows";
import { Screen } from "./screen";

const REPLAY_BYTES = 512 * 1024;
const [MIN_DIMENSION, MAX_DIMENSION] = [2, 1000];
/** An override cannot be taken back, but the editor cuts it down to the pane. */
const WHOLE_PANE = { columns: MAX_DIMENSION, rows: MAX_DIMENSION };

/** A terminal of the editor that shows a run. Closing it only stops the watching. */
export class RunTerminal implements Pseudoterminal {
  readonly #written = new EventEmitter<string>();
  readonly #renamed = new EventEmitter<string>();
  readonly #sized = new EventEmitter<TerminalDimensions>();
  readonly onDidWrite = this.#written.event;
  readonly onDidChangeName = this.#renamed.event;
  readonly onDidOverrideDimensions = this.#sized.event;
  readonly #screen = new Screen((text) => this.#written.fire(text));
  readonly #keyboard: Keyboard;
  #run?: ProcessInfo;
  #follower?: Follower;
  #lines?: LineInput;
  /** Typed in the moment between opening the terminal and hearing who has the keyboard. */
  #early?: string[] = [];
  #state: "following" | "ended" | "closed" = "following";
  /** The size of the editor's pane, and the size that the run has. */
  #pane?: TerminalDimensions;
  #size?: TerminalDimensions;

  constructor(
    private readonly api: Api,
    private readonly name: string,
    public processId: string,
    private readonly onEnd: () => void,
  ) {
    this.#keyboard = new Keyboard(name, (frame) => this.#follower?.send(frame));
  }

  open(pane: TerminalDimensions | undefined): void {
    this.#pane = pane;
    this.show(this.processId);
  }

  close(): void {
    this.#state = "closed";
    this.#follower?.stop();
  }

  show(processId: string): void {
    this.processId = processId;
    this.#state = "following";
    void this.#follow()
      .catch(messageOf)
      .then((ending) => {
        this.#follower = undefined;
        this.#lines = undefined;
        this.#early = undefined;
        if (this.#state === "closed") return;
        this.#state = "ended";
        this.#keyboard.forget();
        this.#screen.end(ending);
        this.#renamed.fire(this.name);
        this.#sized.fire(WHOLE_PANE);
        this.onEnd();
      });
  }

  isReplacedBy(row: TerminalRow): boolean {
    const isNewer = row.kind === "service" || row.run.start_time >= (this.#run?.end_time ?? Infinity);
    return this.#state === "ended" && isNewer && processIdOf(row) !== this.processId;
  }

  handleInput(keys: string): void {
    if (this.#early) return void this.#early.push(keys);
    if (this.#lines) return this.#lines.type(keys);
    if (!this.#follower || !this.#keyboard.admit()) return;
    // The same person may have given it another size elsewhere, such as in the dashboard.
    this.#claimSize();
    this.#follower.send(Buffer.from(keys));
  }

  setDimensions(pane: TerminalDimensions): void {
    this.#pane = pane;
    if (this.#keyboard.decidesSize) this.#claimSize();
  }

  /** Returns how it ended. */
  async #follow(): Promise<string> {
    const { processId: process_id } = this;
    const client = await import("../../../server/client/follower");
    const run = await this.api.call("get_process", { process_id });
    if (this.#state === "closed") return "";
    this.#run = run;
    this.#screen.begin(run.show_in_terminal);
    const options = { skip: true, presence: true, replay: REPLAY_BYTES, patienceMs: Infinity };
    const follower = new client.Follower(this.api, process_id, options, {
      print: (bytes, stream) => this.#screen.print(bytes, stream),
      onFrame: (frame) => this.#onFrame(frame),
      onLost: () => {
        this.#keyboard.forget();
        this.#renamed.fire(`${this.name} (reconnecting)`);
      },
    });
    this.#follower = follower;
    if (!run.show_in_terminal) this.#lines = new LineInput(this.api, process_id, this.#screen);
    if (!(await follower.follow())) return "";
    this.#run = await this.api.call("get_process", { process_id });
    return describeState(this.#run);
  }

  #onFrame(frame: ServerFrame): void {
    if (frame.type === "snapshot") this.#screen.redraw(frame.data);
    if (frame.type === "gap")
      this.#screen.note(`${frame.to - frame.from} bytes of output were ${frame.reason}`);
    if (frame.type === "error") this.#keyboard.refused(frame.message);
    if (frame.type === "hello" || frame.type === "resize")
      this.#size = { columns: frame.cols, rows: frame.rows };
    if (frame.type === "presence") this.#onPresence(frame);
    if (this.#run?.show_in_terminal && (frame.type === "presence" || frame.type === "resize"))
      this.#sized.fire((this.#keyboard.otherHolder && this.#size) || WHOLE_PANE);
  }

  #onPresence(presence: PresenceFrame): void {
    const decidedSize = this.#keyboard.decidesSize;
    this.#keyboard.onPresence(presence);
    const holder = this.#keyboard.otherHolder;
    this.#renamed.fire(holder ? `${this.name} (${holder.name} has the keyboard)` : this.name);
    if (this.#keyboard.decidesSize && !decidedSize) this.#claimSize();
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const keys of early) this.handleInput(keys);
  }

  #claimSize(): void {
    if (!this.#pane || !this.#run?.show_in_terminal || isSame(this.#pane, this.#size)) return;
    const fit = (count: number): number => Math.min(Math.max(count, MIN_DIMENSION), MAX_DIMENSION);
    this.#follower?.send({ type: "resize", cols: fit(this.#pane.columns), rows: fit(this.#pane.rows) });
  }
}

function isSame(one: TerminalDimensions, other?: TerminalDimensions): boolean {
  return one.columns === other?.columns && one.rows === other.rows;
}
