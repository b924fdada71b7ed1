import { useEffect, useState } from "react";
import type {
  ChatControls,
  ChatFrame,
  ChatInfo,
  QueuedMessage,
  TimelineItem,
} from "@/server/plugins/agents/schemas";
import { errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { ReconnectingSocket } from "../api/socket";

export interface ChatState {
  chat?: ChatInfo;
  controls: ChatControls;
  /** The newest arrive first, so there are holes while it loads. */
  items: (TimelineItem | undefined)[];
  queue: QueuedMessage[];
  isGone: boolean;
}

/** Follows a chat, across lost connections. Give its component the chat's id as its key. */
export function useChat(chatId: string): ChatState {
  const { urls, rpc } = useClient();
  const [state, setState] = useState<ChatState>({ controls: {}, items: [], queue: [], isGone: false });

  useEffect(() => {
    // A browser does not say why a WebSocket was refused, and a plain call does.
    const closeIfGone = async (): Promise<void> => {
      const request = { chat_id: chatId, offset: Number.MAX_SAFE_INTEGER };
      const code = await rpc.agent_get_timeline.query(request).then(() => undefined, errorCode);
      if (code !== "not_found" && code !== "invalid_input") return;
      socket.close();
      setState((before) => ({ ...before, isGone: true }));
    };
    const socket = new ReconnectingSocket<ChatFrame>({
      address: () => urls.chatSocket(chatId),
      onFrame: (frame) => setState((before) => withFrame(before, frame)),
      onLost: () => void closeIfGone(),
    });
    return () => socket.close();
  }, [chatId, urls, rpc]);
  return state;
}

function withFrame(state: ChatState, frame: ChatFrame): ChatState {
  const items = state.items.slice();
  if (frame.type === "chat") {
    items.length = frame.item_count;
    return { ...state, items, chat: frame.chat, controls: frame.controls, queue: frame.queue ?? state.queue };
  }
  if (frame.type === "items") for (const item of frame.items) items[item.index] = item;
  const grown = frame.type === "append" && items[frame.index];
  if (grown) items[grown.index] = { ...grown, text: grown.text + frame.text };
  return { ...state, items };
}
