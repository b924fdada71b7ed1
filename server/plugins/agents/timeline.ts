import { troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { Database } from "../../store/database";
import { WriteQueue } from "../../store/write-queue";
import type { ItemDraft, TimelineItem } from "./schemas";

const WRITE_DELAY_MS = 50;
const ROWS_IN_A_WRITE = 200;
/** Longer text goes on in a new item, so that storing a chunk never rewrites much. */
const MAX_TEXT_LENGTH = 64 * 1024;
/** Of a tool call's input, its output, and each side of a diff. */
const MAX_FIELD_LENGTH = 256 * 1024;
const MAX_ITEMS = 100_000;
const MAX_LENGTH = 32 * 1024 * 1024;

export const TIMELINE_LIMIT = "100,000 items or 32 MB";

/** A chat's items, in memory. Each change is told at once, and stored within a moment. */
export class Timeline {
  readonly #unstored = new Set<number>();
  #length: number;
  /** The item that more chunks of its kind go into. */
  #open?: { index: number; messageId?: string };
  readonly #writes = new WriteQueue(() => this.#write());

  private constructor(
    readonly items: TimelineItem[],
    private readonly store: { database: Database; chatId: string; log: Logger; isDeleted(): boolean },
    /** `appended` says that only its text has grown. */
    private readonly onChange: (index: number, appended: boolean) => void,
  ) {
    this.#length = items.reduce((sum, item) => sum + lengthOf(item), 0);
  }

  static async load(store: Timeline["store"], onChange: Timeline["onChange"]): Promise<Timeline> {
    // Prisma's own reading of rows is several times slower, and a chat may have very many.
    const [row] = await store.database.$queryRaw<{ items: string | null }[]>`
      SELECT group_concat(item, ',' ORDER BY position) AS items FROM ChatItem WHERE chatId = ${store.chatId}`;
    return new Timeline(JSON.parse(`[${row?.items ?? ""}]`) as TimelineItem[], store, onChange);
  }

  get isFull(): boolean {
    return this.items.length >= MAX_ITEMS || this.#length >= MAX_LENGTH;
  }

  /** Once it is full, only an error is added. Returns the item's index, or -1. */
  add(draft: ItemDraft): number {
    if (this.isFull && draft.kind !== "error") return -1;
    this.#open = undefined;
    const index = this.items.length;
    this.#put({ index, time: Date.now(), ...draft }, false);
    return index;
  }

  /** Adds an item once the database has it. If that refuses, this throws and nothing is added. */
  async addStored(draft: ItemDraft): Promise<number> {
    await this.#writes.add(() => this.#store({ index: this.items.length, time: Date.now(), ...draft }));
    return this.add(draft);
  }

  append(kind: "agent" | "thought", text: string, messageId?: string): void {
    for (let start = 0; start < text.length && !this.isFull;) {
      // Not between the halves of one character.
      const end =
        start + MAX_TEXT_LENGTH + Number(/[\udc00-\udfff]/.test(text.charAt(start + MAX_TEXT_LENGTH)));
      const part = text.slice(start, end);
      const open = this.items[this.#open?.index ?? -1];
      const continues =
        open?.kind === kind && this.#open?.messageId === messageId && lengthOf(open) < MAX_TEXT_LENGTH;
      if (continues) this.#put({ ...open, text: open.text + part }, true);
      else this.#open = { index: this.add({ kind, text: part }), messageId };
      start = end;
    }
  }

  /** A field that is undefined in `changes` stays as it is. */
  update(index: number, changes: Partial<ItemDraft>): void {
    const item = this.items[index];
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    if (item) this.#put({ ...item, ...Object.fromEntries(given) }, false);
  }

  /** A new plan replaces the one of the same turn. */
  setPlan(entries: TimelineItem["entries"]): void {
    const latest = this.items.findLast(({ kind }) => kind === "plan" || kind === "user");
    if (latest?.kind === "plan") this.update(latest.index, { entries });
    else this.add({ kind: "plan", entries });
  }

  /** Marks the tool calls of the last turn that will now never finish. */
  cancelUnfinished(): void {
    const turn = this.items.slice(this.items.findLastIndex(({ kind }) => kind === "user") + 1);
    for (const { index, status } of turn) {
      if (status === "pending" || status === "in_progress") this.update(index, { status: "cancelled" });
    }
  }

  /** Resolves once every change so far is stored. */
  flush(): Promise<void> {
    return this.#writes.flush();
  }

  #put(draft: TimelineItem, appended: boolean): void {
    const item = appended ? draft : clipped(draft);
    const previous = this.items[item.index];
    this.#length += lengthOf(item) - (previous ? lengthOf(previous) : 0);
    this.items[item.index] = item;
    this.#unstored.add(item.index);
    this.#writes.flushLater(WRITE_DELAY_MS);
    this.onChange(item.index, appended);
  }

  async #write(): Promise<void> {
    const { chatId, log } = this.store;
    await this.#store().catch((error: unknown) =>
      log.error({ code: (error as { code?: string }).code, chatId }, "A chat could not be stored"),
    );
  }

  async #store(...coming: TimelineItem[]): Promise<void> {
    const { database, chatId } = this.store;
    const indexes = [...this.#unstored].toSorted((a, b) => a - b);
    const waiting = [...indexes.map((index) => this.items[index]), ...coming];
    this.#unstored.clear();
    try {
      for (let start = 0; start < waiting.length && !this.store.isDeleted(); start += ROWS_IN_A_WRITE) {
        const items = waiting.slice(start, start + ROWS_IN_A_WRITE);
        await database.$executeRaw`
          INSERT OR REPLACE INTO ChatItem (chatId, position, item)
          SELECT ${chatId}, value ->> 'index', value FROM json_each(${JSON.stringify(items)})`;
      }
    } catch (error) {
      // Lower indexes go first, so what is stored has no hole.
      for (const index of indexes) this.#unstored.add(index);
      if (troubleIn(error)) this.#writes.flushLater();
      throw error;
    }
  }
}

function lengthOf(item: TimelineItem): number {
  const { text = "", input = "", output = "", diffs = [], entries = [], memo = "" } = item;
  const parts = [
    memo,
    ...diffs.flatMap(({ old_text = "", new_text }) => [old_text, new_text]),
    ...entries.map((entry) => entry.text),
  ];
  return parts.reduce((sum, part) => sum + part.length, text.length + input.length + output.length);
}

function clipped(item: TimelineItem): TimelineItem {
  const clip = <Text extends string | undefined>(text: Text): Text | string =>
    text && text.length > MAX_FIELD_LENGTH
      ? `${text.slice(0, MAX_FIELD_LENGTH - 100)}\n… (the rest is not kept)`
      : text;
  const diffs = item.diffs?.map(({ path, old_text, new_text }) => ({
    path,
    old_text: clip(old_text),
    new_text: clip(new_text),
  }));
  return { ...item, text: clip(item.text), input: clip(item.input), output: clip(item.output), diffs };
}
