import { useMutation } from "@tanstack/react-query";
import { HeartPulse, Pencil, Trash2, UsersRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ChatControls, ChatInfo } from "@/server/plugins/agents/schemas";
import { useCaller, useMay } from "../api/caller";
import { EMPTY_DRAFT } from "../api/drafts";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { BackButton } from "../ui/back-button";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Input } from "../ui/field";
import { IconButton } from "../ui/icon-button";
import { ProjectTag } from "../ui/project-tag";
import { useDraft } from "./composer/use-draft";
import { HealthDialog } from "./health-dialog";
import { StatusMark } from "./status-mark";

const KEPT_TOAST_MS = 20_000;

interface ChatHeaderProps {
  chat: ChatInfo;
  usage: ChatControls["usage"];
  onClose: () => void;
}

export function ChatHeader({ chat, usage, onClose }: ChatHeaderProps): ReactNode {
  const { tools } = useClient();
  const [caller, may] = [useCaller(), useMay()];
  const [dialog, setDialog] = useState<"rename" | "delete" | "health">();
  const closeDialog = (): void => setDialog(undefined);
  const update = useMutation(
    tools.agent_update_chat.mutationOptions({
      onSuccess: closeDialog,
      onError: ({ message }) => toast.error(message),
    }),
  );
  const { change: changeDraft } = useDraft(chat.chat_id);
  const removal = useMutation(
    tools.agent_delete_chat.mutationOptions({
      onSuccess({ kept_worktree: kept }) {
        if (kept)
          toast.info(`The worktree ${kept.path} stays, with the branch ${kept.branch}.`, {
            description: kept.reason,
            duration: KEPT_TOAST_MS,
          });
        changeDraft(() => EMPTY_DRAFT);
        onClose();
      },
    }),
  );
  const { chat_id, title, shared, owner } = chat;
  const isOwn = owner.user_id === caller?.user_id && may("agent_update_chat");
  const facts = [
    chat.working_directory,
    shared ? `Shared by ${owner.name}` : "Private",
    usage && describeUsage(usage),
  ];
  const actions = [
    may("agent_get_health") &&
      chat.engine_id.startsWith("acp:") && {
        id: "chat.health",
        icon: HeartPulse,
        label: "Agent health",
        run: () => setDialog("health"),
      },
    isOwn && {
      id: "chat.share",
      icon: UsersRound,
      label: "Share with the team",
      pressed: shared,
      run: () => update.mutate({ chat_id, shared: !shared }),
    },
    isOwn && { id: "chat.rename", icon: Pencil, label: "Rename", run: () => setDialog("rename") },
    (isOwn || caller?.role === "admin") && {
      id: "chat.delete",
      icon: Trash2,
      label: "Delete",
      run: () => setDialog("delete"),
    },
  ].filter((action) => action !== false);
  useCommands(
    actions.map((action) => ({
      ...action,
      group: "This chat",
      label: action.pressed ? "Make it private" : action.label,
    })),
  );

  return (
    <header className="flex items-center gap-2 border-b px-3 py-1.5">
      <BackButton to="the chats" onClick={onClose} className="-ml-1" />
      <div className="min-w-0 grow">
        <div className="flex items-center gap-2">
          <StatusMark status={chat.state} />
          <h2 className="truncate text-[15px] font-semibold">{title}</h2>
        </div>
        <p className="flex gap-2 text-xs text-muted">
          <ProjectTag of={{ branch: chat.worktree?.branch }} className="max-w-2/3 shrink-0" />
          <span className="truncate">{facts.filter(Boolean).join(" · ")}</span>
        </p>
      </div>
      <div className="flex">
        {actions.map(({ id, icon, label, pressed, run }) => (
          <IconButton key={id} icon={icon} label={label} aria-pressed={pressed} onClick={run} />
        ))}
      </div>

      {dialog === "health" && <HealthDialog chatId={chat_id} onClose={closeDialog} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={`Delete “${title}”?`}
          action="Delete the chat"
          mutation={removal}
          onConfirm={() => removal.mutate({ chat_id })}
          onClose={closeDialog}
        >
          Its history goes for good, and its agent and terminals are stopped. Files that it changed stay, and
          can no longer be reverted.
          {chat.worktree &&
            " Its worktree and branch are removed only if they hold no uncommitted or unmerged work."}
        </ConfirmDialog>
      )}
      {dialog === "rename" && (
        <Dialog title="Rename the chat" onClose={closeDialog}>
          <form action={(form) => update.mutate({ chat_id, title: form.get("title") as string })}>
            <div className="p-4">
              <Input name="title" aria-label="Title" required maxLength={200} defaultValue={title} />
            </div>
            <DialogFooter>
              <Button type="submit" variant="primary">
                Save
              </Button>
            </DialogFooter>
          </form>
        </Dialog>
      )}
    </header>
  );
}

function describeUsage({
  tokens,
  context_size,
  cost,
  currency = "",
}: NonNullable<ChatControls["usage"]>): string {
  const count = `${tokens.toLocaleString()}${context_size ? ` of ${context_size.toLocaleString()}` : ""} tokens`;
  return cost === undefined ? count : `${count} · ${cost.toFixed(2)} ${currency}`;
}
