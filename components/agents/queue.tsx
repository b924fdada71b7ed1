import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Pencil, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ChatInfo, QueuedMessage } from "@/server/plugins/agents/schemas";
import { useCaller, useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { FormError } from "../ui/field";
import { GrowingTextArea } from "../ui/growing-text-area";
import { IconButton } from "../ui/icon-button";
import { isForInputMethod } from "../ui/input-method";
import { StoredThumbnails } from "./thumbnails";

const TOASTED = { onError: ({ message }: { message: string }) => toast.error(message) };

/** The messages that wait for the turn to end. */
export function Queue({ chat, messages }: { chat: ChatInfo; messages: QueuedMessage[] }): ReactNode {
  const [edited, setEdited] = useState<QueuedMessage>();
  const isEdited = ({ message_id }: QueuedMessage): boolean => message_id === edited?.message_id;
  // If its turn comes while it is being edited, the editor stays, so that no words are lost.
  const rows = edited && !messages.some(isEdited) ? [edited, ...messages] : messages;
  if (rows.length === 0) return null;

  return (
    <section
      aria-label="Queued messages"
      tabIndex={0}
      className="max-h-[30dvh] overflow-y-auto rounded-lg border bg-panel"
    >
      <ol className="divide-y">
        {rows.map((message) => (
          <li key={message.message_id} className="px-2.5 py-1.5">
            {isEdited(message) ? (
              <Editor
                chatId={chat.chat_id}
                message={message}
                hasLeft={!messages.includes(message)}
                onClose={() => setEdited(undefined)}
              />
            ) : (
              <Row chat={chat} message={message} onEdit={edited ? undefined : () => setEdited(message)} />
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

function Row({
  chat,
  message,
  onEdit,
}: {
  chat: ChatInfo;
  message: QueuedMessage;
  onEdit?: () => void;
}): ReactNode {
  const { tools } = useClient();
  const withdrawal = useMutation(tools.agent_withdraw_queued.mutationOptions(TOASTED));
  const release = useMutation(tools.agent_send_queued.mutationOptions(TOASTED));
  const [userId, mayWrite] = [useCaller()?.user_id, useMay()("agent_send")];
  const { message_id, text, by, held, images } = message;
  const request = { chat_id: chat.chat_id, message_id };
  const isAuthor = message.user_id === userId;

  return (
    <div className="flex items-start gap-1">
      <div className="min-w-0 grow">
        <p className="text-xs text-muted">
          {by} ·{" "}
          {held ? <span className="text-warning">On hold until you send it</span> : "Goes after this turn"}
        </p>
        <p className="line-clamp-3 wrap-anywhere whitespace-pre-wrap">{text}</p>
        <StoredThumbnails chatId={chat.chat_id} images={images} />
      </div>
      {mayWrite && (isAuthor || chat.owner.user_id === userId) && (
        <>
          {held && (
            <IconButton icon={ArrowUp} label="Send this message" onClick={() => release.mutate(request)} />
          )}
          {isAuthor && <IconButton icon={Pencil} label="Edit" disabled={!onEdit} onClick={onEdit} />}
          <IconButton icon={X} label="Withdraw" onClick={() => withdrawal.mutate(request)} />
        </>
      )}
    </div>
  );
}

interface EditorProps {
  chatId: string;
  message: QueuedMessage;
  hasLeft: boolean;
  onClose: () => void;
}

function Editor({ chatId: chat_id, message, hasLeft, onClose }: EditorProps): ReactNode {
  const { tools } = useClient();
  const [text, setText] = useState(message.text);
  const edit = useMutation(tools.agent_edit_queued.mutationOptions({ onSuccess: onClose }));
  const send = useMutation(tools.agent_send.mutationOptions({ onSuccess: onClose }));
  const { error, isPending } = hasLeft ? send : edit;
  const save = (): void =>
    hasLeft ? send.mutate({ chat_id, text }) : edit.mutate({ chat_id, message_id: message.message_id, text });

  return (
    <div className="flex flex-col gap-1.5 py-1">
      <GrowingTextArea
        // oxlint-disable-next-line jsx-a11y/no-autofocus -- It takes the place of the button that opened it.
        autoFocus
        aria-label="Queued message"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && !isForInputMethod(event) && onClose()}
        className="w-full rounded-md border border-line-strong bg-raised px-2 py-1.5 outline-none focus:border-accent"
      />
      {error && <FormError>{error.message}</FormError>}
      <div className="flex flex-wrap items-center justify-end gap-1.5">
        {hasLeft && (
          <p className="grow text-xs text-warning">It left the queue before your edit was saved.</p>
        )}
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={isPending} onClick={save}>
          {hasLeft ? "Send as a new message" : "Save"}
        </Button>
      </div>
    </div>
  );
}
