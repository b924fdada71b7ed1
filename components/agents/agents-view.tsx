"use client";

import { Bot } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useMay } from "../api/caller";
import { ListDetail } from "../ui/list-detail";
import { EmptyState } from "../ui/states";
import { ChatList } from "./chat-list";
import { ConfigureDialog } from "./configure/configure-dialog";
import { useConfiguring } from "./configure/use-configuring";
import { ChatPane } from "./deferred-chat-pane";
import { NewChat } from "./new-chat";

/** In the place of a chat's id, it opens the empty composer, which a phone otherwise has no room for. */
const NEW_CHAT = "new";

export function AgentsView(): ReactNode {
  const [{ chat: chatId }, setPlace] = useQueryStates({ chat: parseAsString, explain: parseAsString });
  const [configuring, setConfiguring] = useConfiguring();
  const mayChat = useMay()("agent_new_chat");
  const open = (id: string | null, history: "push" | "replace" = "push"): void =>
    void setPlace({ chat: id, explain: null }, { history });
  const startNew = (): void => open(NEW_CHAT);

  const withoutChat = mayChat ? (
    <NewChat onOpen={open} onBack={() => open(null)} />
  ) : (
    <EmptyState
      icon={Bot}
      title="No chat is open"
      description="You can read the chats that the team shares. Starting one takes the operator role."
    />
  );
  return (
    <>
      <ListDetail
        id="agents"
        title="Agents"
        listWidth={300}
        hasSelection={chatId !== null}
        list={<ChatList selectedId={chatId} onSelect={open} onNew={mayChat ? startNew : undefined} />}
        detail={
          chatId && chatId !== NEW_CHAT ? (
            <ChatPane key={chatId} chatId={chatId} onClose={() => open(null)} />
          ) : (
            withoutChat
          )
        }
      />
      {configuring && <ConfigureDialog onClose={() => setConfiguring(false)} />}
    </>
  );
}
