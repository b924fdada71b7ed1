import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ALERT_TYPES } from "../../alerts/looks";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { Field, Input, Select } from "../../ui/field";
import { ReceiverDialog } from "./receiver-dialog";

export type Webhook = ToolOutputs["alert_list_webhooks"]["webhooks"][number];

export const FORMATS: Record<Webhook["format"], { label: string; example: string }> = {
  json: { label: "JSON", example: "https://example.com/porthole" },
  slack: { label: "Slack", example: "https://hooks.slack.com/services/…" },
  discord: { label: "Discord", example: "https://discord.com/api/webhooks/…" },
  ntfy: { label: "ntfy", example: "https://ntfy.sh/your-topic" },
};

const USUAL_EVENTS = ALERT_TYPES.filter((type) => type !== "turn_ended");

export function WebhookDialog({ editing, onClose }: { editing?: Webhook; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const [url, setUrl] = useState("");
  const [format, setFormat] = useState(editing?.format ?? "json");
  const save = useMutation(tools.alert_save_webhook.mutationOptions({ onSuccess: onClose }));

  return (
    <ReceiverDialog
      title={editing ? "Edit the webhook" : "Add a webhook"}
      usualEvents={USUAL_EVENTS}
      storedEvents={editing?.events}
      mutation={save}
      onSave={(events) =>
        save.mutate({
          webhook_id: editing?.webhook_id,
          url: url.trim() || undefined,
          format,
          events: events ?? null,
        })
      }
      onClose={onClose}
    >
      <Field label="Format">
        {(control) => (
          <Select
            {...control}
            value={format}
            onChange={({ target }) => setFormat(target.value as Webhook["format"])}
          >
            {Object.entries(FORMATS).map(([value, { label }]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </Field>
      <Field
        label="URL"
        hint={
          editing
            ? "Leave it empty to keep the one that is stored."
            : "It is a secret, and is not shown again."
        }
      >
        {(control) => (
          <Input
            {...control}
            type="url"
            required={!editing}
            placeholder={editing ? `${editing.origin}/…` : FORMATS[format].example}
            value={url}
            onChange={({ target }) => setUrl(target.value)}
          />
        )}
      </Field>
    </ReceiverDialog>
  );
}
