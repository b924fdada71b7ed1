import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { WebSocket } from "ws";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { SocketRoute } from "../../kernel/points";
import type { CallContext } from "../../kernel/tool";
import type { Chat } from "./chat";
import type { Chats } from "./chats";
import type { ChatFrame, QueuedMessage, TimelineItem } from "./schemas";
import { itemFor } from "./shown-item";

const ITEMS_IN_A_FRAME = 250;
// The first chunk after a pause goes at once, and those of a flood are gathered.
const GATHER_MS = 10;
const POLICY_VIOLATION = 1008;

/** `/chat?id=ID`: a chat's whole timeline, the newest items first, and then each change. */
export function chatRoute(chats: Chats, dispatcher: Dispatcher): SocketRoute {
  return {
    path: "/chat",
    accept({ url, context }) {
      dispatcher.authorise(context.caller, { role: "viewer", peopleOnly: true });
      const chat = chats.get(url.searchParams.get("id") ?? "", context.caller);
      return (socket) => follow(socket, chat, context);
    },
  };
}

/** It pulls: a watcher that does not read holds only a note of what has changed. */
async function follow(socket: WebSocket, chat: Chat, { caller, signal }: CallContext): Promise<void> {
  const { items } = await chat.timeline();
  const replaced = new Set(items.map(({ index }) => index).toReversed());
  const grown = new Set<number>();
  const sentLengths = new Map<number, number>();
  const state = { isInfoStale: true, isRemoved: false };
  let sentQueue: QueuedMessage[] | undefined;
  const wake = new EventEmitter();
  const listeners = Object.entries({
    item: (index: number, appended: boolean) => (appended ? grown : replaced).add(index),
    info: () => (state.isInfoStale = true),
    removed: () => (state.isRemoved = true),
  }).map(
    ([name, note]) =>
      [name, (index: number, appended: boolean) => wake.emit("change", note(index, appended))] as const,
  );

  const send = (frame: ChatFrame): Promise<unknown> =>
    new Promise((resolve) => socket.send(JSON.stringify(frame), resolve));
  const takeBatch = (): TimelineItem[] => {
    const batch: TimelineItem[] = [];
    for (const index of replaced) {
      const item = items[index];
      if (!item || batch.length === ITEMS_IN_A_FRAME) break;
      replaced.delete(index);
      sentLengths.set(index, item.text?.length ?? 0);
      batch.push(itemFor(caller, item));
    }
    return batch;
  };

  for (const [name, listener] of listeners) chat.changes.on(name, listener);
  try {
    while (!state.isRemoved && chat.isVisibleTo(caller)) {
      signal.throwIfAborted();
      const [index] = grown;
      if (state.isInfoStale) {
        state.isInfoStale = false;
        const queue = chat.queue.messages === sentQueue ? undefined : chat.queue.messages;
        sentQueue = chat.queue.messages;
        await send({
          type: "chat",
          chat: chat.info,
          controls: chat.record.controls,
          item_count: items.length,
          queue,
        });
      } else if (replaced.size > 0) {
        await send({ type: "items", items: takeBatch() });
      } else if (index !== undefined) {
        const [whole = "", sent] = [items[index]?.text, sentLengths.get(index)];
        grown.delete(index);
        sentLengths.set(index, whole.length);
        if (sent !== whole.length) await send({ type: "append", index, text: whole.slice(sent) });
        await setTimeout(GATHER_MS);
      } else {
        await once(wake, "change", { signal });
      }
    }
    socket.close(POLICY_VIOLATION, "The chat has been removed, or is no longer shared.");
  } finally {
    for (const [name, listener] of listeners) chat.changes.off(name, listener);
  }
}
