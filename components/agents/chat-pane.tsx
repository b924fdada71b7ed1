import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { ApprovalCard } from "../approvals/approval-card";
import { Button } from "../ui/button";
import { EmptyState, LoadingState } from "../ui/states";
import { ChatControls } from "./chat-controls";
import { ChatHeader } from "./chat-header";
import { Composer } from "./composer/composer";
import { Queue } from "./queue";
import { CurrentPlan } from "./timeline/plan";
import { Timeline } from "./timeline/timeline";
import { useChat } from "./use-chat";

export function ChatPane({ chatId: chat_id, onClose }: { chatId: string; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const { chat, controls, items, queue, isGone } = useChat(chat_id);
  const mayWrite = useMay()("agent_send");
  const onError = ({ message }: { message: string }): unknown => toast.error(message);
  const send = useMutation(tools.agent_send.mutationOptions());
  const cancel = useMutation(tools.agent_cancel.mutationOptions({ onError }));
  const signIn = useMutation(tools.agent_authenticate.mutationOptions({ onError }));
  const approvals = useQuery(tools.approval_list.queryOptions({}, { enabled: mayWrite })).data?.approvals;
  const approval = approvals?.find(({ about }) => about?.id === chat_id);

  if (isGone) {
    return (
      <EmptyState
        icon={SearchX}
        title="There is no such chat"
        description="It has been deleted, or is not shared with you."
      >
        <Button onClick={onClose}>Back to the list</Button>
      </EmptyState>
    );
  }
  if (!chat) return <LoadingState label="Loading the chat…" />;
  const isBusy = chat.state === "working" || chat.state === "waiting";

  return (
    <section aria-label="Chat" className="flex h-full flex-col">
      <ChatHeader chat={chat} usage={controls.usage} onClose={onClose} />
      <Timeline chatId={chat_id} items={items} state={chat.state} />
      <div className="mx-auto flex w-full max-w-3xl flex-col gap-2 px-3 pb-3">
        {!approval && <CurrentPlan entries={items.findLast((item) => item?.kind === "plan")?.entries} />}
        {approval && (
          <ApprovalCard
            key={approval.approval_id}
            approval={approval}
            isInPlace
            className="max-h-[50dvh] rounded-xl border border-warning/60 bg-raised"
          />
        )}
        {mayWrite && !isBusy && (
          <div className="flex flex-wrap gap-2 empty:hidden">
            {controls.auth_methods?.map(({ id: method_id, name, description }) => (
              <Button
                key={method_id}
                icon={KeyRound}
                title={description}
                onClick={() => signIn.mutate({ chat_id, method_id })}
              >
                {name}
              </Button>
            ))}
          </div>
        )}
        <Queue chat={chat} messages={queue} />
        {mayWrite && (
          <Composer
            draftKey={chat_id}
            directory={chat.working_directory}
            commands={controls.commands}
            onSend={(message) => send.mutateAsync({ chat_id, ...message })}
            onStop={isBusy ? () => cancel.mutate({ chat_id }) : undefined}
          >
            <ChatControls chat={chat} options={controls.options} />
          </Composer>
        )}
      </div>
    </section>
  );
}
