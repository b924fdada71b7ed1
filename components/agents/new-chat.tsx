import { useMutation, useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { Draft } from "../api/drafts";
import { useClient } from "../api/provider";
import { BackButton } from "../ui/back-button";
import { Button } from "../ui/button";
import { Input } from "../ui/field";
import { EmptyState } from "../ui/states";
import { Toggle } from "./chat-controls";
import { Composer, type OutgoingMessage } from "./composer/composer";
import { useDraft } from "./composer/use-draft";
import { useConfiguring } from "./configure/use-configuring";
import { EngineSelector, useEngines } from "./engine-selector";
import { ExplainButton } from "./explain-button";

const DRAFT_KEY = "new";

/** A chat comes to be with its first message, so that none is left empty. */
export function NewChat({
  onOpen,
  onBack,
}: {
  onOpen: (chatId: string) => void;
  onBack: () => void;
}): ReactNode {
  const { tools } = useClient();
  const creating = useMutation(tools.agent_new_chat.mutationOptions());
  const engines = useEngines();
  const project = useQuery(tools.whoami.queryOptions({})).data?.project;
  const { draft, change } = useDraft(DRAFT_KEY);
  const { engineId: chosen, directory = "", inWorktree = false, branch = "" } = draft.place ?? {};
  const choose = (choice: Draft["place"]): void =>
    change(({ place }) => ({ place: { ...place, ...choice } }));
  const [, setConfiguring] = useConfiguring();
  const [failedRun] = useQueryState("explain");
  const engine =
    engines?.find(({ engine_id }) => engine_id === chosen) ?? engines?.find((candidate) => candidate.default);

  const start = async (message: OutgoingMessage): Promise<void> => {
    const chat = { engine_id: engine?.engine_id ?? "", working_directory: directory };
    const apart = inWorktree ? { worktree: true, branch: branch.trim() || undefined } : {};
    const { chat_id } = await creating.mutateAsync({ ...chat, ...apart, ...message });
    change(() => ({ place: undefined }));
    onOpen(chat_id);
  };

  return (
    <section aria-label="New chat" className="flex h-full flex-col">
      <BackButton to="the chats" onClick={onBack} className="m-2" />
      <div className="min-h-0 grow">
        {engines?.length === 0 ? (
          <EmptyState
            icon={Bot}
            title="No agent is set up yet"
            description="Add a coding agent that is installed on this box, or a model for the built-in engine."
          >
            <Button variant="primary" onClick={() => setConfiguring(true)}>
              Set one up
            </Button>
          </EmptyState>
        ) : (
          <EmptyState
            icon={Bot}
            title="Start a chat"
            description="It runs on the box, so it goes on when you close this tab. Only you can see it until you share it."
          >
            {failedRun && <ExplainButton processId={failedRun} />}
          </EmptyState>
        )}
      </div>
      <div className="mx-auto w-full max-w-3xl p-3">
        <Composer draftKey={DRAFT_KEY} directory={directory} onSend={start} disabled={!engine}>
          <EngineSelector value={engine?.engine_id} onChange={(engineId) => choose({ engineId })} />
          <Input
            aria-label="Directory"
            placeholder={project}
            value={directory}
            onChange={(event) => choose({ directory: event.target.value })}
            className="max-w-96 flex-[1_1_14rem] font-mono text-xs"
          />
          <Toggle
            label="New worktree"
            checked={inWorktree}
            onChange={(next) => choose({ inWorktree: next })}
          />
          {inWorktree && (
            <Input
              aria-label="Branch"
              placeholder="Branch (optional)"
              value={branch}
              onChange={(event) => choose({ branch: event.target.value })}
              className="max-w-48 flex-[1_1_8rem] font-mono text-xs"
            />
          )}
        </Composer>
        {inWorktree && (
          <p className="px-1 pt-1.5 text-xs text-muted">
            It starts from the last commit, without uncommitted or ignored files such as .env and
            node_modules.
          </p>
        )}
      </div>
    </section>
  );
}
