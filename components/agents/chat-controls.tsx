import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { ChatControls as Controls, ChatInfo } from "@/server/plugins/agents/schemas";
import { useCaller } from "../api/caller";
import { useClient } from "../api/provider";
import { Select } from "../ui/field";
import { Switch } from "../ui/switch";
import { EngineSelector } from "./engine-selector";

const TOASTED = { onError: ({ message }: { message: string }) => toast.error(message) };

/** The engine, what it offers, and auto-approval. */
export function ChatControls({
  chat,
  options = [],
}: {
  chat: ChatInfo;
  options: Controls["options"];
}): ReactNode {
  const { tools } = useClient();
  const update = useMutation(tools.agent_update_chat.mutationOptions(TOASTED));
  const setOption = useMutation(tools.agent_set_option.mutationOptions(TOASTED));
  const { chat_id, state } = chat;
  const isOwn = chat.owner.user_id === useCaller()?.user_id;

  return (
    <>
      <EngineSelector
        value={chat.engine_id}
        disabled={!isOwn || state === "working" || state === "waiting"}
        onChange={(engine_id) => update.mutate({ chat_id, engine_id })}
      />
      {options.map(({ id: option_id, name, value, choices }) =>
        choices ? (
          <div key={option_id} className="max-w-40">
            <Select
              aria-label={name}
              title={name}
              value={String(value)}
              onChange={(event) => setOption.mutate({ chat_id, option_id, value: event.target.value })}
            >
              {choices.map((choice) => (
                <option key={choice.id} value={choice.id}>
                  {choice.name}
                </option>
              ))}
            </Select>
          </div>
        ) : (
          <Toggle
            key={option_id}
            label={name}
            checked={value === true}
            onChange={(next) => setOption.mutate({ chat_id, option_id, value: next })}
          />
        ),
      )}
      {isOwn && (
        <Toggle
          label="Auto-approve"
          checked={chat.auto_approve}
          onChange={(auto_approve) => update.mutate({ chat_id, auto_approve })}
        />
      )}
    </>
  );
}

export function Toggle(props: Parameters<typeof Switch>[0]): ReactNode {
  return (
    <span className="flex h-7 items-center gap-1.5 px-1.5 text-xs text-muted">
      <Switch {...props} />
      <span aria-hidden>{props.label}</span>
    </span>
  );
}
