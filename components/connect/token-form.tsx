import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { Field, Input } from "../ui/field";
import { ShownOnce } from "../ui/shown-once";

export type NewToken = ToolOutputs["token_create"];

interface TokenFormProps {
  agent: boolean;
  suggestedLabel: string;
  onCreated: (token: NewToken) => void;
}

export function TokenForm({ agent, suggestedLabel, onCreated }: TokenFormProps): ReactNode {
  const { tools } = useClient();
  const [label, setLabel] = useState("");
  const create = useMutation(tools.token_create.mutationOptions({ gcTime: 0, onSuccess: onCreated }));

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    create.mutate({ label: label.trim() || suggestedLabel, agent });
  };

  return (
    <form onSubmit={submit} className="max-w-md">
      <Field
        label={agent ? "Agent name" : "Token name"}
        hint={agent ? "Its runs are shown under this name." : "To tell it from your others."}
        error={create.error?.message}
      >
        {(control) => (
          <div className="flex gap-2">
            <Input
              {...control}
              value={label}
              maxLength={100}
              placeholder={suggestedLabel}
              onChange={(event) => setLabel(event.target.value)}
            />
            <Button type="submit" variant="primary" icon={KeyRound} disabled={create.isPending}>
              Create token
            </Button>
          </div>
        )}
      </Field>
    </form>
  );
}

export function CreatedToken({ token: { token } }: { token: NewToken }): ReactNode {
  return <ShownOnce label="Token" text={token} />;
}
