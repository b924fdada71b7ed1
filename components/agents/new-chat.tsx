import { useMutation, useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useClient } from "../api/provider";
import { BackButton } from "../ui/back-button";
import { Button } from "../ui/button";
import { Input } from "../ui/field";
import { EmptyState } from "../ui/states";
import { Composer } from "./composer";
import { useConfiguring } from "./configure/use-configuring";
import { EngineSelector, useEngines } from "./engine-selector";
import { ExplainButton } from "./explain-button";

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
  const [chosen, setChosen] = useState<string>();
  const [directory, setDirectory] = useState("");
  const [, setConfiguring] = useConfiguring();
  const [failedRun] = useQueryState("explain");
  const engine =
    engines?.find(({ engine_id }) => engine_id === chosen) ?? engines?.find((candidate) => candidate.default);

  const start = async (text: string, mentions: string[]): Promise<void> => {
    const chat = { engine_id: engine?.engine_id ?? "", working_directory: directory };
    const { chat_id } = await creating.mutateAsync({ ...chat, text, mentions });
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
        <Composer draftKey="new" directory={directory} onSend={start} disabled={!engine}>
          <EngineSelector value={engine?.engine_id} onChange={setChosen} />
          <Input
            aria-label="Directory"
            placeholder={project}
            value={directory}
            onChange={(event) => setDirectory(event.target.value)}
            className="max-w-72 flex-[1_1_8rem] font-mono text-xs"
          />
        </Composer>
      </div>
    </section>
  );
}
