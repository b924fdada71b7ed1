import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { FormError } from "../../ui/field";
import { Section } from "../../ui/section";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { ReceiverRow, TELL_OF_TEST } from "./receiver-row";
import { FORMATS, type Webhook, WebhookDialog } from "./webhook-dialog";

export function WebhooksSection(): ReactNode {
  const { tools } = useClient();
  const { data, error, refetch } = useQuery(tools.alert_list_webhooks.queryOptions({}));
  const [dialog, setDialog] = useState<{ editing?: Webhook }>();

  if (!data && error)
    return <ErrorState title="The webhooks could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Loading webhooks…" />;
  return (
    <Section
      title="Webhooks"
      description="Send the team's alerts to Slack, Discord, ntfy or an address of your own. These settings are kept in config.yaml."
      actions={
        <Button icon={Plus} onClick={() => setDialog({})}>
          Add a webhook
        </Button>
      }
    >
      {data.config_problem && (
        <FormError>{`The latest edit of config.yaml is not in force.\n${data.config_problem}`}</FormError>
      )}
      {data.webhooks.length === 0 ? (
        <div className="rounded-lg border">
          <EmptyState
            icon={WebhookIcon}
            title="No webhooks yet"
            description="An alert has a title and a link, and never output or a command."
          />
        </div>
      ) : (
        <ul aria-label="Webhooks" className="divide-y rounded-lg border">
          {data.webhooks.map((webhook) => (
            <WebhookRow
              key={webhook.webhook_id}
              webhook={webhook}
              onEdit={() => setDialog({ editing: webhook })}
            />
          ))}
        </ul>
      )}
      {dialog && <WebhookDialog editing={dialog.editing} onClose={() => setDialog(undefined)} />}
    </Section>
  );
}

function WebhookRow({ webhook, onEdit }: { webhook: Webhook; onEdit: () => void }): ReactNode {
  const { tools } = useClient();
  const [isRemoving, setRemoving] = useState(false);
  const close = (): void => setRemoving(false);
  const test = useMutation(tools.alert_test_webhook.mutationOptions(TELL_OF_TEST));
  const remove = useMutation(tools.alert_remove_webhook.mutationOptions({ onSuccess: close }));
  const { webhook_id } = webhook;
  const name = new URL(webhook.origin).host;
  return (
    <>
      <ReceiverRow
        name={name}
        kind={FORMATS[webhook.format].label}
        receiver={webhook}
        isTesting={test.isPending}
        onTest={() => test.mutate({ webhook_id })}
        onEdit={onEdit}
        onRemove={() => setRemoving(true)}
      />
      {isRemoving && (
        <ConfirmDialog
          title={`Remove the webhook at ${name}?`}
          action="Remove webhook"
          mutation={remove}
          onConfirm={() => remove.mutate({ webhook_id })}
          onClose={close}
        >
          Its URL is deleted from config.yaml, and the alerts that wait for it are not sent.
        </ConfirmDialog>
      )}
    </>
  );
}
