import type { StreamName, TerminalSize } from "../output/format";
import { LogWriter } from "../output/log-writer";
import type { ScreenCapture, ScreenFormat } from "../output/screen";
import { Reserve } from "../system/descriptors";
import { findShell } from "../system/find-program";
import { RUN_TAG } from "../system/marks";
import type { Child, ChildEvents } from "./child";
import { LazyScreen } from "./lazy-screen";
import { childOnPipes } from "./pipe-child";
import { type LaunchSpec } from "./protocol";
import { PtyChild } from "./pty-child";
import { ReaderHold } from "./reader-hold";

// A key's echo is announced at once, and further output at this interval.
const ANNOUNCE_INTERVAL_MS = 4;

// A segment and its index.
const LOG_DESCRIPTORS = 2;

const shell = findShell();

export interface CaptureEvents extends Omit<ChildEvents, "onOutput"> {
  /** The log has grown, or the terminal's size has changed. */
  onProgress: () => void;
  /** Output cannot be written or, with no error, can be again. */
  onTrouble: (error?: Error) => void;
}

/** A running command with its input, its log and, on a terminal, its screen. */
export class Capture {
  readonly log: LogWriter;
  hold?: ReaderHold;
  /** The log is opened at the first output, which later runs must not have left without room. */
  readonly #roomForLog = new Reserve(LOG_DESCRIPTORS);
  #child?: Child;
  #screen?: LazyScreen;
  #quietPeriod?: NodeJS.Timeout;
  #unannounced = false;

  constructor(
    private readonly spec: LaunchSpec,
    directory: string,
    private readonly events: CaptureEvents,
  ) {
    const { logLimitBytes, cols, rows } = spec;
    this.log = new LogWriter(directory, logLimitBytes, { cols, rows }, events.onTrouble);
  }

  /** Returns the leader's pid, before any event. */
  start(): number {
    try {
      return this.#spawn();
    } catch (error) {
      this.#roomForLog.release();
      throw error;
    }
  }

  #spawn(): number {
    const { spec } = this;
    const command = {
      program: shell,
      args: ["-c", "--", spec.command],
      directory: spec.directory,
      environment: { ...spec.environment, [RUN_TAG]: spec.id },
      ...this.log.size,
    };
    const events: ChildEvents = {
      onOutput: (stream, bytes) => this.#record(stream, bytes),
      onExit: this.events.onExit,
      onOutputClosed: () => this.#onOutputClosed(),
    };
    if (spec.terminal) {
      this.#child = new PtyChild(command, events);
      this.#screen = new LazyScreen(this.log.size, (reply) => this.#answerQuery(reply));
    } else {
      this.#child = childOnPipes(command, events);
    }
    if (spec.reader) this.hold = new ReaderHold(spec.reader, this.log, this.#child.outputs);
    return this.#child.pid;
  }

  write(bytes: Buffer, close: boolean): void {
    this.#child?.write(bytes);
    if (close) this.#child?.closeInput();
  }

  resize(size: TerminalSize): void {
    if (!this.#screen || (size.cols === this.log.size.cols && size.rows === this.log.size.rows)) return;
    this.log.size = size;
    this.#screen.resize(size);
    this.#child?.resize(size);
    this.#announce();
  }

  captureScreen(format: ScreenFormat): Promise<ScreenCapture> | undefined {
    return this.#screen?.capture(format, this.log.end);
  }

  #record(stream: StreamName, bytes: Buffer): void {
    this.#roomForLog.release();
    this.log.append(stream, bytes);
    this.hold?.pauseIfFull();
    this.#announce();
    this.#screen?.write(bytes);
  }

  #announce(): void {
    this.#unannounced = this.#quietPeriod !== undefined;
    if (this.#unannounced) return;
    this.events.onProgress();
    this.#quietPeriod = setTimeout(() => {
      this.#quietPeriod = undefined;
      if (this.#unannounced) this.#announce();
    }, ANNOUNCE_INTERVAL_MS);
  }

  #answerQuery(reply: string): void {
    try {
      this.#child?.write(Buffer.from(reply));
    } catch {
      // The program has gone or is not reading, so nobody is waiting for the answer.
    }
  }

  #onOutputClosed(): void {
    this.#roomForLog.release();
    this.log.close();
    this.#screen?.dispose();
    this.#screen = undefined;
    this.events.onOutputClosed();
  }
}
