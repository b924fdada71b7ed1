import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useClient } from "../../api/provider";
import { Field, Input, Select } from "../../ui/field";
import type { AgentConfig, ModelDraft } from "./drafts";
import { EngineForm } from "./engine-form";

const numberIn = (text: string | undefined): number | undefined => (text ? Number(text) : undefined);

export function ModelForm({
  draft,
  config,
  onDone,
}: {
  draft: ModelDraft;
  config: AgentConfig;
  onDone: () => void;
}): ReactNode {
  const saving = useMutation(useClient().tools.agent_save_model.mutationOptions({ gcTime: 0 }));
  const [provider, setProvider] = useState(draft.provider ?? "openai");
  const [otherNames] = useState(() =>
    config.models.map(({ name }) => name).filter((name) => name !== draft.name),
  );
  const usualUrl = config.providers.find((known) => known.provider === provider)?.base_url;
  const [baseUrl, setBaseUrl] = useState(draft.base_url ?? "");
  const stored = config.models.find(({ name }) => name === draft.name);
  const [clearsKey, setClearsKey] = useState(false);
  const hasKey = stored?.has_key === true && !clearsKey;
  const isMoved =
    stored?.provider !== provider || (stored.base_url ?? usualUrl) !== (baseUrl.trim() || usualUrl);
  const keyPrompt = isMoved ? "Enter it again" : "Stored. Type to replace it";

  const save: Parameters<typeof EngineForm>[0]["save"] = async (
    { name = "", model = "", ...fields },
    test,
  ) => {
    if (otherNames.includes(name)) throw new Error(`There is already a model named ${name}.`);
    return saving.mutateAsync({
      name,
      previous_name: draft.name,
      provider,
      model,
      base_url: fields.base_url,
      api_key: fields.api_key || (clearsKey ? "" : undefined),
      temperature: numberIn(fields.temperature),
      max_tokens: numberIn(fields.max_tokens),
      context_size: numberIn(fields.context_size),
      make_default: Boolean(fields.make_default),
      test,
      dry_run: test,
    });
  };

  return (
    <EngineForm save={save} onDone={onDone}>
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Name">
          {(control) => <Input {...control} name="name" required maxLength={100} defaultValue={draft.name} />}
        </Field>
        <Field label="Provider">
          {(control) => (
            <Select {...control} value={provider} onChange={(event) => setProvider(event.target.value)}>
              {config.providers.map((known) => (
                <option key={known.provider}>{known.provider}</option>
              ))}
            </Select>
          )}
        </Field>
        <Field label="Model">
          {(control) => <Input {...control} name="model" required defaultValue={draft.model} />}
        </Field>
        <Field
          label="API key"
          hint={hasKey && isMoved ? "The stored key is not sent to a new address." : undefined}
        >
          {(control) => (
            <Input
              {...control}
              name="api_key"
              type="password"
              autoComplete="new-password"
              required={hasKey && isMoved}
              placeholder={hasKey ? keyPrompt : ""}
            />
          )}
        </Field>
      </div>
      {stored?.has_key && (
        <label className="flex items-center gap-2 text-xs">
          <input
            type="checkbox"
            checked={clearsKey}
            onChange={({ target }) => setClearsKey(target.checked)}
          />
          Clear the stored key
        </label>
      )}
      <Field label="Base URL">
        {(control) => (
          <Input
            {...control}
            name="base_url"
            type="url"
            required={!usualUrl}
            placeholder={usualUrl}
            value={baseUrl}
            onChange={({ target }) => setBaseUrl(target.value)}
          />
        )}
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <Field label="Temperature">
          {(control) => (
            <Input
              {...control}
              name="temperature"
              type="number"
              min={0}
              max={2}
              step="any"
              defaultValue={draft.temperature}
            />
          )}
        </Field>
        <Field label="Max tokens" hint="Of one answer.">
          {(control) => (
            <Input {...control} name="max_tokens" type="number" min={1} defaultValue={draft.max_tokens} />
          )}
        </Field>
      </div>
      <Field
        label="Context size"
        hint={`The tokens that the model holds. A longer chat is summarised. Left empty, ${
          provider === "ollama" ? "Ollama is asked" : "that happens when the provider refuses it"
        }.`}
      >
        {(control) => (
          <Input
            {...control}
            name="context_size"
            type="number"
            min={2048}
            defaultValue={draft.context_size}
          />
        )}
      </Field>
    </EngineForm>
  );
}
