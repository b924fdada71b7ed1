import { useEffect, useState } from "react";
import type { ChatControls, ChatFrame, ChatInfo, TimelineItem } from "@/server/plugins/agents/schemas";
import { errorCode, reconnectDelay } from "../api/client";
import { useClient } from "../api/provider";
import { KeyedSocket } from "../api/reach";

export interface ChatState {
  chat?: ChatInfo;
  controls: ChatControls;
  /** The newest arrive first, so there are holes while it loads. */
  items: (TimelineItem | undefined)[];
  isGone: boolean;
}

/** Follows a chat, across lost connections. Give its component the chat's id as its key. */
export function useChat(chatId: string): ChatState {
  const { urls, rpc } = useClient();
  const [state, setState] = useState<ChatState>({ controls: {}, items: [], isGone: false });

  useEffect(() => {
    let socket: WebSocket;
    let [failures, retry, isOver] = [0, 0, false];
    const connect = (): void => {
      socket = new KeyedSocket(urls.chatSocket(chatId));
      socket.addEventListener("message", ({ data }: MessageEvent<string>) => {
        failures = 0;
        const frame = JSON.parse(data) as ChatFrame;
        setState((before) => withFrame(before, frame));
      });
      socket.addEventListener("close", () => void (isOver || reconnect()));
    };
    // A browser does not say why a WebSocket was refused, and a plain call does.
    const reconnect = async (): Promise<void> => {
      const request = { chat_id: chatId, offset: Number.MAX_SAFE_INTEGER };
      const code = await rpc.agent_get_timeline.query(request).then(() => undefined, errorCode);
      if (code === "not_found" || code === "invalid_input")
        setState((before) => ({ ...before, isGone: true }));
      else if (!isOver) retry = window.setTimeout(connect, reconnectDelay(failures++));
    };
    connect();
    return () => {
      isOver = true;
      clearTimeout(retry);
      socket.close();
    };
  }, [chatId, urls, rpc]);
  return state;
}

function withFrame(state: ChatState, frame: ChatFrame): ChatState {
  const items = state.items.slice();
  if (frame.type === "chat") {
    items.length = frame.item_count;
    return { ...state, items, chat: frame.chat, controls: frame.controls };
  }
  if (frame.type === "items") for (const item of frame.items) items[item.index] = item;
  const grown = frame.type === "append" && items[frame.index];
  if (grown) items[grown.index] = { ...grown, text: grown.text + frame.text };
  return { ...state, items };
}
