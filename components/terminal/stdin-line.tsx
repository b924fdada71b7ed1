import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { Input } from "../ui/field";

/** A run on pipes has no terminal to edit a line in, so the line is edited here and sent whole. */
export function StdinLine({ processId }: { processId: string }): ReactNode {
  const { tools } = useClient();
  const [line, setLine] = useState("");
  const closed = useQuery(tools.get_process.queryOptions({ process_id: processId })).data?.stdin_closed;

  const giveBack = (message: string | undefined, unsent = ""): void => {
    toast.error(message);
    setLine((typedSince) => typedSince || unsent);
  };
  const write = useMutation(
    tools.write_process_input.mutationOptions({
      // Mutations of one scope run in turn, which keeps the lines in order.
      scope: { id: `stdin:${processId}` },
      onSuccess({ success, error_message }, { input_data }) {
        if (!success) giveBack(error_message, input_data);
      },
      onError: ({ message }, { input_data }) => giveBack(message, input_data),
    }),
  );

  const send = (ending: { append_newline: true } | { close_stdin: true }): void => {
    write.mutate({ process_id: processId, input_data: line, ...ending });
    setLine("");
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    send({ append_newline: true });
  };

  return (
    <form onSubmit={submit} className="flex shrink-0 items-center gap-1.5 border-t bg-panel p-1.5 pl-2.5">
      <ChevronRight className="size-3.5 shrink-0 text-muted" />
      <Input
        aria-label="Standard input"
        placeholder={closed ? "Input has ended" : "Send a line to stdin"}
        disabled={closed}
        value={line}
        onChange={(event) => setLine(event.target.value)}
        className="font-mono text-xs"
      />
      <Button type="submit" disabled={closed}>
        Send
      </Button>
      <Button variant="ghost" disabled={closed} onClick={() => send({ close_stdin: true })}>
        End input
      </Button>
    </form>
  );
}
