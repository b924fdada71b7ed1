import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { FormError } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import type { AgentConfig, AgentDraft, ModelDraft } from "./drafts";

export type Editing = { agent: AgentDraft } | { model: ModelDraft };

/** What is configured, and what could be. */
export function Overview({
  config,
  onEdit,
}: {
  config: AgentConfig;
  onEdit: (editing: Editing) => void;
}): ReactNode {
  const { tools } = useClient();
  const [doomed, setDoomed] = useState<{ engine_id: string; name: string }>();
  const removal = useMutation(
    tools.agent_remove_engine.mutationOptions({ onSuccess: () => setDoomed(undefined) }),
  );
  const presets = config.presets.filter(({ key }) => !config.agents.some((agent) => agent.key === key));
  const actions = (engine_id: string, name: string, editing: Editing): ReactNode => (
    <>
      <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => onEdit(editing)} />
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setDoomed({ engine_id, name })} />
    </>
  );

  return (
    <div className="flex flex-col gap-4 p-4">
      {config.autodev_file && <ImportOffer />}
      <Group
        title="Models"
        hint="For the built-in engine: an API key, or a local model."
        action="Add a model"
        onAdd={() => onEdit({ model: {} })}
      >
        {config.models.map((model) => (
          <Row key={model.name} name={model.name} detail={`${model.provider} · ${model.model}`}>
            {actions(`llm:${model.name}`, model.name, { model })}
          </Row>
        ))}
      </Group>
      <Group
        title="ACP agents"
        hint="Coding agents that run on this box."
        action="Add a custom agent"
        onAdd={() => onEdit({ agent: {} })}
      >
        {config.agents.map((agent) => (
          <Row key={agent.key} name={agent.name} detail={`${agent.command} ${agent.args}`}>
            {actions(`acp:${agent.key}`, agent.name, { agent })}
          </Row>
        ))}
        {presets.map(({ found, install, node, ...agent }) => (
          <Row
            key={agent.key}
            name={agent.name}
            note={`${found ? "Found on this box" : "Not installed"}${node ? ` · Needs Node ${node} or later` : ""}`}
            detail={found ? `${agent.command} ${agent.args}` : install}
          >
            <Button
              variant={found ? "primary" : "secondary"}
              aria-label={`Add ${agent.name}`}
              onClick={() => onEdit({ agent })}
            >
              Add
            </Button>
          </Row>
        ))}
      </Group>
      {doomed && (
        <ConfirmDialog
          title={`Remove ${doomed.name}?`}
          action="Remove"
          mutation={removal}
          onConfirm={() => removal.mutate({ engine_id: doomed.engine_id })}
          onClose={() => setDoomed(undefined)}
        >
          Its settings and keys leave config.yaml. Its chats stay, and can switch to another engine.
        </ConfirmDialog>
      )}
    </div>
  );
}

function ImportOffer(): ReactNode {
  const { tools } = useClient();
  const dryRun = useMutation(tools.agent_import_autodev.mutationOptions());
  const queryKey = [...tools.agent_get_config.queryKey({}), "import"];
  const plan = useQuery({ queryKey, queryFn: () => dryRun.mutateAsync({ dry_run: true }) });
  const importing = useMutation(
    tools.agent_import_autodev.mutationOptions({
      onSuccess: ({ imported }) => toast.success(`Imported ${imported.join(", ")}`),
    }),
  );
  const problem = (importing.error ?? plan.error)?.message;
  if (problem) return <FormError>{problem}</FormError>;
  if (!plan.data?.imported.length) return null;

  return (
    <div className="flex items-center gap-3 rounded-lg border bg-selected px-3 py-2">
      <div className="min-w-0 grow wrap-anywhere">
        <p>~/.autodev/config.yaml has {plan.data.imported.join(", ")}.</p>
        {plan.data.corrections.map((correction) => (
          <p key={correction} className="text-xs text-muted">
            {correction}
          </p>
        ))}
      </div>
      <Button disabled={importing.isPending} onClick={() => importing.mutate({})}>
        Import
      </Button>
    </div>
  );
}

function Group({
  title,
  hint,
  action,
  onAdd,
  children,
}: {
  title: string;
  hint: string;
  action: string;
  onAdd: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <section>
      <div className="mb-1.5 flex items-center justify-between gap-3">
        <div>
          <h3 className="font-medium">{title}</h3>
          <p className="text-xs text-muted">{hint}</p>
        </div>
        <Button icon={Plus} onClick={onAdd}>
          {action}
        </Button>
      </div>
      <ul aria-label={title} className="divide-y rounded-lg border empty:hidden">
        {children}
      </ul>
    </section>
  );
}

function Row({
  name,
  note,
  detail,
  children,
}: {
  name: string;
  note?: string;
  detail: string;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="flex items-center py-1.5 pr-2 pl-3">
      <div className="mr-2 min-w-0 grow">
        <p className="wrap-anywhere">
          <span className="font-medium">{name}</span> <span className="ml-1 text-xs text-muted">{note}</span>
        </p>
        <p className="font-mono text-xs wrap-anywhere text-muted">{detail}</p>
      </div>
      {children}
    </li>
  );
}
