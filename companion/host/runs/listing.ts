import { isDeepStrictEqual } from "node:util";
import { EventEmitter } from "vscode";
import type { Api } from "../../../server/client/api";
import { listRows, type Row } from "./rows";

/** A stack that starts changes many times a second. */
const REFRESH_PAUSE_MS = 200;

/** The workspace's rows. They are kept fresh only while something shows them. */
export class Listing {
  rows: Row[] = [];
  readonly #changed = new EventEmitter<void>();
  readonly onChange = this.#changed.event;
  #following?: Promise<() => void>;
  #pending?: NodeJS.Timeout;
  #latestRead = 0;

  constructor(private readonly api: Api) {}

  follow(isWanted: boolean): void {
    if (isWanted === (this.#following !== undefined)) return;
    void this.#following?.then((stop) => stop());
    this.#following = isWanted ? this.#followEvents() : undefined;
  }

  /** There are none while Porthole is away. */
  async refresh(): Promise<Row[]> {
    const read = ++this.#latestRead;
    const rows = await listRows(this.api).catch(() => []);
    // Most events are of other workspaces, and a view that is drawn again can swallow a click.
    if (read === this.#latestRead && !isDeepStrictEqual(rows, this.rows)) {
      this.rows = rows;
      this.#changed.fire();
    }
    return rows;
  }

  dispose(): void {
    this.follow(false);
    clearTimeout(this.#pending);
  }

  async #followEvents(): Promise<() => void> {
    // Most windows never show the view, and this is a third of the companion's start.
    const { followEvents } = await import("../../../server/client/events");
    return followEvents(this.api, {
      onConnect: () => void this.refresh(),
      onEvents: (events) => {
        if (events.some(({ type }) => /^(process|stack)\./.test(type))) this.#refreshSoon();
      },
    });
  }

  #refreshSoon(): void {
    this.#pending ??= setTimeout(() => {
      this.#pending = undefined;
      void this.refresh();
    }, REFRESH_PAUSE_MS);
  }
}
