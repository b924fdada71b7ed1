import { cursorAt, type RecordPlace, whereOf } from "../../shared/log-records";
import type { LogRecord } from "../plugins/logs/schemas";
import type { Client } from "./client";
import type { RecordFlags } from "./record-flags";

const PAGE = 1000;

export interface News {
  record: LogRecord;
  /** For a record that has grown, its message when it was last given out. */
  before?: string;
}

/** One run's records that match, from where the last reading left off. */
export class RecordFeed {
  /** Read, and not yet printed. */
  readonly waiting: News[] = [];
  hasMore = true;
  #cursor?: string;
  /** By stream, its latest record, and the message with which that was given out. */
  readonly #latest = new Map<string, RecordPlace & { shown?: string }>();

  constructor(
    private readonly client: Client,
    readonly name: string,
    readonly processId: string,
    private readonly flags: RecordFlags,
  ) {}

  /** Leaves out all but the last `count`. */
  async skipToLast(count: number): Promise<void> {
    for (let left = count + 1, cursor: string | undefined; left > 0;) {
      const { records, next_cursor } = await this.#query({ limit: Math.min(left, PAGE), cursor });
      left -= records.length;
      if (left === 0 && records[0]) this.#cursor = cursorAt(records[0]);
      if (!(cursor = next_cursor)) return;
    }
  }

  /** While the run may print more, a record waits for the end of its line, and is read again in case it grows. */
  async read(mayGrow = false): Promise<void> {
    const { records, next_cursor } = await this.#query({
      direction: "forward",
      limit: PAGE,
      cursor: this.#cursor,
    });
    // In this order, a record that has one after it is read in its last state.
    const grown = [];
    for (const latest of this.#latest.values()) grown.push(await this.#readAgain(latest));

    for (const record of [...grown.flat(), ...records]) {
      const latest = this.#latest.get(record.stream);
      const before = latest?.offset === record.offset ? latest.shown : undefined;
      const isShown = !(mayGrow && record.unfinished) && record.message !== before;
      if (isShown) this.waiting.push({ record, before });
      this.#latest.set(record.stream, { ...record, shown: isShown ? record.message : before });
    }
    const last = records.at(-1);
    if (last) this.#cursor = cursorAt(last);
    this.hasMore = next_cursor !== undefined;
  }

  async #readAgain(place: RecordPlace): Promise<LogRecord[]> {
    const cursor = place.offset > 0 ? cursorAt({ ...place, offset: place.offset - 1 }) : undefined;
    const { records } = await this.#query({ direction: "forward", limit: 1, cursor });
    return records.filter(({ offset }) => offset === place.offset);
  }

  #query(page: {
    direction?: "forward";
    limit: number;
    cursor?: string;
  }): Promise<{ records: LogRecord[]; next_cursor?: string }> {
    const { level, text, where = [], since, until } = this.flags;
    const filter = { level, text, where: whereOf(where), since, until };
    return this.client.call("log_query", { process_id: this.processId, ...filter, ...page });
  }
}
