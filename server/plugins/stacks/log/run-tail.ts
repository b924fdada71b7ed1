import { type Chunk, endOf } from "../../../output/log-reader";
import type { TrackedRun } from "../../processes/plugin";
import type { LogEntry, LogEvent } from "./entries";
import { lineEnds, LineSplitter, textOf } from "./lines";

/** The newest of a run's unread output. */
export interface UnreadOutput {
  chunks: Chunk[];
  lineEnds: number[];
  end: number;
}

/** One viewer's place in one run. */
export class RunTail {
  readonly #lines = new LineSplitter();
  #offset = 0;
  #latestTime: number;
  #toldStart = false;
  #toldEnd = false;

  constructor(
    private readonly run: TrackedRun,
    private readonly service: string,
    /** Runs of the service before this one are left out. */
    private readonly followsGap: boolean,
  ) {
    this.#latestTime = run.state.startTime;
  }

  get unreadBytes(): number {
    return this.run.state.outputEnd - this.#offset;
  }

  /** A daemon's output goes on after its run's end. */
  get isFinished(): boolean {
    return this.#toldEnd && this.run.state.outputClosed && this.unreadBytes === 0;
  }

  peek(maxBytes: number): UnreadOutput {
    const end = this.run.state.outputEnd;
    const chunks =
      end > this.#offset ? this.run.log().readLastByTime({ from: this.#offset, to: end, maxBytes }) : [];
    return { chunks, lineEnds: lineEnds(chunks), end };
  }

  /** Moves past what was unread, and tells of its last `maxLines` lines and of whatever is left out. */
  take(unread: UnreadOutput, maxLines: number): LogEntry[] {
    const entries: LogEntry[] = [];
    const tell = (event: LogEvent, time: number): void => void entries.push(this.#entry(event, time));
    const skipTo = (offset: number, time: number): void => {
      if (offset === this.#offset) return;
      tell({ type: "skipped", offset: this.#offset, bytes: offset - this.#offset }, time);
      this.#lines.interrupt();
      this.#offset = offset;
    };
    const { state } = this.run;

    if (!this.#toldStart && this.followsGap) tell({ type: "earlier_runs" }, state.startTime);
    if (!this.#toldStart) tell({ type: "started" }, state.startTime);
    this.#toldStart = true;

    for (const stretch of unbroken(from(unread.chunks, this.#firstShown(unread, maxLines)))) {
      skipTo(stretch.offset, stretch.time);
      for (const line of this.#lines.split(stretch.chunks)) {
        const { offset, stream, cut } = line;
        tell({ type: "line", offset, stream, text: textOf(line), cut: cut || undefined }, line.time);
      }
      this.#offset = stretch.end;
    }
    skipTo(unread.end, this.#latestTime);

    if (state.end && !this.#toldEnd) {
      const { exit_code, signal, stopped_by, end_reason } = this.run.info;
      tell({ type: "ended", exit_code, signal, stopped_by, end_reason }, state.end.time);
      this.#toldEnd = true;
    }
    return entries;
  }

  #firstShown({ chunks, lineEnds: ends, end }: UnreadOutput, maxLines: number): number {
    const lastLeftOut = ends.at(-maxLines - 1);
    if (lastLeftOut !== undefined) return lastLeftOut;
    const start = chunks[0]?.offset ?? end;
    const [firstEnd = end] = ends;
    // After a jump it starts on a line, unless that would leave nothing.
    return start > this.#offset && firstEnd < end ? firstEnd : start;
  }

  #entry(event: LogEvent, time: number): LogEntry {
    // A run's own order holds even if the clock was set back.
    this.#latestTime = Math.max(this.#latestTime, time);
    const { id } = this.run;
    const key = [id, event.type, "offset" in event ? event.offset : ""].join(":");
    return { ...event, key, time: this.#latestTime, service: this.service, process_id: id };
  }
}

function from(chunks: Chunk[], offset: number): Chunk[] {
  return chunks
    .filter((chunk) => endOf(chunk) > offset)
    .map((chunk) =>
      chunk.offset >= offset
        ? chunk
        : { ...chunk, offset, bytes: chunk.bytes.subarray(offset - chunk.offset) },
    );
}

interface Stretch extends Pick<Chunk, "offset" | "time"> {
  end: number;
  chunks: Chunk[];
}

/** A log has gaps where bytes were dropped or could not be written. */
function unbroken(chunks: Chunk[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const chunk of chunks) {
    const last = stretches.at(-1);
    if (last?.end === chunk.offset) {
      last.chunks.push(chunk);
      last.end = endOf(chunk);
    } else {
      stretches.push({ offset: chunk.offset, time: chunk.time, end: endOf(chunk), chunks: [chunk] });
    }
  }
  return stretches;
}
