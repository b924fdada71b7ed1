import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { parseDotenv } from "@/shared/dotenv";
import { useClient } from "../../api/provider";
import { Field, Input, TextArea } from "../../ui/field";
import type { AgentDraft } from "./drafts";
import { EngineForm } from "./engine-form";

/** Stands for a stored value, which the server never gives back. */
const KEPT = "••••••";

interface AgentFormProps {
  draft: AgentDraft;
  takenKeys: string[];
  onDone: () => void;
}

export function AgentForm({ draft, takenKeys, onDone }: AgentFormProps): ReactNode {
  const saving = useMutation(useClient().tools.agent_save_acp.mutationOptions({ gcTime: 0 }));

  const save: Parameters<typeof EngineForm>[0]["save"] = async (fields, test) => {
    const { name = "", command = "", args, env = "", make_default } = fields;
    const { variables, badLines } = parseDotenv(env);
    if (badLines[0]) throw new Error(`Line ${badLines[0].line} of the environment: ${badLines[0].reason}.`);
    const values = Object.entries(variables).map(([variable, value]): [string, string | null] => [
      variable,
      value === KEPT ? null : value,
    ]);
    return saving.mutateAsync({
      key: draft.key ?? freeKey(name, takenKeys),
      name,
      command,
      args,
      env: Object.fromEntries(values),
      make_default: Boolean(make_default),
      test,
      dry_run: test,
    });
  };

  return (
    <EngineForm save={save} onDone={onDone}>
      <Field label="Display name">
        {(control) => <Input {...control} name="name" required maxLength={80} defaultValue={draft.name} />}
      </Field>
      <Field label="Command">
        {(control) => (
          <Input
            {...control}
            name="command"
            required
            defaultValue={draft.command}
            className="font-mono text-xs"
          />
        )}
      </Field>
      <Field label="Arguments" hint="Quote as in a shell. Nothing is expanded.">
        {(control) => (
          <Input {...control} name="args" defaultValue={draft.args} className="font-mono text-xs" />
        )}
      </Field>
      <Field
        label="Environment"
        hint="One KEY=VALUE a line. Saved values are not shown again; leave the dots to keep one. After a change of the command or its arguments, enter them again."
      >
        {(control) => (
          <TextArea
            {...control}
            name="env"
            defaultValue={draft.env_names?.map((name) => `${name}=${KEPT}`).join("\n")}
            className="font-mono text-xs"
          />
        )}
      </Field>
    </EngineForm>
  );
}

function freeKey(name: string, taken: string[]): string {
  const stem =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "agent";
  let key = stem;
  for (let number = 2; taken.includes(key); number += 1) key = `${stem}-${number}`;
  return key;
}
