import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import type { Display } from "../client/follower";
import type { StreamName } from "../output/format";
import { renderText } from "../output/text";
import type { ServerFrame } from "../plugins/processes/stream/frames";
import { asPlainText, coloured, type Tone } from "./print";

const TONES: Tone[] = [
  "cyan",
  "yellow",
  "green",
  "magenta",
  "blue",
  "cyanBright",
  "yellowBright",
  "greenBright",
];
/** A run that is this far ahead of the others is not read until they have caught up. */
const MAX_WAITING_LINES = 5000;
/** A longer line is broken, so that a run with no line breaks cannot fill the memory. */
const MAX_LINE_LENGTH = 1024 * 1024;

interface Line {
  time: number;
  text: string;
}

/** Prints several runs' lines under their names, as plain text. What they had printed before comes in order of time. */
export class LineMerger {
  readonly #feeds = new Set<Feed>();
  readonly #tones = new Map<string, Tone | undefined>();
  #width: number;
  #drained?: Promise<unknown>;

  constructor(names: string[]) {
    this.#width = Math.max(...names.map((name) => name.length));
    for (const name of names) this.#prefixOf(name);
  }

  /** Nothing is printed ahead of a run's output up to `backlogEnd` that is older. */
  open(name: string, backlogEnd: number): Feed {
    const feed = new Feed(this.#prefixOf(name), backlogEnd, () => this.#flush());
    this.#feeds.add(feed);
    return feed;
  }

  #prefixOf(name: string): string {
    if (!this.#tones.has(name)) this.#tones.set(name, TONES[this.#tones.size % TONES.length]);
    this.#width = Math.max(this.#width, name.length);
    return coloured(`${asPlainText(name).padEnd(this.#width)} |`, this.#tones.get(name));
  }

  #flush(): void {
    if (this.#drained) return;
    const feeds = [...this.#feeds];
    const horizon = Math.min(...feeds.map((feed) => feed.horizon));
    const lines = feeds.flatMap((feed) => feed.takeUpTo(horizon)).toSorted((a, b) => a.time - b.time);
    for (const feed of feeds) if (feed.isSpent) this.#feeds.delete(feed);
    if (lines.length === 0 || process.stdout.write(lines.map(({ text }) => text).join(""))) return;
    this.#drained = once(process.stdout, "drain").then(() => {
      this.#drained = undefined;
      return this.#flush();
    });
  }
}

/** One run's lines on their way to the merger. */
export class Feed implements Display {
  hasDroppedOutput = false;
  readonly #lines: Line[] = [];
  readonly #streams = { stdout: unfinishedLine(), stderr: unfinishedLine() };
  #offset = 0;
  #time = 0;
  #isClosed = false;
  #room?: Promise<void>;
  #onRoom = (): void => {};

  constructor(
    private readonly prefix: string,
    private readonly backlogEnd: number,
    private readonly onProgress: () => void,
  ) {}

  /** No line of its backlog that is older than this is still to come. */
  get horizon(): number {
    return this.#isClosed || this.#offset >= this.backlogEnd ? Infinity : this.#time;
  }

  get isSpent(): boolean {
    return this.#isClosed && this.#lines.length === 0;
  }

  print(bytes: Buffer, name: StreamName): Promise<void> | undefined {
    const stream = this.#streams[name];
    const parts = stream.decoder.write(bytes).split("\n");
    parts[0] = stream.text + parts[0];
    stream.text = (parts.at(-1)?.length ?? 0) > MAX_LINE_LENGTH ? "" : (parts.pop() ?? "");
    for (const line of parts) this.#add(line);
    this.#offset += bytes.length;
    this.onProgress();
    if (this.#lines.length < MAX_WAITING_LINES) return undefined;
    return (this.#room ??= new Promise((resolve) => (this.#onRoom = resolve)));
  }

  onFrame(frame: ServerFrame): void {
    // A run's own order holds even if the clock was set back.
    if (frame.type === "time") this.#time = Math.max(this.#time, frame.time);
    if (frame.type === "hello") this.#offset = frame.offset;
    if (frame.type === "gap") {
      this.#offset = frame.to;
      this.hasDroppedOutput = true;
      this.note(`${frame.to - frame.from} bytes of output were ${frame.reason}`);
    }
  }

  onLost(): void {}

  note(message: string): void {
    this.#lines.push({
      time: this.#time,
      text: `${this.prefix} ${coloured(`[${asPlainText(message)}]`, "dim")}\n`,
    });
  }

  /** Prints what has no line break yet, and then the last word, if there is one. */
  close(lastWord?: string): void {
    for (const { text, decoder } of Object.values(this.#streams)) {
      const rest = text + decoder.end();
      if (renderText(rest).trim() !== "") this.#add(rest);
    }
    if (lastWord) this.note(lastWord);
    this.#isClosed = true;
    this.onProgress();
  }

  takeUpTo(time: number): Line[] {
    const later = this.#lines.findIndex((line) => line.time > time);
    const taken = this.#lines.splice(0, later === -1 ? Infinity : later);
    if (this.#lines.length < MAX_WAITING_LINES) {
      this.#room = undefined;
      this.#onRoom();
    }
    return taken;
  }

  #add(line: string): void {
    // A cursor move can make several rows of one line.
    const rows = renderText(`${line}\n`).split("\n").filter(Boolean);
    this.#lines.push({ time: this.#time, text: `${this.prefix} ${rows.join(" ")}\n` });
  }
}

function unfinishedLine(): { decoder: StringDecoder; text: string } {
  return { decoder: new StringDecoder(), text: "" };
}
