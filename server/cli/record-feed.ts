import { cursorAt, whereOf } from "../../shared/log-records";
import type { LogRecord } from "../plugins/logs/schemas";
import type { Client } from "./client";
import type { RecordFlags } from "./record-flags";

const PAGE = 1000;

/** One run's records that match, from where the last reading left off. */
export class RecordFeed {
  /** Read, and not yet printed. */
  readonly waiting: LogRecord[] = [];
  hasMore = true;
  #cursor?: string;
  #heldBack?: string;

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

  /** While the run may print more, its last record is held back until a later reading finds it unchanged. */
  async read(mayGrow = false): Promise<void> {
    const { records, next_cursor } = await this.#query({
      direction: "forward",
      limit: PAGE,
      cursor: this.#cursor,
    });
    this.hasMore = next_cursor !== undefined;
    const newest = JSON.stringify(records.at(-1));
    if (mayGrow && !this.hasMore && newest !== this.#heldBack) records.pop();
    this.#heldBack = newest;
    const last = records.at(-1);
    if (last) this.#cursor = cursorAt(last);
    this.waiting.push(...records);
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
