import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { MessageSquare, Plus, SearchX, UsersRound } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useMemo, useRef } from "react";
import type { ChatInfo } from "@/server/plugins/agents/schemas";
import { useClient } from "../api/provider";
import { ListFilter } from "../shell/list-filter";
import { useListFocus } from "../shell/use-list-focus";
import { Button } from "../ui/button";
import { GroupedList } from "../ui/grouped-list";
import { EmptyList } from "../ui/list-detail";
import { ProjectTag } from "../ui/project-tag";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { useDebounced } from "../ui/use-debounced";
import { ViewHeader } from "../ui/view-header";
import { useEngines } from "./engine-selector";
import { StatusMark } from "./status-mark";

interface ChatListProps {
  selectedId: string | null;
  onSelect: (chatId: string, history: "push" | "replace") => void;
  /** Absent for someone who may only read. */
  onNew?: () => void;
}

export function ChatList({ selectedId, onSelect, onNew }: ChatListProps): ReactNode {
  const { tools } = useClient();
  const list = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useQueryState("q", { defaultValue: "" });
  const query = useDebounced(typed);
  const { data, error, refetch } = useQuery(
    tools.agent_list_chats.queryOptions({ query }, { placeholderData: keepPreviousData }),
  );
  const rows = useMemo(() => data?.chats.map((chat) => ({ key: chat.chat_id, item: chat })) ?? [], [data]);
  useListFocus(list, "The list of chats");

  const body = (): ReactNode => {
    if (!data)
      return error ? (
        <ErrorState title="The chats could not be loaded" error={error} onRetry={refetch} />
      ) : (
        <LoadingState label="Loading the chats…" />
      );
    if (rows.length === 0 && query)
      return (
        <EmptyState
          icon={SearchX}
          title="No chat has that"
          description="The search covers titles and messages."
        />
      );
    if (rows.length === 0)
      return (
        <EmptyList
          icon={MessageSquare}
          title="No chats yet"
          description="Your chats, and those that the team shares, are listed here."
        />
      );
    return (
      <GroupedList
        ref={list}
        label="Chats"
        rows={rows}
        rowHeight={50}
        selectedKey={selectedId}
        onSelect={onSelect}
        onEnter={() => document.querySelector("textarea")?.focus()}
      >
        {(chat) => <ChatRow chat={chat} />}
      </GroupedList>
    );
  };

  return (
    <div className="flex h-full flex-col bg-panel">
      <ViewHeader title="Agents">
        {onNew && (
          <Button variant="primary" icon={Plus} onClick={onNew}>
            New chat
          </Button>
        )}
      </ViewHeader>
      <search className="border-b px-3 pb-2.25">
        <ListFilter
          label="Search the chats"
          placeholder="Search titles and messages"
          value={typed}
          onChange={(next) => void setTyped(next)}
        />
      </search>
      <div className="min-h-0 grow">{body()}</div>
    </div>
  );
}

function ChatRow({ chat }: { chat: ChatInfo }): ReactNode {
  const engine = useEngines()?.find(({ engine_id }) => engine_id === chat.engine_id);
  return (
    <div className="grid h-full grid-cols-[auto_minmax(0,1fr)_auto] content-center items-center gap-x-2 px-2">
      <StatusMark status={chat.state} />
      <span className="truncate font-medium">{chat.title}</span>
      <span className="text-xs text-muted">
        <RelativeTime time={chat.updated_time} />
      </span>
      <span className="col-start-2 flex gap-2 text-xs text-muted">
        <span className="truncate">{engine?.name ?? chat.engine_id}</span>
        <ProjectTag of={{ branch: chat.worktree?.branch }} />
      </span>
      {chat.shared && (
        <span className="flex items-center justify-end gap-1 text-xs text-muted">
          <UsersRound className="size-3" />
          <span className="max-w-24 truncate">{chat.owner.name}</span>
        </span>
      )}
    </div>
  );
}
