import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { Button } from "../ui/button";

const LABEL = "Explain this failure";

/** Opens a chat about a run with the default engine or, without one, the place to set one up. */
export function ExplainButton({ processId }: { processId: string }): ReactNode {
  const { rpc, tools, urls } = useClient();
  const startChat = useMutation(tools.agent_explain_failure.mutationOptions());
  const navigate = useNavigate();
  const explain = useMutation({
    async mutationFn() {
      const engine = (await rpc.agent_list_engines.query({})).engines.find((candidate) => candidate.default);
      if (!engine) return urls.explainPath(processId);
      const request = { process_id: processId, engine_id: engine.engine_id };
      return urls.chatPath((await startChat.mutateAsync(request)).chat_id);
    },
    onSuccess: (path) => navigate(path),
    onError: ({ message }) => toast.error(message),
  });
  const run = (): void => explain.mutate();
  useCommands([{ id: "run.explain", group: "This run", label: LABEL, icon: Sparkles, run }]);

  return (
    <Button icon={Sparkles} aria-label={LABEL} disabled={explain.isPending} onClick={run}>
      <span>
        Explain<span className="@max-3xl:hidden"> this failure</span>
      </span>
    </Button>
  );
}
