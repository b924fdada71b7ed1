import type { RecordPlace } from "../../../shared/log-records";
import { LogReader } from "../../output/log-reader";
import { outputDirectory } from "../../runner/protocol";
import type { ProcessInfo } from "../processes/plugin";
import { BLOCK_BYTES } from "./reading/block";

export type Direction = "backward" | "forward";

export interface Range {
  from: number;
  to: number;
}

/** A run's log as it stands now, and the part of it that a question is about. */
export class Source {
  readonly directory: string;
  readonly log: LogReader;
  #from: number;
  #to: number;

  constructor(
    readonly run: ProcessInfo,
    home: string,
  ) {
    this.directory = outputDirectory(home, run.process_id);
    this.log = new LogReader(this.directory, { end: 0, closed: true });
    this.#from = this.log.start;
    this.#to = this.log.end;
  }

  get service(): string | undefined {
    return this.run.managed_by?.type === "stack" ? this.run.managed_by.part : undefined;
  }

  keepTimes({ since, until }: { since?: number; until?: number }): this {
    if (since !== undefined) this.#from = this.#offsetAt(since);
    if (until !== undefined) this.#to = this.#offsetAt(until + 1);
    return this;
  }

  /** Keeps what lies beyond a record, which may be another run's. */
  keepBeyond({ process_id, offset, time }: RecordPlace, direction: Direction): this {
    const own = this.run.process_id;
    const edge =
      own === process_id
        ? offset + (direction === "forward" ? 1 : 0)
        : this.#offsetAt(own < process_id ? time + 1 : time);
    if (direction === "forward") this.#from = Math.max(this.#from, edge);
    else this.#to = Math.min(this.#to, edge);
    return this;
  }

  /** That part, cut at the edges of blocks, oldest first. */
  ranges(): Range[] {
    const ranges: Range[] = [];
    for (let from = this.#from; from < this.#to;) {
      const to = Math.min(this.#to, from - (from % BLOCK_BYTES) + BLOCK_BYTES);
      ranges.push({ from, to });
      from = to;
    }
    return ranges;
  }

  placeOf(offset: number): RecordPlace {
    const [chunk] = this.log.readByTime({ from: offset, maxBytes: 1 });
    return { process_id: this.run.process_id, offset, time: chunk?.time ?? Infinity };
  }

  /** Within that part, the first byte that was printed at `time` or later. */
  #offsetAt(time: number): number {
    let [low, high] = [this.#from, this.#to];
    // Most of a stack's runs lie wholly on one side.
    if (low >= high || this.placeOf(high - 1).time < time) return high;
    if (this.placeOf(low).time >= time) return low;
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.placeOf(middle).time < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
