import { relative } from "node:path";
import type { Caller } from "../../kernel/caller";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { ChatRecord } from "./chat-row";
import type { ChatTurns } from "./chat-turns";
import type { ChatImages } from "./images";
import type { QueuedMessage } from "./schemas";
import type { Timeline } from "./timeline";

const MAX_QUEUED = 20;
const NONE: QueuedMessage[] = [];

interface QueueingChat {
  ownerId: string;
  record: ChatRecord;
  turns: ChatTurns;
  images: ChatImages;
  environment: { mayRun(userId: string): boolean };
  timeline(): Promise<Timeline>;
  set(changes: Partial<ChatRecord>): Promise<void>;
  commit(changes: Partial<ChatRecord>): Promise<void>;
  requireImageSupport(): Promise<void>;
  beginTurn(message: QueuedMessage): Promise<void>;
}

/**
 * The messages that wait for a turn to end. They are in the chat's record. One that is held goes only when someone
 * releases it, since what it was to follow did not end as its author expected.
 */
export class ChatQueue {
  constructor(private readonly chat: QueueingChat) {}

  /** The same array until it changes. */
  get messages(): QueuedMessage[] {
    return this.chat.record.queue ?? NONE;
  }

  /** Call it in the order of the chat's turns. */
  async add(message: QueuedMessage): Promise<void> {
    if (this.messages.length >= MAX_QUEUED)
      throw new PortholeError(
        "too_large",
        `${MAX_QUEUED} messages are queued already. Wait, or withdraw one.`,
      );
    await this.chat.commit({ queue: [...this.messages, message] });
  }

  /** It stays under its author's name, so nobody else may change its words. */
  edit(id: string, text: string, caller: Caller): Promise<void> {
    return this.chat.turns.inOrder(async () => {
      const message = this.#find(id, caller);
      if (message.user_id !== caller.user_id)
        throw new PortholeError("forbidden", "Only a message's author may edit it.");
      if (!text.trim() && message.images.length === 0)
        throw new PortholeError("invalid_input", "A message must not be empty. Withdraw it instead.");
      // A file that was mentioned in the text goes when its name does.
      const mentions = message.mentions.filter((path) => {
        const word = `@${relative(this.chat.record.directory, path)}`;
        return text.includes(word) || !message.text.includes(word);
      });
      await this.#replace(message, { text, mentions });
    });
  }

  withdraw(id: string, caller: Caller): Promise<void> {
    return this.chat.turns.inOrder(async () => {
      const message = this.#find(id, caller);
      await this.chat.commit({ queue: this.#without(message) });
      await this.chat.images.remove(message.images);
    });
  }

  /** It goes at once if the chat is idle, and otherwise in its place. */
  async release(id: string, caller: Caller): Promise<void> {
    if (this.#find(id, caller).images.length > 0) await this.chat.requireImageSupport();
    await this.chat.turns.inOrder(async () => {
      const message = this.#find(id, caller);
      return this.chat.turns.isBusy ? this.#replace(message, { held: false }) : this.#send(message);
    });
  }

  /** Call it in the order of the chat's turns. */
  async hold(): Promise<void> {
    if (this.messages.some(({ held }) => !held))
      await this.chat.set({ queue: this.messages.map((message) => ({ ...message, held: true })) });
  }

  /** Says whether it has begun the next message's turn. */
  async afterTurn(hasFailed: boolean): Promise<boolean> {
    const next = hasFailed ? undefined : this.messages.find(({ held }) => !held);
    try {
      if (next) return await this.#send(next).then(() => true);
    } catch (error) {
      (await this.chat.timeline()).add({ kind: "notice", text: `The queue is on hold. ${messageOf(error)}` });
    }
    await this.hold();
    return false;
  }

  async #send(message: QueuedMessage): Promise<void> {
    const { chat } = this;
    const { user_id, by } = message;
    if (!chat.environment.mayRun(user_id) || !(chat.record.shared || user_id === chat.ownerId))
      throw new PortholeError("forbidden", `${by} may no longer write in this chat.`);
    await chat.beginTurn(message);
    await chat.set({ queue: this.#without(message) });
  }

  #replace(message: QueuedMessage, changes: Partial<QueuedMessage>): Promise<void> {
    const queue = this.messages.map((one) => (one === message ? { ...one, ...changes } : one));
    return this.chat.commit({ queue });
  }

  #without(message: QueuedMessage): QueuedMessage[] {
    return this.messages.filter((other) => other !== message);
  }

  #find(id: string, { user_id }: Caller): QueuedMessage {
    const message = this.messages.find(({ message_id }) => message_id === id);
    if (!message) throw new PortholeError("not_found", "That message is not queued. It may have been sent.");
    if (user_id === message.user_id || user_id === this.chat.ownerId) return message;
    throw new PortholeError("forbidden", "A queued message is up to its author and the chat's owner.");
  }
}
