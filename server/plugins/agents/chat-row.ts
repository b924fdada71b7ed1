import { setImmediate } from "node:timers/promises";
import { troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { Database } from "../../store/database";
import { WriteQueue } from "../../store/write-queue";
import type { ChatControls, QueuedMessage, Worktree } from "./schemas";

/** It is stored, so fields may only be added. */
export interface ChatRecord {
  version: 1;
  /** Empty until its first message, or until someone names it. */
  title: string;
  engineId: string;
  directory: string;
  shared: boolean;
  autoApprove: boolean;
  state: "idle" | "working" | "error";
  updatedTime: number;
  conversationId?: string;
  /** A session is open, so a server that finds this at its start has something to clean up. */
  hasSession: boolean;
  controls: ChatControls;
  queue?: QueuedMessage[];
  worktree?: Worktree;
}

/** A chat's row in the database. */
export class ChatRow {
  isDeleted = false;
  #waiting?: Promise<void>;
  readonly #writes: WriteQueue = new WriteQueue(() => this.#catchUp());

  constructor(
    private readonly chat: { id: string; ownerId: string; record: ChatRecord },
    private readonly database: Database,
    private readonly log: Logger,
  ) {}

  /** Stores the record with `changes`, and calls `apply` only if the database took it. */
  write(changes: Partial<ChatRecord>, apply: () => void): Promise<void> {
    return this.#writes.add(() => this.#upsert(changes).then(apply));
  }

  /** Stores the record as it is by then, so one write serves a whole flood of changes. A refused one is tried again. */
  writeSoon(): Promise<void> {
    return (this.#waiting ??= this.#writes.flush());
  }

  delete(): Promise<void> {
    const { database, chat } = this;
    return this.#writes.add(async () => {
      await database.$transaction([
        database.chatItem.deleteMany({ where: { chatId: chat.id } }),
        database.chat.deleteMany({ where: { id: chat.id } }),
      ]);
      this.isDeleted = true;
      database.eraseDeleted();
    });
  }

  drained(): Promise<void> {
    return this.#writes.drained();
  }

  async #catchUp(): Promise<void> {
    // SQLite answers at once, so without this no change would ever find a write waiting.
    await setImmediate();
    this.#waiting = undefined;
    await this.#upsert({}).catch((error: unknown) => {
      this.log.error({ err: error }, "A chat's state could not be stored");
      if (troubleIn(error)) this.#writes.flushLater();
    });
  }

  async #upsert(changes: Partial<ChatRecord>): Promise<void> {
    if (this.isDeleted) return;
    const { id, ownerId } = this.chat;
    const record = JSON.stringify({ ...this.chat.record, ...changes });
    await this.database.chat.upsert({ where: { id }, create: { id, ownerId, record }, update: { record } });
  }
}
